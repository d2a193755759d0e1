"""The spans of a text that an edit must leave whole."""

from collections.abc import Iterator
from itertools import groupby

from dajare_rl.japanese.markup import markup_spans
from dajare_rl.japanese.text import Span, merged
from dajare_rl.japanese.words import words_of


def protected_spans(text: str) -> list[Span]:
    """In order and without overlaps. An edit may touch either end of one, but never what lies strictly inside."""
    return merged([*markup_spans(text), *_names(text)])


def _names(text: str) -> Iterator[Span]:
    for is_noun, run in groupby(words_of(text), lambda word: word.pos in ("名詞", "接尾辞")):
        words = list(run)
        if is_noun and any(word.subpos == "固有名詞" for word in words):
            yield words[0].start, words[-1].end
