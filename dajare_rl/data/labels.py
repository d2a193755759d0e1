"""Rewrites labelled by the rubric: is it a pun, is it natural, is it faithful."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dajare_rl.assets import LABELS
from dajare_rl.data.pairs import Pair, digit, parse_pair
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table, tables_in

BITS = ("pun", "natural", "faithful")


@dataclass(frozen=True, slots=True)
class Label:
    pair: Pair
    pun: bool
    natural: bool
    faithful: bool
    doubted: bool = False
    """A second, stricter reader turned it down."""

    @property
    def good(self) -> bool:
        return self.pun and self.natural and self.faithful

    @property
    def approval(self) -> float:
        """The share of its readers who found it good."""
        return self.good / (1 + self.doubted)


def bits_in(row: dict[str, str]) -> tuple[bool, ...]:
    if any(digit(row[bit]) not in ("0", "1") for bit in BITS):
        raise DajareError("pun, natural and faithful must each be 0 or 1")
    return tuple(digit(row[bit]) == "1" for bit in BITS)


def load_labels(paths: Sequence[Path] = (LABELS,)) -> list[Label]:
    """Read tables, or folders of them, with the columns of a pair and pun, natural, faithful and optionally second."""
    labels = []
    for path in tables_in(paths):
        for row in read_table(path, ["anchor", "echo", "sentence", *BITS]):
            try:
                pun, natural, faithful = bits_in(row)
                labels.append(Label(parse_pair(row), pun, natural, faithful, digit(row.get("second", "")) == "0"))
            except DajareError as error:
                raise DajareError(f"{path}, line {row['line']}: {error}") from error
    return labels
