"""Knowing a file or a model's folder again by its content, after the project around it has moved."""

import hashlib
import os
from pathlib import Path


def fingerprint(path: Path) -> str | None:
    """A hash of a file, or of a folder's files apart from hidden ones and notes. It is None if there are none."""
    # sentence-transformers keeps a model's parts in numbered folders. Any other folder inside may be a later run.
    inside = sorted([*path.glob("[!.]*"), *path.glob("[0-9]_*/*")], key=Path.as_posix)
    hashes = []
    for file in [path] if path.is_file() else (file for file in inside if file.is_file() and file.suffix != ".md"):
        with file.open("rb") as opened:
            hashes.append(hashlib.file_digest(opened, "sha256").digest())
    return hashlib.sha256(b"".join(hashes)).hexdigest() if hashes else None


def find_again(path: Path, known: str | None, home_then: Path, home_now: Path) -> Path:
    """Where `path` is, now that the folder which names it has gone from `home_then` to `home_now`.

    It moved along if the project moved whole, and stayed if that folder moved alone. Its `known` fingerprint tells.
    """
    if path.anchor != home_then.anchor:  # no relative path leads to another drive
        return path
    moved = (home_now / os.path.relpath(path, home_then)).resolve()
    return moved if moved != path and moved.exists() and (not path.exists() or fingerprint(moved) == known) else path
