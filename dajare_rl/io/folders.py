"""Output folders: one command writes to each, and its files are replaced whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from safetensors import SafetensorError

from dajare_rl.errors import DajareError, first_line

STAGE, LOCK = ".saving", ".dajare.lock"


@contextmanager
def locked(folder: Path) -> Iterator[Path]:
    """Keep other commands out of a folder. The system frees the lock when its process dies, so none goes stale."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise DajareError(f"another command is writing to {folder}; wait for it, or choose another --output") from None
    with lock:
        try:
            yield folder
        finally:
            with suppress(OSError):  # Windows keeps an open file, and there filelock removes it afterwards
                (folder / LOCK).unlink()


def claim(folder: Path) -> ExitStack:
    """Make and lock the folder for a new run, which never overwrites an old one. Use it in a `with` statement."""
    require_empty(folder)
    with ExitStack() as held:
        held.enter_context(locked(folder))
        require_empty(folder)  # another command may have finished since the first look
        return held.pop_all()


def require_empty(folder: Path) -> None:
    """A job that is slow to prepare calls this first, so that a taken folder is refused at once."""
    if folder.exists() and (not folder.is_dir() or any(file.name not in (STAGE, LOCK) for file in folder.iterdir())):
        raise DajareError(f"{folder} already exists and is not an empty folder; choose another --output")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files then move into `folder`, so a kill or a full disk leaves none half written."""
    stage = folder / STAGE
    shutil.rmtree(stage, ignore_errors=True)  # what a killed run left
    try:
        stage.mkdir(parents=True)
        yield stage
        for file in filter(Path.is_file, stage.rglob("*")):
            file.chmod(stage.stat().st_mode & 0o666)  # safetensors ignores the umask, and writes for its owner alone
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        # The largest go first, so that the small file which marks a model as saved never stands without its weights.
        for file in sorted(stage.iterdir(), key=lambda file: -file.stat().st_size):
            file.replace(folder / file.name)
    except (OSError, SafetensorError) as error:
        raise DajareError(f"cannot save to {folder}, which keeps what it had: {first_line(error)}") from error
    finally:
        shutil.rmtree(stage, ignore_errors=True)
