"""The one writer of tables that people open in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from dajare_rl.errors import DajareError

BOM = "\ufeff"
"""Without it, Excel takes a CSV for the local code page."""
FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r\n")


def inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def write_rows(file: TextIO, rows: Iterable[Sequence[object]], dialect: str = "excel") -> None:
    csv.writer(file, dialect).writerows([inert(cell) for cell in row] for row in rows)


def write_sheet(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """A new .csv, or else a tab-separated file. The first row is the header."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(BOM)
            write_rows(file, rows, "excel" if path.suffix.lower() == ".csv" else "excel-tab")
    except FileExistsError as error:
        raise DajareError(f"{path} already exists; choose another --output") from error
