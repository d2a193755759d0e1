"""Readings that depend on the neighbouring words. UniDic reads each short unit alone, so 土曜日 is ドヨー and ヒ.

assets/readings/compounds.tsv has a row for each: a pattern for the text just before, the word, a pattern for the text
just after, and the word's reading there. A word's first row that fits counts. In the patterns `/` is a boundary
between words. As the text before, `+` stands for any noun that the word forms a compound with, and `-` for any place
where the word starts a phrase.
"""

import re
from collections import defaultdict
from functools import cache

from dajare_rl.assets import ASSETS

Row = tuple[str, str, str]

_PLAIN_WORD = r"/?(?:[^\x00-\x7f]/?)+"
_PLAIN_WORDS = re.compile(rf"{_PLAIN_WORD}(?:\|{_PLAIN_WORD})*")
_ROWS: dict[str, list[Row]] = defaultdict(list)
for _row in (ASSETS / "readings" / "compounds.tsv").read_text(encoding="utf-8").splitlines()[1:]:
    _before, _word, _after, _reading = _row.split("\t")
    _ROWS[_word].append((_before, _after, _reading))

WORDS = frozenset(_ROWS)
"""The spellings that have a row."""


def rows_between(last: str, word: str, first: str) -> list[Row]:
    """The word's rows that may fit between these two characters. Most places leave none, and need no closer look."""
    return [
        row
        for row, lasts, firsts in _rows_with_characters(word)
        if (not lasts or last in lasts) and (not firsts or first in firsts)
    ]


def reading_between(left: str, rows: list[Row], right: str, place: str) -> str | None:
    """The reading that a word's rows give it, or None if none fits. `place` is +, - or "".

    Each word of `left` has a / before it, and each word of `right` has one after it.
    """
    for before, after, reading in rows:
        fits = place == before if before in ("+", "-") else not before or _pattern(before, "$").search(left)
        if fits and (not after or _pattern(after, "").match(right)):
            return reading
    return None


@cache
def _rows_with_characters(word: str) -> list[tuple[Row, str, str]]:
    """A pattern that only lists words can only meet the word with one of their ends. Any other is given as ""."""

    def ends(pattern: str, end: int) -> str:
        words = pattern.replace("/", "").split("|") if _PLAIN_WORDS.fullmatch(pattern) else []
        return "".join([listed[end] for listed in words])

    return [(row, ends(row[0], -1), ends(row[1], 0)) for row in _ROWS.get(word, ())]


@cache
def _pattern(written: str, end: str) -> re.Pattern[str]:
    """A row need not know how the tagger splits its context, so a boundary may stand between any two characters."""
    return re.compile("(?:" + re.sub(r"(?<=[^\x00-\x7f])(?=[^\x00-\x7f])", "/?", written) + ")" + end)
