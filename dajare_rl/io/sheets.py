"""The one writer of tables that people open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from dajare_rl.errors import DajareError

BOM = "\ufeff"
"""Without it, Excel takes a CSV for the local code page."""
FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r\n")
NEGATIVE_NUMBER = re.compile(r"-[0-9]{1,20}(\.[0-9]{1,20})?")
MAX_CELL = 32_767
"""In UTF-16 units. Excel spills the rest of a longer cell into new rows, where no apostrophe guards it."""


def inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front, and a huge cell is cut."""
    if not isinstance(cell, str):
        return cell
    if NEGATIVE_NUMBER.fullmatch(cell):
        return cell
    # Some spreadsheets trim a cell before they look at it.
    text = f"'{cell}" if cell.startswith(FORMULA_STARTS) or cell.lstrip().startswith(FORMULA_STARTS) else cell
    return text.encode("utf-16-le", "replace")[: 2 * MAX_CELL].decode("utf-16-le", "ignore")


def as_written(cell: str) -> str:
    """A cell of one of our own sheets, without the apostrophe that `inert` gave it."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(FORMULA_STARTS) else cell


def start_sheet(file: TextIO) -> None:
    """Make an open stream, such as stdout, ready for `write_rows`."""
    if isinstance(file, io.TextIOWrapper):
        # Rows end in CRLF already. Windows would make that CR CR LF, which is an empty row after each.
        file.reconfigure(encoding="utf-8", newline="")
    file.write(BOM)


def write_rows(file: TextIO, rows: Iterable[Sequence[object]], dialect: str = "excel") -> None:
    csv.writer(file, dialect).writerows([inert(cell) for cell in row] for row in rows)


def require_new(path: Path) -> None:
    """A long job calls this first, so that it does not learn of a taken name at its end."""
    if path.exists():
        raise DajareError(f"{path} already exists; choose another --output")


def write_sheet(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """A new .csv, or else a tab-separated file. The first row is the header."""
    require_new(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        start_sheet(file)
        write_rows(file, rows, "excel" if path.suffix.lower() == ".csv" else "excel-tab")
