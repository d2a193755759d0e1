"""A user's file as lines of text, as they arrive: from a path, an .xz or standard input."""

import codecs
import io
import lzma
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Self, cast

from dajare_rl.errors import DajareError

CHUNK_BYTES = 2**17
MAX_BYTES = 200_000_000
"""Of a file that is held whole. One that is answered as it is read has no limit."""
MAX_LINE = 50_000_000
ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp932", "euc_jis_2004", "iso2022_jp_2", "iso2022_jp_ext",
)  # fmt: skip
"""cp932 and euc_jis_2004 are the Shift_JIS and EUC-JP that people really have, with ① in them."""
MIN_CONFIDENCE = 0.005
"""Below this chardet saw no sign of Japanese, as when it takes the half-width ｽｷｰｶﾞｽｷｰ for four kanji in EUC-JP."""
DAMAGE = re.compile("[\ud800-\udfff]")
"""Half a character: from bytes that did not decode, a JSON escape or the command line."""

# Bytes that do not decode become half a character, which no text holds, so that only their own record is refused.
codecs.register_error("dajare-damage", lambda error: ("\udcff", cast(UnicodeDecodeError, error).end))


def read_chunks(path: Path, limit: int | None = None) -> Iterator[bytes]:
    """The bytes that have arrived, each time without waiting for more. `-` is standard input."""
    opener, size = lzma.open if path.suffix.lower() == ".xz" else open, 0
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else opener(path, "rb") as file:
            # From an .xz, read1 gives too little at a time to tell the encoding by.
            read = file.read if opener is lzma.open else cast(io.BufferedReader, file).read1
            while chunk := read(CHUNK_BYTES):
                size += len(chunk)
                if limit and size > limit:
                    raise DajareError(f"{path} is larger than {limit // 10**6} MB; split it")
                yield chunk
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise DajareError(f"cannot read {path}: {error.strerror if isinstance(error, OSError) else error}") from error


def _decoder(path: Path, first: bytes, encoding: str | None) -> io.IncrementalNewlineDecoder:
    if encoding is None:
        import chardet  # here, so that a command which is given one TEXT starts sooner

        found = chardet.detect(first, include_encodings=ENCODINGS, no_match_encoding="utf-8", compat_names=False)
        encoding = found["encoding"] if found["confidence"] >= MIN_CONFIDENCE else "utf-8"
        # A first line that does not decode puts the whole file in doubt. The chunk may end in half a character.
        if encoding is None or DAMAGE.search(first.decode(encoding, "dajare-damage")[:-1].lstrip().partition("\n")[0]):
            raise DajareError(
                f"the encoding of {path} is unknown: it is too short to tell, damaged or not text."
                " Save it as UTF-8, or give --encoding, such as cp932 or euc_jp"
            )
    try:
        "".encode(encoding)  # unlike a lookup, this also refuses a codec that is not for text, such as base64
        return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("dajare-damage"), translate=True)
    except (LookupError, ValueError) as error:
        raise DajareError(f"{encoding!r} is not an encoding; try utf-8, cp932 or euc_jp") from error


def _arrivals(path: Path, chunks: Iterable[bytes], encoding: str | None) -> Iterator[list[str]]:
    """The lines that each chunk completes. The first chunk settles the encoding."""
    decoder, unfinished = None, io.StringIO()
    try:
        for chunk in chunks:
            decoder = decoder or _decoder(path, chunk, encoding)
            *ended, rest = decoder.decode(chunk).split("\n")
            if ended:
                ended[0], unfinished = unfinished.getvalue() + ended[0], io.StringIO()
                yield ended
            unfinished.write(rest)
            if unfinished.tell() > MAX_LINE:
                raise DajareError(f"{path} has a line of more than {MAX_LINE:,} characters")
        if decoder and (last := unfinished.getvalue() + decoder.decode(b"", final=True)):
            yield last.removesuffix("\n").split("\n")
    except UnicodeError as error:  # as when --encoding utf-16 meets no BOM
        raise DajareError(f"{path} is not in that encoding: {error}") from error


class Lines:
    """A file's lines, without their ends. A reader that has looked ahead can put lines back."""

    def __init__(self, path: Path, chunks: Iterable[bytes], encoding: str | None = None) -> None:
        self.path, self._arrivals = path, _arrivals(path, chunks, encoding)
        self._arrived: deque[str] = deque()
        self._ended = False
        self.number = 0
        """Of the line that was taken last, from 1."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        if not self._arrived:
            if (lines := next(self._arrivals, None)) is None:
                self._ended = True
                raise StopIteration
            # Files that were joined by `cat` have a BOM each.
            self._arrived.extend(line.lstrip("\ufeff") for line in lines)
        self.number += 1
        return self._arrived.popleft()

    @property
    def would_wait(self) -> bool:
        """Whether reading has begun, and the next line has yet to arrive."""
        return self.number > 0 and not self._arrived and not self._ended

    def put_back(self, lines: Sequence[str]) -> None:
        self._arrived.extendleft(reversed(lines))
        self.number -= len(lines)

    def first(self) -> str:
        """The first line that is not blank, stripped. It stays to be read."""
        taken = []
        for line in self:
            taken.append(line)
            if line.strip():
                self.put_back(taken)
                return line.strip()
        raise DajareError(f"{self.path} is empty")


def read_text(path: Path) -> str:
    lines = Lines(path, read_chunks(path, MAX_BYTES))
    lines.first()
    return "\n".join(lines) + "\n"
