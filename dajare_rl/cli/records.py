"""What the commands on sentences share: TEXT or --input in, a line or a block for each record out."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tqdm import tqdm

from dajare_rl.errors import DajareError
from dajare_rl.io.answers import Answer
from dajare_rl.io.records import FORMATS, Record, Source
from dajare_rl.io.sheets import start_sheet, write_rows
from dajare_rl.io.tables import key

INPUT_HELP = "text, CSV, TSV, JSON or .xlsx; - for standard input"
MOST_HELD = 2048
"""Records that are read before any is answered."""


def add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--column", help="the column with the sentences: its name, or its number if there is no header")
    parser.add_argument("--format", choices=FORMATS, help="default: by the suffix, or else by the first line")
    parser.add_argument("--encoding", metavar="NAME", help="such as cp932 or euc_jp (default: detected)")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet, in a workbook that has several")


def source_of(arguments: argparse.Namespace) -> Source:
    return Source(arguments.input, arguments.column, arguments.format, arguments.encoding, arguments.sheet)


def text_parser(command: str, description: str, about: str | None = None) -> argparse.ArgumentParser:
    """`about` is the help of a third way to give the input, a topic, if the command takes one."""
    parser = argparse.ArgumentParser(prog=f"dajare {command}", description=description)
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("text", nargs="?", metavar="TEXT", help="a sentence")
    given.add_argument("--input", type=Path, metavar="FILE", help=INPUT_HELP)
    if about:
        given.add_argument("--about", metavar="WORD", help=about)
    add_file_options(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print a JSON line for each record")
    form.add_argument("--csv", action="store_true", help="print a table that opens in Excel")
    return parser


def batches_of(arguments: argparse.Namespace) -> Iterable[list[Record]]:
    """The records as they arrive, blank ones too. Call it before loading a model, so that a bad file shows at once."""
    if arguments.input is not None:
        return source_of(arguments).batches(MOST_HELD)
    if not arguments.text.strip():
        raise DajareError("the text is empty")
    return [[Record.of(1, arguments.text)]]


class Printer:
    """Prints answers as JSON lines, as the `rows` of a table with these `columns`, or as `show` words them."""

    def __init__(
        self,
        arguments: argparse.Namespace,
        show: Callable[[Answer], str],
        columns: Sequence[str],
        rows: Callable[[Answer], Iterable[Answer]],
    ) -> None:
        self.arguments, self.show, self.columns, self.rows = arguments, show, columns, rows
        self.status = 0
        """1 if the one TEXT could not be tried, and stdout has no place to say so."""
        self._others: list[str] | None = None
        self._left_out = False

    def answer_all(
        self, batches: Iterable[Sequence[Record]], answer: Callable[[list[Record]], Sequence[Answer]], size: int
    ) -> int:
        """Print the `answer` to at most `size` records at a time, none of them blank. Returns the exit status."""
        # A long job gets a progress count, unless its results fill the same terminal.
        with tqdm(unit="line", delay=2, disable=sys.stdout.isatty() or not sys.stderr.isatty()) as bar:
            for batch in batches:
                self.begin(batch)
                for part in (batch[start : start + size] for start in range(0, len(batch), size)):
                    asked = [record for record in part if not record.blank]
                    answers = iter(answer(asked) if asked else ())
                    for record in part:
                        self.print(record, None if record.blank else next(answers))
                    sys.stdout.flush()
                    bar.update(len(part))
        return self.status

    def begin(self, records: Sequence[Record]) -> None:
        """Write a table's header, once. After our own columns come the others that these first records have."""
        if self.arguments.csv and self._others is None:
            self._others = list(dict.fromkeys(name for record in records for name in record.others))
            header = ["line", *self.columns]
            taken = set(header)
            for name in self._others:
                while key(name) in taken:
                    name = f"input_{name}"
                header.append(name)
                taken.add(key(name))
            start_sheet(sys.stdout)
            write_rows(sys.stdout, [header])

    def print(self, record: Record, answer: Answer | None) -> None:
        """A blank record has no answer, and shows only in a table."""
        file, error = self.arguments.input, (answer or {}).get("error")
        if error:
            print(f"dajare: {file}, line {record.line}: {error}" if file else f"dajare: {error}", file=sys.stderr)
        if self.arguments.csv:
            others, rows = self._other_cells(record), self.rows(answer) if answer else [{}]
            write_rows(sys.stdout, ([record.line, *map(row.get, self.columns), *others] for row in rows))
        elif answer is None:
            return
        elif self.arguments.json:
            print(json.dumps(answer, ensure_ascii=False))
        elif error and not file:
            self.status = 1
        else:
            print(self.show(answer))

    def _other_cells(self, record: Record) -> list[str | None]:
        self.begin([record])
        others = self._others or []
        if not self._left_out and (late := record.others.keys() - others):
            self._left_out = True
            where = f"{self.arguments.input}, line {record.line}"
            print(f"dajare: {where}: columns that begin this late, as {min(late)!r}, are left out", file=sys.stderr)
        return [record.others.get(name) for name in others]


def one_line(text: str) -> str:
    """A line break or a tab in a record would pass for the next record or column, and an escape moves the cursor."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def highlight(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with 【】 around each span. A superposed pun has one span twice, and is marked once."""
    marks = {mark for start, end in spans for mark in [(start, 1, "【"), (end, 0, "】")]}
    for place, _, mark in sorted(marks, reverse=True):
        text = text[:place] + mark + text[place:]
    return text
