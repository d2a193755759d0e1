"""The one exception that bad input raises."""


class DajareError(ValueError):
    """A fault that the user can fix. The message is one line and names the cause."""


def first_line(error: BaseException) -> str:
    """A library's error, cut down to fit inside one of our messages."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
