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

_ROWS: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
for _row in (ASSETS / "readings" / "compounds.tsv").read_text(encoding="utf-8").splitlines()[1:]:
    _before, _word, _after, _reading = _row.split("\t")
    _ROWS[_word].append((_before, _after, _reading))

WORDS = frozenset(_ROWS)
"""The spellings that have a row."""


def reading_between(before: list[str], word: str, after: list[str], place: str) -> str | None:
    """The reading of one of `WORDS` among these words, or None if the dictionary's stands. `place` is +, - or ""."""
    left, right = "/" + "/".join(before), "/".join(after) + "/"
    for before_pattern, after_pattern, reading in _ROWS[word]:
        fits = place == before_pattern if before_pattern in ("+", "-") else _pattern(before_pattern, "$").search(left)
        if fits and _pattern(after_pattern, "").match(right):
            return reading
    return None


@cache
def _pattern(written: str, end: str) -> re.Pattern[str]:
    """A row need not know how the tagger splits its context, so a boundary may stand between any two characters."""
    return re.compile("(?:" + re.sub(r"(?<=[^\x00-\x7f])(?=[^\x00-\x7f])", "/?", written) + ")" + end)
