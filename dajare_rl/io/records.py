"""The one reader of users' files: text, CSV, TSV and JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dajare_rl.errors import DajareError
from dajare_rl.io.text import read_text

TEXT_COLUMNS = ("text", "sentence", "source", "prompt", "文", "文章", "本文", "原文", "例文", "テキスト")
TABLE_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".jsonl", ".ndjson")
HEADER_SEARCH_ROWS = 10
MAX_ROW_LINES = 1000
"""How far the end of a quoted cell is looked for. Without a bound, many open quotations take quadratic time."""
DAMAGE = re.compile("[\ud800-\udfff]")
"""Half a character: from a JSON escape, or from the command line."""
# A spreadsheet quotes a whole cell of a TSV, or none of it. Any other quotation mark is part of the text.
TSV_CELL = re.compile(r'(?:"((?:[^"\t]|"")*+)"|([^\t\n]*))(\t|\n|\Z)')


@dataclass(frozen=True)
class Record:
    """One line's text, or the reason why the line gave none."""

    line: int
    text: str
    error: str | None = None

    @classmethod
    def of(cls, line: int, text: str, error: str | None = None) -> "Record":
        """Without the spaces around the text, and with damage named and made printable."""
        clean, damaged = DAMAGE.subn("\ufffd", text.strip())
        return cls(line, clean, "the text is damaged, or in another encoding" if damaged else error)


class Row(NamedTuple):
    line: int
    cells: list[str]
    error: str | None = None
    """If the line could not be split. Its one cell is then the whole line."""


class Document:
    """A file that is read once, as standard input must be, and asked for several columns."""

    def __init__(self, path: Path) -> None:
        self.path, self.text = path, read_text(path)

    def records(self, column: str | None = None) -> list[Record]:
        """The non-empty records. `column` is a name, or in a table with no header a number from 1."""
        path, text = self.path, self.text
        if _is_json(path, text):
            records = [_json_record(number, line, column) for number, line in _lines(text)]
        elif _suffix(path) in TABLE_SUFFIXES or column or _is_table(path, text):
            records = _records(path, _rows(path, text), column)
        else:
            records = _records(path, [Row(number, [line]) for number, line in _lines(text)], None)
        records = [record for record in records if record.text or record.error]
        if not records:
            raise DajareError(f"{path} holds no sentences")
        return records

    def cells(self, *names: str) -> dict[int, str]:
        """By line, the text under the first of `names` that the file has. It is empty if there is none."""
        for name in names:
            if _is_json(self.path, self.text):
                found = [_json_record(number, line, name) for number, line in _lines(self.text) if line[0] == "{"]
                if cells := {record.line: record.text for record in found if not record.error}:
                    return cells
            elif header := _header(rows := _rows(self.path, self.text), name):
                at, index, width = header
                return {row.line: _cell(row, index, width).text for row in rows[at + 1 :]}
        return {}


def read_records(path: Path, column: str | None = None) -> list[Record]:
    return Document(path).records(column)


def read_sentences(path: Path, column: str | None = None) -> list[str]:
    """Like `read_records`, for training data, where a bad line stops the job."""
    records = read_records(path, column)
    for record in records:
        if record.error:
            raise DajareError(f"{path}, line {record.line}: {record.error}")
    return [record.text for record in records]


def read_table(path: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    """The rows under the header that names all of `columns`, with every column and the row's `line` number."""
    text = read_text(path)
    if _is_json(path, text):
        table = [_json_row(path, number, line, columns) for number, line in _lines(text)]
    else:
        rows = _rows(path, text)
        at = next((i for i, names in _headers(rows) if set(columns) <= set(names)), None)
        if at is None:
            raise DajareError(f"{path} needs a header row with the columns {', '.join(columns)}")
        names = [name.lower() for name in rows[at].cells]
        table = []
        for row in rows[at + 1 :]:
            if fault := _fault(row, len(names)):
                raise DajareError(f"{path}, line {row.line}: {fault}")
            table.append(dict.fromkeys(names, "") | dict(zip(names, row.cells, strict=False)) | {"line": str(row.line)})
    if not table:
        raise DajareError(f"{path} has a header and no rows")
    return table


def tables_in(paths: Sequence[Path]) -> list[Path]:
    """The given files, with each folder replaced by the tables in it."""
    files = []
    for path in paths:
        inside = sorted(file for file in path.glob("*") if _suffix(file) in TABLE_SUFFIXES + JSON_SUFFIXES)
        files += inside or [path]
    return files


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".xz")).suffix


def _lines(text: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return ((number, stripped) for number, line in lines if (stripped := line.strip()))


def _head(text: str) -> list[str]:
    return [line for _, line in islice(_lines(text[:100_000]), 100)]


def _is_json(path: Path, text: str) -> bool:
    """By the name, or else by the content, since standard input has no name."""
    if re.match(r'\s*\[\s*(\{\s*)?"', text) and text.rstrip().endswith("]"):
        raise DajareError(f"{path} is one JSON array; write JSON Lines, with a record on each line")
    if _suffix(path) in JSON_SUFFIXES + TABLE_SUFFIXES:
        return _suffix(path) in JSON_SUFFIXES
    # A line in quotation marks may as well be plain text, unless objects stand beside it or it holds an escape.
    head = _head(text)
    sure = any(re.match(r'\{\s*"|".*\\u', line) for line in head)
    return sure and 2 * sum(line[0] in '{"' for line in head) > len(head)


def _is_table(path: Path, text: str) -> bool:
    """Whether a file with another name has a header for the sentences, and most rows fit it. Excel writes such .txt."""
    rows = _rows(path, "".join(islice(io.StringIO(text[:100_000], newline=None), 100)))
    if (header := _header(rows, None)) is None:
        return False
    at, _, width = header
    fitting = [len(row.cells) == width and not row.error for row in rows[at:]]
    if width == 1:  # a comma is then part of a sentence, unless a spreadsheet has quoted the lines that hold one
        return all(fitting) and any(line.startswith('"') for line in _head(text))
    return 2 * sum(fitting) > len(fitting)


def _rows(path: Path, text: str) -> list[Row]:
    text = io.StringIO(text, newline=None).read()
    head = [line for line in text[:100_000].split("\n")[:100] if line.strip()]
    # Commas, unless another mark is on most lines and on more of them.
    shares = {mark: sum(mark in line for line in head) for mark in "\t;"}
    shares = {",": max(len(head) // 2, sum("," in line for line in head))} | shares
    delimiter = max(shares, key=shares.__getitem__)
    misnamed = any(delimiter in line and set(line.lower().split(delimiter)) & set(TEXT_COLUMNS) for line in head[:1])
    if _suffix(path) == ".tsv" and not misnamed:
        delimiter = "\t"
    rows = _tab_rows(text) if delimiter == "\t" else _quoted_rows(text, delimiter)
    return [Row(line, stripped, error) for line, cells, error in rows if any(stripped := [c.strip() for c in cells])]


def _tab_rows(text: str) -> Iterator[Row]:
    first, last, cells = 1, 1, []
    for quoted, plain, end in TSV_CELL.findall(text):
        cells.append(quoted.replace('""', '"') or plain)
        last += quoted.count("\n")
        if end != "\t":
            yield Row(first, cells)
            first, last, cells = last + 1, last + 1, []


def _quoted_rows(text: str, delimiter: str) -> Iterator[Row]:
    """After a line that cannot be split, such as one whose quotation never ends, reading goes on at the next line."""
    lines, start = list(io.StringIO(text)), 0
    while start < len(lines):
        ahead = map(lines.__getitem__, range(start, min(start + MAX_ROW_LINES, len(lines))))
        reader = csv.reader(ahead, delimiter=delimiter, strict=True)
        try:
            yield Row(start + 1, next(reader))
            start += reader.line_num
        except csv.Error as error:
            yield Row(start + 1, [lines[start]], f"{error}; check the quotation marks")
            start += 1


def _headers(rows: list[Row]) -> Iterator[tuple[int, list[str]]]:
    """The rows that may be the header. Titles may stand above it, and a title fills fewer cells than a header."""
    widest = 0
    for index, row in enumerate(rows[:HEADER_SEARCH_ROWS]):
        filled = sum(map(bool, row.cells))
        # With a single column, width tells nothing. Above it may stand one title, and notes such as "# a" or "a: b".
        above = [other.cells[0] for other in rows[:index]]
        titles = [cell for cell in above if not re.search("^[#※]|[:：]", cell)]
        if widest < filled or (widest == 1 and len(titles) <= 1 and not any(cell.endswith("。") for cell in above)):
            yield index, [cell.lower() for cell in row.cells]
        widest = max(widest, filled)


def _header(rows: list[Row], column: str | None) -> tuple[int, int, int] | None:
    """The index of the header, the index of the sentences' column, and the number of columns."""
    for at, names in _headers(rows):
        for name in [column.lower()] if column else TEXT_COLUMNS:
            if name in names and not name.isdecimal():
                return at, names.index(name), len(names)
    return None


def _records(path: Path, rows: list[Row], column: str | None) -> list[Record]:
    if header := _header(rows, column):
        at, index, width = header
        return [_cell(row, index, width) for row in rows[at + 1 :]]
    width = max((len(row.cells) for row in rows), default=0)
    if column and column.isdecimal() and 1 <= int(column) <= width:
        return [_cell(row, int(column) - 1, width) for row in rows]
    if column:
        raise DajareError(f"{path} has no column {column!r}")
    if width > 1:
        raise DajareError(f"{path} has several columns and none named 'text'; choose one with --column")
    return [_cell(row, 0, 1) for row in rows]


def _fault(row: Row, width: int) -> str | None:
    return row.error or ("more cells than the header has; quote the text" if any(row.cells[width:]) else None)


def _cell(row: Row, index: int, width: int) -> Record:
    index = 0 if row.error else index
    return Record.of(row.line, row.cells[index] if index < len(row.cells) else "", _fault(row, width))


def _json_record(number: int, line: str, column: str | None) -> Record:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return Record.of(number, line, "not valid JSON")
    if isinstance(value, dict):
        value = next((value[name] for name in ([column] if column else TEXT_COLUMNS) if name in value), None)
    if not isinstance(value, str):
        return Record.of(number, line, f"no string under {column or 'text'!r}")
    return Record.of(number, value)


def _json_row(path: Path, number: int, line: str, columns: Sequence[str]) -> dict[str, str]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise DajareError(f"{path}, line {number}: not valid JSON") from error
    if not isinstance(value, dict) or not set(columns) <= set(value):
        raise DajareError(f"{path}, line {number}: needs an object with {', '.join(columns)}")
    return {name: "" if cell is None else str(cell).strip() for name, cell in value.items()} | {"line": str(number)}
