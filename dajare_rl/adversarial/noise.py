"""Changes of spelling and manner that keep a sentence's sounds, and so keep it a pun or not a pun."""

import random

from dajare_rl.japanese import has_kanji, to_hiragana, to_katakana, words_of
from dajare_rl.phonetics.kana import spell

_OPENINGS = ("えっと、", "あのね、", "ねえ、", "まあ、", "そういえば、")
_ENDINGS = ("", "", "。", "！", "？", "です", "です。", "ですね", "だよ", "かな", "と思います。", "www")
_INTERRUPTIONS = ("ー", "っ", "、", " ", "😊", "…")


def respell(text: str, rng: random.Random, share: float) -> str:
    """Write a share of the words that have kanji in kana instead."""
    pieces, position = [], 0
    for word in words_of(text):
        if has_kanji(word.surface) and word.reading and rng.random() < share:
            kana = spell(word.reading)
            pieces += [text[position : word.start], kana if rng.random() < 0.2 else to_hiragana(kana)]
            position = word.end
    return "".join(pieces) + text[position:]


def restyle(text: str, rng: random.Random) -> str:
    """Change the ending, and perhaps add an opening or brackets."""
    text = text.rstrip("。!！?？") + rng.choice(_ENDINGS)
    text = rng.choice(_OPENINGS) + text if rng.random() < 0.2 else text
    return f"「{text}」" if rng.random() < 0.1 else text


def mistype(text: str, rng: random.Random, share: float) -> str:
    """Turn a share of the characters into katakana, or put a drawl, a pause or an emoji after them."""
    return "".join(
        rng.choice([to_katakana(character), character + rng.choice(_INTERRUPTIONS)])
        if rng.random() < share
        else character
        for character in text
    )
