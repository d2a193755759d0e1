"""Rewrites graded by the rubric: 0 fails, 1 is filler, 2 is usable, 3 is clever."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dajare_rl.assets import LABELS
from dajare_rl.data.pairs import COLUMNS, Pair, digit, parse_pair
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table, tables_in

BITS = ("pun", "natural", "faithful")
"""The columns of a sheet from before there were grades. All three at 1 mean a grade of 1 or more."""
TEST_ONE_IN = 19
"""The grades of one sentence in this many are left out of the judge's and the detector's training, to test them on."""
USABLE_AMONG_GOOD = 0.25
"""How often a rewrite that is only known to be good turns out usable, in the bundled grades."""


@dataclass(frozen=True, slots=True)
class Grade:
    good: bool
    """Grade 1 or more."""
    usable: bool | None
    """Grade 2 or more, or None where three bits leave it open."""

    @property
    def chance_usable(self) -> float:
        return USABLE_AMONG_GOOD if self.usable is None else float(self.usable)


@dataclass(frozen=True, slots=True)
class Label:
    pair: Pair
    grade: Grade


def grade_in(row: dict[str, str]) -> Grade | None:
    """The grade in a sheet's row, or None if its cells are still empty."""
    if cell := digit(row.get("grade", "")):
        if cell not in ("0", "1", "2", "3"):
            raise DajareError(f"grade must be 0, 1, 2 or 3, not {cell!r}")
        return Grade(cell >= "1", cell >= "2")
    if "grade" not in row and not all(bit in row for bit in BITS):
        raise DajareError("the sheet needs a column named grade")
    bits = [digit(row.get(bit, "")) for bit in BITS]
    if not any(bits):
        return None
    if not set(bits) <= {"0", "1"}:
        raise DajareError("pun, natural and faithful must each be 0 or 1")
    return Grade(False, False) if "0" in bits else Grade(True, None)


def load_labels(paths: Sequence[Path] = (LABELS,)) -> list[Label]:
    """Read tables, or folders of them, with the columns of a pair and a grade. Rows with no grade yet are skipped."""
    labels: list[Label] = []
    for path in tables_in(paths):
        before = len(labels)
        for row in read_table(path, COLUMNS):
            try:
                if grade := grade_in(row):
                    labels.append(Label(parse_pair(row), grade))
            except DajareError as error:
                raise DajareError(f"{path}, line {row['line']}: {error}") from error
        if len(labels) == before:
            raise DajareError(f"no row of {path} has a grade yet")
    return labels
