"""The blind labelling sheet, and the good-pun rate that comes from it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from dajare_rl.data.labels import BITS, grade_in
from dajare_rl.errors import DajareError
from dajare_rl.evaluation.metrics import Statistic, mean
from dajare_rl.io.records import read_table
from dajare_rl.io.sheets import write_sheet

Bits = tuple[bool, ...]


def row_id(source: str, rewrite: str) -> str:
    """It tells nothing of the system. With a letter in front, no spreadsheet takes it for a number."""
    return "r" + hashlib.sha256(f"{source}\n{rewrite}".encode()).hexdigest()[:12]


def write_blind(path: Path, rewrites: Iterable[tuple[str, str]]) -> None:
    """Each distinct rewrite once, in the order of the ids, which is a shuffle."""
    rows = sorted({(row_id(*rewrite), *rewrite, "", "", "") for rewrite in rewrites})
    write_sheet(path, [("id", "source", "rewrite", *BITS), *rows])


def read_blind(path: Path) -> dict[str, Bits]:
    """The bits by id. A row whose three cells are all empty has not been labelled yet."""
    labels: dict[str, Bits] = {}
    for row in read_table(path, ["id", *BITS]):
        if any(row[bit] for bit in BITS):
            try:
                if labels.setdefault(row["id"], bits := (bool((grade := grade_in(row)) and grade.good),) * 3) != bits:
                    raise DajareError("an earlier row has the same id and other labels")
            except DajareError as error:
                raise DajareError(f"{path}, line {row['line']}: {error}") from error
    if not labels:
        raise DajareError(f"{path} has no labels yet; fill in pun, natural and faithful with 0 or 1")
    return labels


def rates(ids: Sequence[str | None], labels: Mapping[str, Bits]) -> dict[str, Statistic]:
    """A system's share of good answers and of each bit. None is no answer, which counts as 0.

    The labelled answers stand for all of its answers, so the top part of a sheet is enough for an estimate.
    """
    coverage = mean([id is not None for id in ids])
    marks = [labels.get(id or "") for id in ids]

    def rate(values: list[bool | None]) -> Statistic:
        among_labelled = mean(values)
        return lambda counts: (share := coverage(counts)) and share * among_labelled(counts)

    parts = {f"label_{bit}": rate([bits[n] if bits else None for bits in marks]) for n, bit in enumerate(BITS)}
    return {"good": rate([all(bits) if bits else None for bits in marks])} | parts
