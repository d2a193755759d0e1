"""Pun pairs: a plain sentence, and the edit that makes it a pun."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dajare_rl.assets import PAIRS
from dajare_rl.data.edits import PUNCTUATION, Edit
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table, tables_in
from dajare_rl.japanese import normalize

FITS = ("1", "2", "3")
DEFAULT_FIT = "2"
HELD_OUT_ONE_IN = 40
ADNOMINAL_ENDINGS = tuple("のないたるうすつぬむぶぐ")


@dataclass(frozen=True, slots=True)
class Pair:
    """`echo`, inside the edit, sounds like `anchor`, outside it."""

    anchor: str
    echo: str
    edit: Edit
    fit: int
    """How widely the edit suits other sentences with the anchor: 1 few, 2 many, 3 nearly all."""

    @property
    def source(self) -> str:
        return self.edit.source

    @property
    def pun(self) -> str:
        return self.edit.rewrite

    @property
    def phrase(self) -> str:
        """What the edit adds, without the punctuation that joins it to this one sentence."""
        return self.edit.new.strip(PUNCTUATION)

    @property
    def cue(self) -> str:
        """The phrase as a plan names it, with its place: before the anchor (かさばる傘) or last (よそう。)."""
        if not self.edit.after.strip(PUNCTUATION):
            return self.phrase + "。"
        modifies = self.edit.new.endswith(ADNOMINAL_ENDINGS) and self.edit.after.startswith(self.anchor)
        return self.phrase + self.anchor if modifies else self.phrase


def load_pairs(paths: Sequence[Path] = (PAIRS,)) -> list[Pair]:
    """Read tables, or folders of them, with the columns anchor, echo, sentence and optionally fit."""
    pairs = []
    for path in tables_in(paths):
        for row in read_table(path, ["anchor", "echo", "sentence"]):
            try:
                pairs.append(parse_pair(row))
            except DajareError as error:
                raise DajareError(f"{path}, line {row['line']}: {error}") from error
    return pairs


def parse_pair(row: dict[str, str]) -> Pair:
    anchor, echo = normalize(row["anchor"]), normalize(row["echo"]).strip(PUNCTUATION)
    edit, fit = Edit.parse(row["sentence"]), digit(row.get("fit") or DEFAULT_FIT)
    if not anchor or not (anchor in edit.before or anchor in edit.after):
        raise DajareError(f"the anchor {anchor!r} must stand outside the brackets")
    if not echo or echo not in edit.new:
        raise DajareError(f"the echo {echo!r} must stand inside the brackets")
    if fit not in FITS:
        raise DajareError(f"fit must be 1, 2 or 3, not {fit!r}")
    return Pair(anchor, echo, edit, int(fit))


def digit(cell: str) -> str:
    """A small number as an IME (３) or a spreadsheet (3.0) writes it."""
    return normalize(cell).removesuffix(".0")


def is_held_out(source: str, one_in: int = HELD_OUT_ONE_IN) -> bool:
    """A split by checksum, so a sentence keeps its side when the data grows or loses its full stop."""
    return zlib.crc32(source.rstrip(PUNCTUATION).encode()) % one_in == 0


def split_pairs(pairs: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """The training pairs and the held-out pairs."""
    return [p for p in pairs if not is_held_out(p.source)], [p for p in pairs if is_held_out(p.source)]


def working_pairs(extra: Sequence[Path] = ()) -> list[Pair]:
    """What a policy learns from and looks echoes up in: all of the user's pairs, and ours but for the held-out ones."""
    return load_pairs(extra) + split_pairs(load_pairs())[0]
