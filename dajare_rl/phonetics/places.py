"""Place names that the tagger misreads or takes apart: 放出 is ハナテン, and 八戸 is not eight houses."""

from dajare_rl.assets import ASSETS
from dajare_rl.japanese.mecab import entries

_ROWS = (ASSETS / "detector" / "places.tsv").read_text(encoding="utf-8").splitlines()[1:]
_READINGS = dict(row.split("\t") for row in _ROWS)
_NUMERALS = "一二三四五六七八九十百千万"

BEGINNINGS = frozenset(name[:end] for name in _READINGS for end in range(1, len(name) + 1))


def place_reading(name: str) -> str:
    """The reading from the bundled list, or the dictionary's for a name that looks like a number, or else ""."""
    if name in _READINGS:
        return _READINGS[name]
    numbered = name[0] in _NUMERALS and len(name) > 1
    return next((entry.reading for entry in entries(name) if entry.origin == "固"), "") if numbered else ""
