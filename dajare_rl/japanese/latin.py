"""Readings of words in Latin letters."""

import string
from functools import lru_cache

from dajare_rl.japanese.mecab import entries

_LETTER_NAMES = (
    "エー ビー シー ディー イー エフ ジー エイチ アイ ジェー ケー エル エム "
    "エヌ オー ピー キュー アール エス ティー ユー ブイ ダブリュー エックス ワイ ゼット"
)
_LETTERS = dict(zip(string.ascii_lowercase, _LETTER_NAMES.split(), strict=True))
_FULL_WIDTH = {ord(letter): ord(letter) + 0xFEE0 for letter in string.ascii_letters}
_LONGEST_ACRONYM = 4
_LONGEST_WORD = 16


def spell_out(word: str) -> str:
    return "".join(_LETTERS[letter] for letter in word.lower())


@lru_cache(maxsize=1 << 14)
def read_latin(word: str) -> str:
    """Read ASCII letters: as the dictionary does, else acronyms letter by letter and the rest as English."""
    is_acronym = len(word) == 1 or (word.isupper() and len(word) <= _LONGEST_ACRONYM)
    for form in (word,) if is_acronym else (word, word.capitalize(), word.lower()):
        # UniDic lists Latin words in full width only, and reads single letters as units (m as メートル).
        if len(word) > 1 and (listed := entries(form.translate(_FULL_WIDTH))):
            return listed[0].reading
    if is_acronym or len(word) > _LONGEST_WORD or not set(word.lower()) & set("aiueoy"):
        return spell_out(word)
    import kanalizer  # loads a small network, which most text never needs

    return str(kanalizer.convert(word.lower(), on_incomplete="ignore"))
