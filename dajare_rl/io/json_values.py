"""The values of a JSON Lines file, or of a JSON file that is laid out over many lines."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from dajare_rl.errors import DajareError
from dajare_rl.io.text import MAX_BYTES, Lines

LINES_START = re.compile(r'\{\s*"|".*\\u[0-9a-fA-F]{4}.*"$')
"""A line in quotation marks may as well be plain text, unless it holds an escape."""
DOCUMENT_START = re.compile(r'[\[{]$|\[\s*\{$|(\[\s*[{"]|\{\s*").*[\[{]$|\[\s*[{"].*[\]},]$')
"""A first line that opens an array, or an object that goes on below."""
BETWEEN_VALUES = re.compile(r"[\s,]*")


class Value(NamedTuple):
    line: int
    value: Any
    """With an error, the line itself. A blank line gives an empty string."""
    error: str | None = None


def json_values(lines: Lines) -> Iterator[Value]:
    return _document(lines) if DOCUMENT_START.match(lines.first()) else _line_by_line(lines)


def _line_by_line(lines: Lines) -> Iterator[Value]:
    for line in lines:
        try:
            yield Value(lines.number, json.loads(line) if line.strip() else "")
        except (ValueError, RecursionError):
            yield Value(lines.number, line, "not valid JSON")


def _document(lines: Lines) -> Iterator[Value]:
    """The items of an array, or values one after another as `jq` prints them, each with the line where it starts."""
    parts, size = [], 0
    for part in lines:
        parts.append(part)
        if (size := size + len(part) + 1) > MAX_BYTES:
            raise DajareError(f"{lines.path} is too large for one JSON document; write JSON Lines")
    text, decoder, line, start, end = "\n".join(parts).rstrip(), json.JSONDecoder(), 1, 0, 0
    if text.lstrip().startswith("["):
        if not text.endswith("]"):
            raise DajareError(f"{lines.path} is not valid JSON: its array never ends")
        text, end = text[:-1], text.index("[") + 1
    while (gap := BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise DajareError(f"{lines.path} is not valid JSON: {error}") from error
        yield Value(line, value)
