"""The one reader of users' files: text, CSV, TSV and JSON Lines, from a path, an .xz or standard input."""

import codecs
import csv
import io
import json
import logging
import lzma
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from bs4.dammit import UnicodeDammit

from dajare_rl.errors import DajareError

MAX_BYTES = 200_000_000
ENCODINGS = ["utf-8", "euc_jp", "cp932"]
TEXT_COLUMNS = ("text", "sentence", "source", "prompt", "文", "文章", "本文", "原文", "例文", "テキスト")
TABLE_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".jsonl", ".ndjson")
HEADER_SEARCH_ROWS = 10
# A spreadsheet quotes a whole cell of a TSV, or none of it. Any other quotation mark is part of the text.
TSV_CELL = re.compile(r'(?:"((?:[^"\t]|"")*+)"|([^\t\n]*))(\t|\n|\Z)')
Row = tuple[int, list[str]]
"""A line number, and the cells."""

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # read_text reports what it would warn of


@dataclass(frozen=True)
class Record:
    """One line's text, or the reason why the line gave none."""

    line: int
    text: str
    error: str | None = None


def read_text(path: Path) -> str:
    """A file's content, with `-` for standard input."""
    try:
        opener = lzma.open if path.suffix == ".xz" else open
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else opener(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise DajareError(f"cannot read {path}: {error.strerror if isinstance(error, OSError) else error}") from error
    if len(data) > MAX_BYTES:
        raise DajareError(f"{path} is larger than {MAX_BYTES // 10**6} MB; split it")
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise DajareError(f"{path} is empty")
    # It goes by the BOM, and else by the first encoding that fits. A statistical guess would misread some UTF-8.
    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    text = decoded.unicode_markup or ""
    allowed = [decoded.detector.sniffed_encoding] if decoded.detector.sniffed_encoding else ENCODINGS
    # Almost any bytes pass for Shift_JIS, so there a NUL gives away a binary file or UTF-16 with no BOM.
    binary = "\0" in text and decoded.original_encoding != "utf-8"
    if decoded.original_encoding not in allowed or decoded.contains_replacement_characters or binary:
        raise DajareError(f"{path} is not text in UTF-8, UTF-16 with a BOM, Shift_JIS or EUC-JP, or it is damaged")
    if not text.strip():
        raise DajareError(f"{path} is empty")
    return text


def read_records(path: Path, column: str | None = None) -> list[Record]:
    """The non-empty records of a file. `column` is a name, or in a table with no header a number from 1."""
    suffix = _suffix(path)
    if suffix in JSON_SUFFIXES:
        records = [_json_record(number, line, column) for number, line in _lines(path)]
    elif suffix in TABLE_SUFFIXES or column:
        records = _records(path, _rows(path), column)
    else:
        records = _records(path, [(number, [line]) for number, line in _lines(path)], None)
    records = [record for record in records if record.text or record.error]
    if not records:
        raise DajareError(f"{path} holds no sentences")
    return records


def read_sentences(path: Path, column: str | None = None) -> list[str]:
    """Like `read_records`, for training data, where a bad line stops the job."""
    records = read_records(path, column)
    for record in records:
        if record.error:
            raise DajareError(f"{path}, line {record.line}: {record.error}")
    return [record.text for record in records]


def read_table(path: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    """The rows under the header that names all of `columns`, with every column and the row's `line` number."""
    if _suffix(path) in JSON_SUFFIXES:
        table = [_json_row(path, number, line, columns) for number, line in _lines(path)]
    else:
        rows = _rows(path)
        at = next((i for i, names in _headers(rows) if set(columns) <= set(names)), None)
        if at is None:
            raise DajareError(f"{path} needs a header row with the columns {', '.join(columns)}")
        names = [name.lower() for name in rows[at][1]]
        table = []
        for number, cells in rows[at + 1 :]:
            if any(cells[len(names) :]):
                raise DajareError(f"{path}, line {number}: more cells than the header has; quote the text")
            table.append(dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)) | {"line": str(number)})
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


def _lines(path: Path) -> list[tuple[int, str]]:
    lines = enumerate(io.StringIO(read_text(path), newline=None), 1)
    return [(number, line.strip()) for number, line in lines if line.strip()]


def _rows(path: Path) -> list[Row]:
    text = io.StringIO(read_text(path), newline=None).read()
    head = [line for line in text[:100_000].split("\n")[:100] if line.strip()]
    # Commas, unless another mark is on most lines and on more of them.
    shares = {mark: sum(mark in line for line in head) for mark in "\t;"}
    shares = {",": max(len(head) // 2, sum("," in line for line in head))} | shares
    delimiter = "\t" if _suffix(path) == ".tsv" else max(shares, key=shares.__getitem__)
    rows = _tab_rows(text) if delimiter == "\t" else _quoted_rows(path, text, delimiter)
    return [(number, stripped) for number, cells in rows if any(stripped := [cell.strip() for cell in cells])]


def _tab_rows(text: str) -> Iterator[Row]:
    number, cells = 1, []
    for quoted, plain, end in TSV_CELL.findall(text):
        cells.append(quoted.replace('""', '"') or plain)
        number += quoted.count("\n")
        if end != "\t":
            yield number, cells
            number, cells = number + 1, []


def _quoted_rows(path: Path, text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    try:
        return [(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise DajareError(f"{path}, line {reader.line_num}: {error}; check the quotation marks") from error


def _headers(rows: list[Row]) -> Iterator[tuple[int, list[str]]]:
    """The rows that may be the header. Titles may stand above it, and a title fills fewer cells than a header."""
    widest = 0
    for index, (_, cells) in enumerate(rows[:HEADER_SEARCH_ROWS]):
        filled = sum(map(bool, cells))
        # With a single column, width tells nothing. A title is then one line that is no sentence.
        if widest < filled or (index == widest == 1 and not rows[0][1][0].endswith("。")):
            yield index, [cell.lower() for cell in cells]
        widest = max(widest, filled)


def _records(path: Path, rows: list[Row], column: str | None) -> list[Record]:
    for at, names in _headers(rows):
        for name in [column.lower()] if column else TEXT_COLUMNS:
            if name in names and not name.isdecimal():
                return [_cell(row, names.index(name), len(names)) for row in rows[at + 1 :]]
    width = max((len(cells) for _, cells in rows), default=0)
    if column and column.isdecimal() and 1 <= int(column) <= width:
        return [_cell(row, int(column) - 1, width) for row in rows]
    if column:
        raise DajareError(f"{path} has no column {column!r}")
    if width > 1:
        raise DajareError(f"{path} has several columns and none named 'text'; choose one with --column")
    return [_cell(row, 0, 1) for row in rows]


def _cell(row: Row, index: int, width: int) -> Record:
    number, cells = row
    text = cells[index] if index < len(cells) else ""
    return Record(number, text, "more cells than the header has; quote the text" if any(cells[width:]) else None)


def _json_record(number: int, line: str, column: str | None) -> Record:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return Record(number, line, "not valid JSON")
    if isinstance(value, dict):
        value = next((value[name] for name in ([column] if column else TEXT_COLUMNS) if name in value), None)
    if not isinstance(value, str):
        return Record(number, line, f"no string under {column or 'text'!r}")
    return Record(number, value.strip())


def _json_row(path: Path, number: int, line: str, columns: Sequence[str]) -> dict[str, str]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise DajareError(f"{path}, line {number}: not valid JSON") from error
    if not isinstance(value, dict) or not set(columns) <= set(value):
        raise DajareError(f"{path}, line {number}: needs an object with {', '.join(columns)}")
    return {name: str(cell).strip() for name, cell in value.items()} | {"line": str(number)}
