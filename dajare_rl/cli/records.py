"""What `generate` and `detect` share: TEXT or --input in, a line or a block for each record out."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from dajare_rl.data.files import Record, read_records
from dajare_rl.errors import DajareError


def text_parser(command: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"dajare {command}", description=description)
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("text", nargs="?", metavar="TEXT", help="a sentence")
    given.add_argument("--input", type=Path, metavar="FILE", help="text, CSV, TSV or JSON Lines; - for standard input")
    parser.add_argument("--column", help="the column with the sentences: its name, or its number if there is no header")
    parser.add_argument("--json", action="store_true", help="print a JSON line for each record")
    return parser


def records_of(arguments: argparse.Namespace) -> list[Record]:
    if arguments.input is not None:
        return read_records(arguments.input, arguments.column)
    if not arguments.text.strip():
        raise DajareError("the text is empty")
    return [Record(1, arguments.text.strip())]


def batches(records: Sequence[Record], size: int) -> Iterator[Sequence[Record]]:
    """With a progress bar, if the job is long and its results do not fill the same terminal."""
    quiet = len(records) <= size or sys.stdout.isatty() or not sys.stderr.isatty()
    with tqdm(total=len(records), unit="line", disable=quiet) as bar:
        for start in range(0, len(records), size):
            yield records[start : start + size]
            sys.stdout.flush()
            bar.update(len(records[start : start + size]))


def print_json(fields: dict[str, Any], error: str | None) -> None:
    print(json.dumps(fields | ({"error": error} if error else {}), ensure_ascii=False))


def report(record: Record, error: str, arguments: argparse.Namespace) -> None:
    where = f"{arguments.input}, line {record.line}: " if arguments.input else ""
    print(f"dajare: {where}{error}", file=sys.stderr)


def highlight(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with 【】 around each span. A superposed pun has one span twice, and is marked once."""
    marks = {mark for start, end in spans for mark in [(start, 1, "【"), (end, 0, "】")]}
    for place, _, mark in sorted(marks, reverse=True):
        text = text[:place] + mark + text[place:]
    return text
