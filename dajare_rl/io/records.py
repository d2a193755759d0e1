"""The one reader of users' files. The suffix or `--format` says what a file is, and else its first line does."""

import csv
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

from dajare_rl.errors import DajareError
from dajare_rl.io.json_values import DOCUMENT_START, LINES_START, Value, json_values
from dajare_rl.io.tables import DELIMITERS, HEADER_ROWS, IsHeader, Row, Table, delimited_table, key
from dajare_rl.io.text import DAMAGE, MAX_BYTES, Lines, read_chunks

TEXT_COLUMNS = ("text", "sentence", "source", "prompt", "文", "文章", "本文", "原文", "例文", "テキスト")
FORMATS = ("text", "csv", "tsv", "json", "jsonl", "xlsx")
SUFFIXES = {f".{name}": name for name in FORMATS[1:]} | {".ndjson": "jsonl", ".xlsm": "xlsx"}
TABLE_SUFFIXES = (".csv", ".tsv")
MAX_LINES = 10_000_000
"""Of a file that is held whole."""
DAMAGED = "the text is damaged, or in another encoding"


@dataclass(frozen=True, slots=True)
class Record:
    """One line's text, or the reason why the line gave none."""

    line: int
    text: str
    error: str | None = None
    others: dict[str, str] = field(default_factory=dict)
    """The row's other cells, or the object's other values, by name."""

    @classmethod
    def of(cls, line: int, text: str, error: str | None = None, others: dict[str, str] | None = None) -> "Record":
        """Without the spaces around the text, and with damage named and made printable."""
        clean, damaged = DAMAGE.subn("\ufffd", text.strip())
        return cls(line, clean, DAMAGED if damaged else error, others or {})

    @property
    def blank(self) -> bool:
        return not (self.text or self.error)


@dataclass(frozen=True)
class Source:
    """A file, and what the user has said about it."""

    path: Path
    column: str | None = None
    """A name, or in a table with no header a number from 1."""
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    content: bytes | None = field(default=None, repr=False)
    """The file's bytes, if they have been read already."""

    def batches(self, size: int, limit: int | None = None) -> Iterator[list[Record]]:
        """The records, blank ones too. A batch holds those that have arrived, so that none waits for a slow pipe.

        The file is opened and its header is read at once. `limit` is the most bytes.
        """
        lines = Lines(self.path, self._chunks(limit), self.encoding)
        return self._batched(self._records(lines), lines, size)

    def read(self) -> list[Record]:
        """All the records that are not blank."""
        records = []
        for batch in self.batches(10_000, MAX_BYTES):
            _require_few(self.path, batch[-1].line)
            records += [record for record in batch if not record.blank]
        return records

    def rows(self, columns: Sequence[str]) -> Iterator[dict[str, str]]:
        """See `read_table`."""
        lines = Lines(self.path, self._chunks(MAX_BYTES), self.encoding)
        if (format := self._format(lines)) in ("json", "jsonl"):
            return (_json_row(self.path, value, columns) for value in json_values(lines) if value.value != "")
        table = self._table(lines, format, lambda cells: set(columns) <= set(map(key, cells)), HEADER_ROWS)
        if table.header is None:
            raise DajareError(f"{self.path} needs a header row with the columns {', '.join(columns)}")
        names = list(map(key, table.header.cells))
        if twice := [name for name in columns if names.count(name) > 1]:
            raise DajareError(f"{self.path} has two columns named {twice[0]}; rename one")
        return (_table_row(self.path, row, names, format != "xlsx") for row in table.rows if any(row.cells))

    def _chunks(self, limit: int | None) -> Iterable[bytes]:
        return read_chunks(self.path, limit) if self.content is None else filter(None, [self.content])

    def _format(self, lines: Lines) -> str | None:
        """None for plain text or a table, which only a header tells apart."""
        if format := self.format or _format_by_name(self.path):
            return format
        return "json" if LINES_START.match(first := lines.first()) or DOCUMENT_START.match(first) else None

    def _table(self, lines: Lines, format: str | None, is_header: IsHeader, depth: int) -> Table:
        if format != "xlsx":
            return delimited_table(lines, format, is_header, depth)
        from dajare_rl.io.workbooks import workbook_table  # openpyxl is slow to import

        return workbook_table(self.path, b"".join(self._chunks(MAX_BYTES)), self.sheet, is_header, depth)

    def _records(self, lines: Lines) -> Iterator[Record]:
        names, format = [key(self.column)] if self.column else TEXT_COLUMNS, self._format(lines)
        if format in ("json", "jsonl"):
            return (_json_record(value, names) for value in json_values(lines))

        def is_header(cells: Sequence[str]) -> bool:
            return not names[0].isdecimal() and bool(_columns(cells, names))

        # Nothing tells a title from a sentence in a file of no known format, so only its first line is asked.
        if format == "text" or not (format or self.column or any(map(is_header, _splits(lines.first())))):
            if self.column:
                raise DajareError(f"{self.path} is read as plain text, which has no column {self.column!r}")
            lines.first()
            return (Record.of(lines.number, line) for line in lines)
        table = self._table(lines, format, is_header, HEADER_ROWS if format or self.column else 1)
        place, header = self._place(table, names), table.header.cells if table.header else []
        # In a text file, a cell past the header's end is the rest of a sentence whose comma was not quoted.
        bounded = format != "xlsx" and (bool(header) or not self.column)
        labels = [name if name not in header[:at] else "" for at, name in enumerate(header)]
        return (_table_record(row, place, labels, table.width if bounded else None) for row in table.rows)

    def _place(self, table: Table, names: Sequence[str]) -> int:
        """The index of the sentences' column."""
        if table.header is None:
            if self.column and not (names[0].isdecimal() and 1 <= int(names[0]) <= table.width):
                raise DajareError(f"{self.path} has no column {self.column!r}")
            if not self.column and table.width > 1:
                raise DajareError(f"{self.path} has several columns and none named 'text'; choose one with --column")
            return int(names[0]) - 1 if self.column else 0
        header = table.header.cells
        if len(found := _columns(header, names)) > 1:
            raise DajareError(f"{self.path}: {_ambiguity(header[place] for place in found)}")
        if not self.column and (table.titles or sum(key(name) in names for name in header) > 1):
            where = f"the column {header[found[0]]!r}, under line {table.header.line}"
            print(f"dajare: {self.path}: reading {where}", file=sys.stderr)
        return found[0]

    def _batched(self, records: Iterator[Record], lines: Lines, size: int) -> Iterator[list[Record]]:
        batch, found = [], False
        for record in records:
            batch.append(record)
            found = found or not record.blank
            if len(batch) == size or lines.would_wait:
                yield batch
                batch = []
        if not found:
            raise DajareError(f"{self.path} holds no sentences")
        if batch:
            yield batch


def read_records(path: Path, column: str | None = None) -> list[Record]:
    return Source(path, column).read()


def read_sentences(path: Path, column: str | None = None) -> list[str]:
    """Like `read_records`, for training data, where a bad line stops the job."""
    records = read_records(path, column)
    for record in records:
        if record.error:
            raise DajareError(f"{path}, line {record.line}: {record.error}")
    return [record.text for record in records]


def read_table(path: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    """The rows under the header that names all of `columns`, with every column and the row's `line` number."""
    if not (rows := list(Source(path).rows(columns))):
        raise DajareError(f"{path} has a header and no rows")
    return rows


def tables_in(paths: Sequence[Path]) -> list[Path]:
    """The given files, with each folder replaced by the tables in it."""
    files = []
    for path in paths:
        # Excel and macOS leave ~$a.xlsx and ._a.csv beside a table, and a plain .json there is seldom one.
        inside = sorted(file for file in path.glob("[!.~]*") if _format_by_name(file) not in (None, "json"))
        files += inside or [path]
    return files


def _format_by_name(path: Path) -> str | None:
    return SUFFIXES.get(Path(path.name.lower().removesuffix(".xz")).suffix)


def _splits(line: str) -> list[list[str]]:
    return [next(csv.reader([line[:10_000]], delimiter=mark, skipinitialspace=True)) for mark in DELIMITERS]


def _columns(header: Iterable[str], names: Sequence[str]) -> list[int]:
    """Where the sentences could be. Beside `text`, a `source` or a `prompt` says where the text came from."""
    found = {place: key(name) for place, name in enumerate(header) if key(name) in names}
    return [place for place, name in found.items() if name not in ("source", "prompt") or "text" not in found.values()]


def _ambiguity(names: Iterable[str]) -> str:
    return f"the sentences could be under {' or '.join(map(repr, names))}; choose one with --column"


def _require_few(path: Path, line: int) -> None:
    if line > MAX_LINES:
        raise DajareError(f"{path} has more than {MAX_LINES:,} lines; split it")


def _fault(row: Row, width: int | None) -> str | None:
    return row.error or ("more cells than the header has; quote the text" if width and any(row.cells[width:]) else None)


def _table_record(row: Row, place: int, labels: Sequence[str], width: int | None) -> Record:
    if row.error:
        return Record.of(row.line, row.cells[0], row.error)
    cells = enumerate(zip_longest(labels, row.cells, fillvalue=""))
    others = {label or f"column_{at + 1}": cell for at, (label, cell) in cells if at != place and (label or cell)}
    return Record.of(row.line, row.cells[place] if place < len(row.cells) else "", _fault(row, width), others)


def _table_row(path: Path, row: Row, names: Sequence[str], bounded: bool) -> dict[str, str]:
    _require_few(path, row.line)
    if fault := _fault(row, len(names) if bounded else None) or (DAMAGE.search("".join(row.cells)) and DAMAGED):
        raise DajareError(f"{path}, line {row.line}: {fault}")
    return dict(zip_longest(names, row.cells[: len(names)], fillvalue=""), line=str(row.line))


def _json_record(item: Value, names: Sequence[str]) -> Record:
    line, text, error = item
    others = {}
    if isinstance(text, dict):
        fields = list(text)
        found = [fields[place] for place in _columns(fields, names) if isinstance(text[fields[place]], str)]
        others = {name: _as_cell(value) for name, value in text.items() if [name] != found}
        error = _ambiguity(found) if len(found) > 1 else None
        text = text[found[0]] if len(found) == 1 else text
    if not isinstance(text, str):
        text, error = json.dumps(text, ensure_ascii=False), error or f"no string under {names[0]!r}"
    return Record.of(line, text, error, others)


def _json_row(path: Path, item: Value, columns: Sequence[str]) -> dict[str, str]:
    _require_few(path, item.line)
    row = {key(name): _as_cell(value) for name, value in item.value.items()} if isinstance(item.value, dict) else {}
    lacking = None if set(columns) <= set(row) else f"needs an object with {', '.join(columns)}"
    if fault := item.error or lacking or (DAMAGE.search("".join(row.values())) and DAMAGED):
        raise DajareError(f"{path}, line {item.line}: {fault}")
    return row | {"line": str(item.line)}


def _as_cell(value: Any) -> str:
    return "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
