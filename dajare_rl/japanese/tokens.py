"""Tokens: UniDic's words with their readings in context, for many texts at once and without their places."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import starmap

from dajare_rl.japanese.latin import read_latin
from dajare_rl.japanese.mecab import Entry, best_paths, look_up
from dajare_rl.japanese.numerals import as_digits, read_counted, read_number
from dajare_rl.japanese.text import to_katakana

# UniDic's first choice for these is the formal reading, not the everyday one.
_USUAL_READINGS = {"私": "ワタシ", "日本": "ニホン", "明日": "アシタ"}
_CONTENT_POS = frozenset({"名詞", "動詞", "形容詞", "形状詞", "副詞"})
_NOT_KANA = re.compile("[^ァ-ヺー]+")
_MAX_CACHED = 1 << 17


@dataclass(slots=True, eq=False)
class Token:
    """The fields of `mecab.Entry`, with the reading corrected.

    Tokens are shared through a cache, so they are never changed and compare by identity. The class is not frozen
    only because frozen classes are slow to build.
    """

    surface: str
    reading: str
    lemma: str = ""
    pos: str = ""
    subpos: str = ""
    detail: str = ""
    conjugation: str = ""
    form: str = ""
    base: str = ""
    origin: str = ""
    etymon: str = ""
    listing: str = ""
    """Every dictionary word with this spelling, for `mecab.readings_in`."""
    is_settled: bool = False
    """Whether its neighbours leave no other reading, as a counter does for its number: the 2 of 2つ is never ツー."""


EDGE = Token("\n", "")
"""Stands before and after each text."""
_known = {"": EDGE}


def is_content(pos: str, subpos: str) -> bool:
    """Whether this is a noun, verb, adjective or adverb, and not an auxiliary stem such as よう."""
    return pos in _CONTENT_POS and subpos != "助動詞語幹"


def tokenize(texts: Iterable[str]) -> list[Token]:
    """Split the texts of `Spelling`s, with an `EDGE` around each. Spaces are dropped, and all else is in one token."""
    names = best_paths(texts)
    tokens = list(map(_tokens_for(set(names)).__getitem__, names))
    for n in [n for n, token in enumerate(tokens) if token.subpos == "数詞"]:
        number, counter = tokens[n : n + 2]
        if counter.pos in ("名詞", "接尾辞") and counter.subpos != "数詞" and (digits := as_digits(number.lemma)):
            tokens[n : n + 2] = map(_read_as, (number, counter), read_counted(digits, counter.surface, counter.reading))
    return tokens


@lru_cache(maxsize=1 << 14)
def _read_as(token: Token, reading: str) -> Token:
    return replace(token, reading=reading, is_settled=True)


def _tokens_for(names: set[str]) -> dict[str, Token]:
    """A table that holds at least these names. New words are looked up together, which saves calls to MeCab."""
    global _known
    # A full table is replaced and never cleared, since another thread may be reading it.
    known = _known = _known if len(_known) < _MAX_CACHED else {"": EDGE}
    if new := list(names.difference(known)):
        known.update(zip(new, list(starmap(_token, look_up(new))), strict=True))
    return known


def _token(entry: Entry, listing: str) -> Token:
    surface, pos, subpos, detail, conjugation, form, base, lemma, reading, origin, _, etymon = entry
    if surface.isascii() and surface.isalpha():
        pos, subpos, detail, origin, reading = "名詞", "普通名詞", "一般", "外", read_latin(surface)
        lemma = etymon = surface.lower()
    elif subpos == "数詞" and (digits := as_digits(surface)):
        lemma, reading = digits, read_number(digits)
    elif surface in _USUAL_READINGS:
        reading = _USUAL_READINGS[surface]
    elif not reading:
        reading = _NOT_KANA.sub("", to_katakana(surface))
    return Token(surface, reading, lemma, pos, subpos, detail, conjugation, form, base, origin, etymon, listing)
