"""The rows of an .xlsx workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from dajare_rl.errors import DajareError, first_line
from dajare_rl.io.tables import IsHeader, Row, Table, under_header

MAX_UNPACKED = 10**9


def workbook_table(path: Path, content: bytes, sheet: str | None, is_header: IsHeader, depth: int) -> Table:
    """The sheet that is named, or else the only visible one that has the header, or the only one with any text."""
    data = io.BytesIO(content)
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MAX_UNPACKED:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED // 10**6} MB")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we do not read
            pages = load_workbook(data, read_only=True, data_only=True).worksheets
    except Exception as error:  # zipfile, the XML parser and openpyxl each raise their own
        raise DajareError(f"cannot read {path} as an .xlsx workbook: {first_line(error)}") from error
    wanted = [page for page in pages if (page.title == sheet if sheet else page.sheet_state == "visible")]
    if not wanted:
        raise DajareError(f"{path} has no sheet {sheet!r}, only {', '.join(page.title for page in pages)}")
    tables = {}
    for page in wanted:
        if any(any(row.cells) for row in _sheet_rows(path, page)):
            tables[page.title] = under_header(_sheet_rows(path, page), is_header, depth)
    if not tables:
        raise DajareError(f"{path} is empty")
    tables = {title: table for title, table in tables.items() if table.header} or tables
    if len(tables) > 1:
        raise DajareError(f"{path} has the sheets {', '.join(tables)}; save one alone, or choose it with --sheet")
    return next(iter(tables.values()))


def _sheet_rows(path: Path, page: Any) -> Iterator[Row]:
    """Each row has an empty cell at its end, as a sheet is always wider than its text. Blank last rows are dropped."""
    page.reset_dimensions()  # some programs write a wrong size, and openpyxl would stop there
    last = 0
    try:
        for number, values in enumerate(page.iter_rows(values_only=True), 1):
            if any(cells := [_shown(value) for value in values]):
                yield from (Row(blank, [""]) for blank in range(last + 1, number))
                yield Row(last := number, [*cells, ""])
    except Exception as error:
        raise DajareError(f"the sheet {page.title} of {path} is damaged: {first_line(error)}") from error


def _shown(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value).removesuffix(" 00:00:00")  # a date is stored with a time
    # A workbook spells a carriage return as _x000D_, and openpyxl leaves it so.
    return re.sub("_x000D_\n?", "\n", value).strip()
