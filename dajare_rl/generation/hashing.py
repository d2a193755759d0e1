"""The hashing trick: named features as numbers, so that no list of their names has to be stored."""

import zlib
from collections.abc import Iterable


def hashes(names: Iterable[str]) -> list[int]:
    """CRC-32 is the same in every process, as Python's own hash of a string is not."""
    return [zlib.crc32(name.encode()) for name in names]
