"""Words with their readings, their grammar and their places in the text as it was given."""

from functools import lru_cache
from typing import NamedTuple

from dajare_rl.japanese.spelling import spelling_of
from dajare_rl.japanese.text import to_katakana
from dajare_rl.japanese.tokens import is_content, tokenize

_LONGEST_CACHED = 400


class Word(NamedTuple):
    """One of UniDic's short units. A tag that does not apply is ""."""

    surface: str
    """As it is written: `text[start:end]`."""
    start: int
    end: int
    reading: str
    """The pronunciation in katakana (東京へ is トーキョー and エ), and "" for what is not spoken."""
    lemma: str
    is_content: bool
    """Whether this is a noun, verb, adjective or adverb, and not an auxiliary stem such as よう."""
    pos: str
    """UniDic's pos1, such as 名詞."""
    subpos: str
    """pos2, such as 固有名詞."""
    detail: str
    """pos3, such as 人名."""
    conjugation: str
    """cType, such as 五段-カ行."""
    form: str
    """cForm, such as 連用形-イ音便."""
    base: str
    """orthBase: the dictionary form in this spelling, such as かく for かい."""


def words_of(text: str) -> tuple[Word, ...]:
    """Split text into words. Spaces, emoji, laughter (www) and bracketed readings belong to none."""
    return _cached_words(text) if len(text) <= _LONGEST_CACHED else _words(text)


def reading_of(text: str) -> str:
    """The pronunciation of the text in katakana."""
    return "".join([word.reading for word in words_of(text)])


def _words(text: str) -> tuple[Word, ...]:
    spelling = spelling_of(text)
    words, offset = [], 0
    for t in tokenize([spelling.text])[1:-1]:
        start, end = spelling.starts[offset], spelling.ends[offset + len(t.surface) - 1]
        lemma, content = t.lemma or to_katakana(t.surface), is_content(t.pos, t.subpos)
        tags = t.pos, t.subpos, t.detail, t.conjugation, t.form, t.base or t.surface
        words.append(Word(text[start:end], start, end, t.reading, lemma, content, *tags))
        offset += len(t.surface)
    return tuple(words)


_cached_words = lru_cache(maxsize=1 << 12)(_words)
