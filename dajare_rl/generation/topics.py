"""Puns that stand alone: the dictionary's own examples for a word, and its phrases in short sentences about it."""

from dajare_rl.generation.borrowing import Vocabulary
from dajare_rl.generation.entries import Pun
from dajare_rl.generation.slots import Voice
from dajare_rl.japanese import has_kanji, words_of
from dajare_rl.japanese.inflection import in_register
from dajare_rl.japanese.register import register_of

FRAMES = {
    "person": ("{}さんに会った。", "{}さんが来た。", "{}さんと話した。", "{}さんに頼んだ。"),
    "place": ("{}に行った。", "{}に住んでいる。", "{}を歩いた。", "{}が好きだ。"),
    "product": ("{}を買った。", "{}が好きだ。", "{}を使ってみた。", "{}を見つけた。", "{}が売れている。"),
    "thing": ("{}が好きだ。", "{}が気になる。", "{}の話をした。"),
    "remark": ("{}。", "「{}」と言った。"),
}
PLACE_ENDINGS = ("町", "市", "県", "駅", "湖", "島", "温泉")
ENOUGH = 3
"""With fewer puns from the word's own entries, phrases are borrowed too."""


def puns_about(word: str, vocabulary: Vocabulary, register: Voice = "auto") -> list[Pun]:
    """`word` is normalised. A register other than `auto` is that of the whole pun."""
    lexicon, frames = vocabulary.lexicon, FRAMES[_kind(word)]
    examples = [Pun.of(entry, entry.example) for entry in lexicon.entries_in(word)]
    if register != "auto":
        examples = [pun for pun in examples if (register_of(pun.edit.source) == "plain") == (register == "plain")]
    if register == "polite":
        frames = tuple(f"{in_register(frame[:-1], register) or frame[:-1]}。" for frame in frames)
    sentences = {frame.format(word): frame.index("{") for frame in frames}
    framed = [pun for sentence in sentences for pun in lexicon.puns(sentence, register)]
    found = [pun for pun in examples + framed if pun.is_on(word)]
    if len({pun.entry for pun in found}) < ENOUGH:
        for sentence, start in sentences.items():
            found += vocabulary.puns(sentence, (start, start + len(word)), register)
    return list({pun.edit.rewrite: pun for pun in reversed(found)}.values())


def _kind(word: str) -> str:
    words = words_of(word)
    if not words or words[-1].pos not in ("名詞", "接尾辞", "記号"):
        return "remark"
    # The analyser splits a new name into known ones, so only a single word is trusted to be a name.
    if len(words) == 1 and words[0].detail == "人名" and not word.isascii():
        return "person"
    if (words[0].detail == "地名" and len(words) <= 2) or word.endswith(PLACE_ENDINGS):
        return "place"
    # A word in kana is mostly something to buy. 確定申告 is not, so a word with kanji gets frames that suit any noun.
    return "thing" if has_kanji(word) else "product"
