"""What `generate` and `detect` share: TEXT or --input in, a line or a block for each record out."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from dajare_rl.errors import DajareError
from dajare_rl.io.records import Record, read_records
from dajare_rl.io.sheets import start_sheet, write_rows


def text_parser(command: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"dajare {command}", description=description)
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("text", nargs="?", metavar="TEXT", help="a sentence")
    given.add_argument("--input", type=Path, metavar="FILE", help="text, CSV, TSV or JSON Lines; - for standard input")
    parser.add_argument("--column", help="the column with the sentences: its name, or its number if there is no header")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print a JSON line for each record")
    form.add_argument("--csv", action="store_true", help="print a table that opens in Excel")
    return parser


def records_of(arguments: argparse.Namespace) -> list[Record]:
    if arguments.input is not None:
        return read_records(arguments.input, arguments.column)
    if not arguments.text.strip():
        raise DajareError("the text is empty")
    return [Record.of(1, arguments.text)]


def batches(records: Sequence[Record], size: int) -> Iterator[Sequence[Record]]:
    """With a progress bar, if the job is long and its results do not fill the same terminal."""
    quiet = len(records) <= size or sys.stdout.isatty() or not sys.stderr.isatty()
    with tqdm(total=len(records), unit="line", disable=quiet) as bar:
        for start in range(0, len(records), size):
            yield records[start : start + size]
            sys.stdout.flush()
            bar.update(len(records[start : start + size]))


class Printer:
    """Prints answers as JSON lines, as the `rows` of a table with these `columns`, or as `show` words them."""

    def __init__(
        self,
        arguments: argparse.Namespace,
        show: Callable[[dict[str, Any]], str],
        columns: Sequence[str],
        rows: Callable[[dict[str, Any]], Iterable[dict[str, Any]]],
    ) -> None:
        self.arguments, self.show, self.columns, self.rows = arguments, show, columns, rows
        self.status = 0
        """1 if the one TEXT could not be tried, and stdout has no place to say so."""
        if arguments.csv:
            start_sheet(sys.stdout)
            write_rows(sys.stdout, [("line", *columns)])

    def print(self, record: Record, answer: dict[str, Any]) -> None:
        file, error = self.arguments.input, answer.get("error")
        if error:
            print(f"dajare: {file}, line {record.line}: {error}" if file else f"dajare: {error}", file=sys.stderr)
        if self.arguments.json:
            print(json.dumps(answer, ensure_ascii=False))
        elif self.arguments.csv:
            write_rows(sys.stdout, ([record.line, *map(row.get, self.columns)] for row in self.rows(answer)))
        elif error and not file:
            self.status = 1
        else:
            print(self.show(answer))


def one_line(text: str) -> str:
    """A line break or a tab in a record would pass for the next record or column, and an escape moves the cursor."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def highlight(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with 【】 around each span. A superposed pun has one span twice, and is marked once."""
    marks = {mark for start, end in spans for mark in [(start, 1, "【"), (end, 0, "】")]}
    for place, _, mark in sorted(marks, reverse=True):
        text = text[:place] + mark + text[place:]
    return text
