"""Readings of words in Latin letters."""

import re
import string
from functools import lru_cache

import jaconv

from dajare_rl.japanese.mecab import entries
from dajare_rl.japanese.text import to_hiragana

_LETTER_NAMES = (
    "エー ビー シー ディー イー エフ ジー エイチ アイ ジェー ケー エル エム "
    "エヌ オー ピー キュー アール エス ティー ユー ブイ ダブリュー エックス ワイ ゼット"
)
_LETTERS = dict(zip(string.ascii_lowercase, _LETTER_NAMES.split(), strict=True))
_FULL_WIDTH = {ord(letter): ord(letter) + 0xFEE0 for letter in string.ascii_letters}
_LONGEST_ACRONYM = 4
_LONGEST_WORD = 16
_SHORTEST_ROMAJI = 3
_LENGTH = re.compile("(?<=o)[ou]|(?<=u)u|(?<=e)[ei]|(?<=a)a|(?<=i)i|(?<=o)h(?![aiueo])|[^a-z]")


def spell_out(word: str) -> str:
    return "".join(_LETTERS[letter] for letter in word.lower())


@lru_cache(maxsize=1 << 14)
def romaji_key(word: str) -> str:
    """Romaji without vowel length, which Tokyo, Toukyou and トーキョー share, or "" if it is too short to tell."""
    romaji = word.lower() if word.isascii() else jaconv.kana2alphabet(to_hiragana(word))
    key = _LENGTH.sub("", re.sub("m(?=[bpm])", "n", romaji))
    return key if len(key) >= _SHORTEST_ROMAJI else ""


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
