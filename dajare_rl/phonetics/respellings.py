"""Kana that the tagger misreads as other words, and that only spell a noun again: かめが亀を見た."""

from itertools import accumulate

import numpy as np

from dajare_rl.japanese import to_hiragana, to_katakana
from dajare_rl.japanese.mecab import entries
from dajare_rl.phonetics.kana import sound_key, spell
from dajare_rl.phonetics.roots import beat_places
from dajare_rl.phonetics.similarity import KEY
from dajare_rl.phonetics.tokens import EDGE, Token
from dajare_rl.phonetics.traits import Is

_CASE_PARTICLES = ("が", "を", "は", "の", "と", "に", "も", "へ", "より", "で", "や", "から", "って")
_SWALLOWED_PARTICLES = "とものはが"
"""The tagger may join these to the kana after them, as it does ウマとうま."""
AFTER_SWALLOWED = np.isin(KEY, list(map(ord, sound_key(_SWALLOWED_PARTICLES + "わ"))))
"""For each sound, whether it may be one of those."""
_BARE_ENDINGS = ("、", "だ、", "です、", "だった")
_DEBRIS = ("記号", "補助記号", "感動詞", "接頭辞", "接尾辞")
"""What the tagger breaks a word into when it does not know the spelling."""
_NEVER_AFTER_ADVERB = ("が", "を", "は", "の")


def respells(tokens: list[Token], m: int, n: int, beat: int, alone: bool) -> bool:
    """Whether the text from a beat of token n on spells noun m. `alone` says that this is one known word."""
    return not (alone and _is_other_word(tokens, n, tokens[m])) and _spells_noun(tokens, n, beat, tokens[m])


def _is_other_word(tokens: list[Token], n: int, noun: Token) -> bool:
    """Whether the tagger is reliable that token n, which sounds like the noun, is another word.

    It is on adverbs (薬とくすりと), loanwords (タイと鯛) and names in kanji (那須のナス).
    """
    other = tokens[n]
    if other.pos2 == "普通名詞":
        # The tagger may take 鶴 for a name, so a name counts only if the dictionary has it as nothing else.
        name = noun.origin == "固" and all(e.origin == "固" for e in entries(noun.surface) if e.reading == noun.reading)
        return name or "外" in (other.origin, noun.origin)
    return other.pos in ("副詞", "形状詞") and tokens[n + 1].surface not in _NEVER_AFTER_ADVERB


def _spells_noun(tokens: list[Token], n: int, beat: int, noun: Token) -> bool:
    """Whether the text from a beat of token n on is the noun in kana, in a noun's place, however it was split."""
    before, token, size = tokens[n - 1], tokens[n], len(noun.reading)
    inside = beat_places(token.surface, token.key)[beat] if beat else 0
    surfaces = [token.surface[inside:], *[later.surface for later in tokens[n + 1 : n + size + 2]]]
    following = "".join(surfaces)
    kana = following[:size]
    if to_katakana(kana) not in (spell(noun.reading), noun.reading, to_katakana(noun.surface)):
        return False
    if kana not in (to_hiragana(kana), to_katakana(kana)):  # パンだ
        return False
    if inside and token.surface[inside - 1] not in _SWALLOWED_PARTICLES:
        return False
    if token.pos == "接尾辞" and before.traits & Is.CONTENT:  # 久しぶりに
        return False
    # かめ and カメ are listed as spellings of 亀, but やかん is no spelling of 夜間.
    lemmas = {noun.lemma, *(entry.lemma for entry in entries(noun.surface))}
    listed = to_katakana(kana) == to_katakana(noun.surface) or any(
        entry.lemma in lemmas for form in (kana, to_hiragana(kana)) for entry in entries(form)
    )
    if following.startswith(_CASE_PARTICLES, size) and not following.startswith(("です", "でし"), size):
        broken = len(surfaces[0]) < size and any(t.pos in _DEBRIS for t in tokens[n : n + 2])
        return (listed or broken or not token.traits & Is.KNOWN) and size in accumulate(map(len, surfaces))
    if not listed:
        return False
    leads = before.surface in ("ば", "なら", "たら", "の")
    set_apart = leads or before is EDGE or before.pos in ("補助記号", "副詞") or before.key == noun.key  # 傘かさカサ
    ending = following[size:]
    return ending.replace(EDGE.surface, "、").startswith(_BARE_ENDINGS) if set_apart else ending.startswith("、")
