"""The sheet on which answers are graded blind."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dajare_rl.data.labels import BITS, grade_in
from dajare_rl.data.pairs import digit
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table
from dajare_rl.io.sheets import write_sheet


@dataclass(frozen=True)
class Mark:
    """What a grader said of one answer: a grade from 0 to 3, or the three bits that sheets had before grades."""

    grade: int | None = None
    bits: tuple[bool, ...] | None = None
    grader: str | None = None
    """The model that gave it, if one is known to have."""

    @property
    def usable(self) -> bool | None:
        """Bits leave it open even for a failure, since counting only their failures would drag the rate down."""
        return None if self.grade is None else self.grade >= 2

    @property
    def good(self) -> bool | None:
        return self.grade >= 1 if self.grade is not None else all(self.bits) if self.bits else None


def row_id(source: str, rewrite: str) -> str:
    """It tells nothing of the system. With a letter in front, no spreadsheet takes it for a number."""
    return "r" + hashlib.sha256(f"{source}\n{rewrite}".encode()).hexdigest()[:12]


def write_blind(path: Path, rewrites: Iterable[tuple[str, str]]) -> None:
    """Each distinct rewrite once, in the order of the ids, which is a shuffle."""
    rows = sorted({(row_id(*rewrite), *rewrite, "") for rewrite in rewrites})
    write_sheet(path, [("id", "source", "rewrite", "grade"), *rows])


def read_blind(path: Path) -> dict[str, Mark]:
    """The marks by id, without the rows that have none yet."""
    marks: dict[str, Mark] = {}
    for row in read_table(path, ["id"]):
        try:
            if grade_in(row) and marks.setdefault(row["id"], mark := _mark(row)) != mark:
                raise DajareError("an earlier row has the same id and another grade")
        except DajareError as error:
            raise DajareError(f"{path}, line {row['line']}: {error}") from error
    if not marks:
        raise DajareError(f"{path} has no grades yet; fill in the column grade with 0, 1, 2 or 3")
    return marks


def _mark(row: dict[str, str]) -> Mark:
    if grade := digit(row.get("grade", "")):
        return Mark(int(grade), grader=row.get("grader") or None)
    return Mark(bits=tuple(digit(row[bit]) == "1" for bit in BITS))
