"""What a word is, as bits and small numbers that can be tested for a whole batch of words at once."""

from functools import cache

from dajare_rl.japanese import has_kanji
from dajare_rl.japanese.tokens import is_content
from dajare_rl.phonetics.places import BEGINNINGS


class Is:
    """Plain integers, because `enum.IntFlag` is too slow to combine for every new word."""

    NOUN, VERB, ADJECTIVE, ADVERB, PRONOUN, PARTICLE, INTERJECTION, AFFIX = (1 << n for n in range(8))
    """With adjectival nouns as adverbs, determiners and conjunctions as pronouns, and auxiliaries as particles."""
    NAME, NUMERAL, HELPER, FOREIGN, SINO_JAPANESE, KNOWN, KANJI, KATAKANA = (1 << n for n in range(8, 16))
    """Stored detectors depend on the order of these first 16 bits."""
    CONTENT, AUXILIARY, CASE_MARKER, COMMON_NOUN, KANJI_LEMMA, ETYMON, LATIN = (1 << n for n in range(16, 23))
    BEFORE_NOUN, MARKS_NOUN, AMBIGUOUS, BEGINS_PLACE, EDGE = (1 << n for n in range(23, 28))


_POS = {
    "名詞": Is.NOUN, "動詞": Is.VERB, "形容詞": Is.ADJECTIVE | Is.BEFORE_NOUN, "形状詞": Is.ADVERB,
    "副詞": Is.ADVERB | Is.BEFORE_NOUN, "代名詞": Is.PRONOUN, "連体詞": Is.PRONOUN | Is.BEFORE_NOUN,
    "接続詞": Is.PRONOUN | Is.BEFORE_NOUN, "助詞": Is.PARTICLE | Is.BEFORE_NOUN,
    "助動詞": Is.PARTICLE | Is.AUXILIARY | Is.BEFORE_NOUN, "感動詞": Is.INTERJECTION, "接頭辞": Is.AFFIX,
    "接尾辞": Is.AFFIX,
}  # fmt: skip
_POS2 = {
    "固有名詞": Is.NAME, "数詞": Is.NUMERAL, "非自立可能": Is.HELPER, "格助詞": Is.CASE_MARKER,
    "係助詞": Is.CASE_MARKER, "普通名詞": Is.COMMON_NOUN, "名詞的": Is.COMMON_NOUN,
}  # fmt: skip
_ORIGINS = {"外": Is.FOREIGN, "漢": Is.SINO_JAPANESE}
_NOUN_MARKERS = frozenset({"が", "を", "は", "に", "の", "で", "と", "へ", "から", "や", "まで", "より", "って"})

_ROLES = (
    ("を",), ("が",), ("は", "も", "ば", "たら", "なら"), ("の",), ("に", "へ"), ("で",), ("と",),
    ("格助詞", "副助詞", "係助詞"), ("接続助詞", "て"), ("名詞",), ("代名詞",), ("動詞",), ("形容詞", "連体詞"),
    ("副詞", "形状詞", "接続詞"), ("接頭辞",), ("接尾辞",), ("感動詞", "記号"), ("ー", "っ", "ッ", "ん", "っと"),
)  # fmt: skip
ROLE_OF = {name: n for n, names in enumerate(_ROLES, 1) for name in names}
ROLES = len(_ROLES) + 1
"""Stored detectors depend on their order."""


def traits_of(surface: str, lemma: str, pos: str, pos2: str, origin: str, etymon: str) -> int:
    """The bits of `Is` for a word. The lemma is empty if the dictionary lacks it."""
    traits = _class_traits(pos, pos2, origin)
    if has_kanji(surface):
        traits |= Is.KANJI | Is.BEGINS_PLACE if surface in BEGINNINGS or pos2 == "数詞" else Is.KANJI
    elif surface in _NOUN_MARKERS:
        traits |= Is.MARKS_NOUN
    if lemma:
        traits |= Is.KNOWN
    if has_kanji(lemma or surface):
        traits |= Is.KANJI_LEMMA
    if "ァ" <= surface[0] <= "ヺ":
        traits |= Is.KATAKANA
    if etymon:
        traits |= Is.ETYMON | Is.LATIN * surface.isascii()
    return traits


def role_of(surface: str, pos: str, pos2: str) -> int:
    """What a word is to its neighbour. All that can end a sentence (。, です, ます, よ) is 0, as the end itself is."""
    return ROLE_OF.get(surface) or ROLE_OF.get(pos2) or ROLE_OF.get(pos, 0)


@cache
def _class_traits(pos: str, pos2: str, origin: str) -> int:
    return _POS.get(pos, 0) | _POS2.get(pos2, 0) | _ORIGINS.get(origin, 0) | Is.CONTENT * is_content(pos, pos2)
