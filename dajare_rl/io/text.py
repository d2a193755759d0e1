"""A user's file as text: from a path, an .xz or standard input, in the encodings that Japanese users save."""

import codecs
import logging
import lzma
import sys
from contextlib import nullcontext
from pathlib import Path

from bs4.dammit import UnicodeDammit

from dajare_rl.errors import DajareError

MAX_BYTES = 200_000_000
MAX_LINES = 10_000_000
ENCODINGS = ["utf-8", "euc_jp", "cp932"]

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # read_text reports what it would warn of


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
    if data.startswith(b"PK\3\4"):
        raise DajareError(f"{path} is a workbook or an archive, not text; save it as CSV")
    # It goes by the BOM, and else by the first encoding that fits. A statistical guess would misread some UTF-8.
    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    text = decoded.unicode_markup or ""
    allowed = [decoded.detector.sniffed_encoding] if decoded.detector.sniffed_encoding else ENCODINGS
    # Almost any bytes pass for Shift_JIS. There a NUL gives away a binary file, and 縺 damaged UTF-8 hiragana.
    garbled = decoded.original_encoding != "utf-8" and "\0" in text
    garbled |= decoded.original_encoding == "cp932" and "縺" in text.replace("縺れ", "")
    if decoded.original_encoding not in allowed or decoded.contains_replacement_characters or garbled:
        raise DajareError(f"{path} is not text in UTF-8, UTF-16 with a BOM, Shift_JIS or EUC-JP, or it is damaged")
    if not text.strip():
        raise DajareError(f"{path} is empty")
    if max(map(text.count, "\r\n")) > MAX_LINES:
        raise DajareError(f"{path} has more than {MAX_LINES:,} lines; split it")
    return text
