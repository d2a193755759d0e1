"""The rows of a CSV or a TSV, and the header of any table."""

import csv
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from dajare_rl.io.text import Lines

DELIMITERS = "\t,;"
HEADER_ROWS = 20
"""A header is looked for this far down."""
MAX_ROW_LINES = 1000
"""How far the end of a quoted cell is looked for. Without a bound, many open quotations take quadratic time."""
IsHeader = Callable[[Sequence[str]], bool]


class Row(NamedTuple):
    line: int
    cells: list[str]
    error: str | None = None
    """Why the line could not be split. Its one cell is then the whole line."""


@dataclass(frozen=True)
class Table:
    header: Row | None
    rows: Iterator[Row]
    """Those under the header, blank ones included."""
    width: int
    """The header's cells, or with no header those of the widest of the first rows."""
    titles: int = 0
    """The rows with text above the header."""


def key(name: str) -> str:
    """A column's name as it is compared: `Text` and `ＴＥＸＴ` are `text`."""
    return unicodedata.normalize("NFKC", name).strip().lower()


def delimited_table(lines: Lines, format: str | None, is_header: IsHeader, depth: int) -> Table:
    """The header is looked for in the first `depth` rows with text."""
    lines.first()
    return under_header(_rows(lines, _delimiter(lines, format, is_header, depth)), is_header, depth)


def _delimiter(lines: Lines, format: str | None, is_header: IsHeader, depth: int) -> str:
    """The one that shows the header, since Excel writes a CSV with semicolons in some countries. No line is used up."""
    usual = "," if format == "csv" else "\t"
    widths: dict[str, list[int]] = {mark: [] for mark in usual + DELIMITERS}
    passed: list[str] = []
    found = None
    while not found and len(widths[usual]) < depth and (used := _peek_row(lines, usual)[1]):
        for mark in widths if "".join(used).strip() else ():
            cells = _peek_row(lines, mark)[0] or []
            widths[mark].append(len(cells))
            found = found or (mark if is_header(cells) else None)
        passed += islice(lines, len(used))
    lines.put_back(passed)
    # With no header, another mark has to split the first rows alike. One row is too few: (;_;) has two semicolons.
    alike = (mark for mark, seen in widths.items() if len(seen) > 1 and min(seen) == max(seen) > 1)
    return found or (usual if format == "tsv" else next(alike, usual))


def _peek_row(lines: Lines, delimiter: str) -> tuple[list[str] | None, list[str]]:
    cells, used = _take_row(lines, delimiter)
    lines.put_back(used)
    return cells, used


def _rows(lines: Lines, delimiter: str) -> Iterator[Row]:
    while (taken := _take_row(lines, delimiter))[1]:
        cells, used = taken
        line = lines.number - len(used) + 1
        yield Row(line, cells) if cells else Row(line, used, "the row cannot be split; check its quotation marks")


def _take_row(lines: Lines, delimiter: str) -> tuple[list[str] | None, list[str]]:
    """The next row's cells and its lines. A row that cannot be split has no cells, and costs only its first line."""
    if (first := next(lines, None)) is None:
        return None, []
    used, cells = [first], None
    if '"' in first:

        def onwards() -> Iterator[str]:
            yield first + "\n"
            for line in islice(lines, MAX_ROW_LINES):
                used.append(line)
                yield line + "\n"

        with suppress(csv.Error):
            cells = next(csv.reader(onwards(), delimiter=delimiter, skipinitialspace=True, strict=True))
        # Many programs write a TSV with no quoting. There a mark is text, as in 15", and must not swallow later rows.
        if cells is None or (delimiter == "\t" and len(used) > 1 and "\t" in "".join(cells)):
            lines.put_back(used[1:])
            if delimiter != "\t":
                return None, [first]
            used, cells = [first], None
    return [cell.strip() for cell in cells or first.split(delimiter)], used


def under_header(rows: Iterator[Row], is_header: IsHeader, depth: int) -> Table:
    head: list[Row] = []
    filled: list[Row] = []
    header = None
    for row in rows:
        head.append(row)
        if not any(row.cells):
            continue
        if not row.error and is_header(row.cells) and not _is_data(row, filled):
            # A title such as 例文, alone in the corner of a wider sheet, gives way to a header under it.
            if len(row.cells) == 1 or any(row.cells[1:]):
                header = row
                break
            header = header or row
        filled.append(row)
        if len(filled) == depth:
            break
    if header is None:
        return Table(None, chain(head, rows), max((_width(row) for row in filled), default=1))
    titles = sum(row.line < header.line for row in filled)
    return Table(header, chain(head[head.index(header) + 1 :], rows), len(header.cells), titles)


def _is_data(row: Row, above: Sequence[Row]) -> bool:
    """Whether a later row only happens to hold a column's name: it is numbered, or is one more in a list."""
    if not any(row.cells[1:]):
        return any(other.cells[0].endswith("。") for other in above)
    return bool(above) and row.cells[0].isdecimal()


def _width(row: Row) -> int:
    return max(place for place, cell in enumerate(row.cells, 1) if cell)
