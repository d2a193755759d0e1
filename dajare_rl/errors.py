"""The one exception that bad input raises."""

from collections.abc import Callable
from typing import Any


class DajareError(ValueError):
    """A fault that the user can fix. The message is one line and names the cause."""


def first_line(error: BaseException) -> str:
    """A library's error, cut down to fit inside one of our messages."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def require(config: object, wanted: str, holds: Callable[[Any], bool], *fields: str) -> None:
    """Check a config's fields, and name the one that is wrong."""
    for name in fields:
        if not holds(value := getattr(config, name)):
            raise DajareError(f"{name} must be {wanted}, not {value!r}")


def require_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise DajareError(f"seed must be from 0 to {2**32 - 1}, not {seed}")
