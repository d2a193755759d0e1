"""Readings of words in Latin letters."""

import string
from functools import lru_cache

_LETTER_NAMES = (
    "エー ビー シー ディー イー エフ ジー エイチ アイ ジェー ケー エル エム "
    "エヌ オー ピー キュー アール エス ティー ユー ブイ ダブリュー エックス ワイ ゼット"
)
_LETTERS = dict(zip(string.ascii_lowercase, _LETTER_NAMES.split(), strict=True))
_LONGEST_ACRONYM = 4
_LONGEST_WORD = 16


def spell_out(word: str) -> str:
    return "".join(_LETTERS[letter] for letter in word.lower())


@lru_cache(maxsize=1 << 14)
def read_latin(word: str) -> str:
    """Read ASCII letters: acronyms letter by letter, and anything else as English."""
    is_acronym = len(word) == 1 or (word.isupper() and len(word) <= _LONGEST_ACRONYM)
    if is_acronym or len(word) > _LONGEST_WORD or not set(word.lower()) & set("aiueoy"):
        return spell_out(word)
    import kanalizer  # loads a small network, which most text never needs

    return str(kanalizer.convert(word.lower(), on_incomplete="ignore"))
