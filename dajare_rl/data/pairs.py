"""Pun pairs: a plain sentence, and the edit that makes it a pun."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from dajare_rl.assets import PAIRS
from dajare_rl.data.edits import PUNCTUATION, Edit
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table, tables_in
from dajare_rl.japanese import normalize
from dajare_rl.japanese.bunsetsu import bunsetsu_of

Slot = Literal["modifier", "adverbial", "opener", "closing", "rewording"]
SLOTS: tuple[Slot, ...] = get_args(Slot)
COLUMNS = ("anchor", "echo", "sentence")
FITS = ("1", "2", "3")
DEFAULT_FIT = "2"
HELD_OUT_ONE_IN = 40


@dataclass(frozen=True, slots=True)
class Pair:
    """`echo`, inside the edit, sounds like `anchor`, outside it."""

    anchor: str
    echo: str
    edit: Edit
    fit: int
    """How widely the edit suits other sentences with the anchor: 1 few, 2 many, 3 nearly all."""
    stated_slot: Slot | None = None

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
    def slot(self) -> Slot:
        """What kind of phrase this is. Where the table does not say, its place in the sentence does."""
        edit = self.edit
        if edit.old:
            return "rewording"
        if not edit.after.strip(PUNCTUATION):
            return "closing"
        if self.stated_slot in ("modifier", "adverbial", "opener"):
            return self.stated_slot
        if edit.new[-1] in PUNCTUATION:
            return "opener"
        end, groups = len(edit.before + edit.new), bunsetsu_of(edit.rewrite)
        last = next((group for group in reversed(groups) if group.start < end), groups[0])
        by_tags = last.end == end and last.is_adnominal
        by_spelling = edit.new.endswith(tuple("のないたるうすつぬむぶぐ")) and edit.after.startswith(self.anchor)
        return "modifier" if by_tags or by_spelling else "adverbial"


def load_pairs(paths: Sequence[Path] = (PAIRS,)) -> list[Pair]:
    """Read tables, or folders of them, with the columns anchor, echo, sentence and optionally fit and slot."""
    pairs = []
    for path in tables_in(paths):
        for row in read_table(path, COLUMNS):
            try:
                pairs.append(parse_pair(row))
            except DajareError as error:
                raise DajareError(f"{path}, line {row['line']}: {error}") from error
    return pairs


def parse_pair(row: dict[str, str]) -> Pair:
    anchor, echo = normalize(row["anchor"]), normalize(row["echo"]).strip(PUNCTUATION)
    edit, fit = Edit.parse(row["sentence"]), digit(row.get("fit") or DEFAULT_FIT)
    slot = normalize(row.get("slot", "")).lower() or None
    if not anchor or not (anchor in edit.before or anchor in edit.after):
        raise DajareError(f"the anchor {anchor!r} must stand outside the brackets")
    if not echo or echo not in edit.new:
        raise DajareError(f"the echo {echo!r} must stand inside the brackets")
    if fit not in FITS:
        raise DajareError(f"fit must be 1, 2 or 3, not {fit!r}")
    if slot and slot not in SLOTS:
        raise DajareError(f"slot must be one of {', '.join(SLOTS)}, not {slot!r}")
    return Pair(anchor, echo, edit, int(fit), slot)


def digit(cell: str) -> str:
    """A small number as an IME (３) or a spreadsheet (3.0) writes it."""
    return normalize(cell).removesuffix(".0")


def is_held_out(source: str, one_in: int = HELD_OUT_ONE_IN) -> bool:
    """A split by checksum, so a sentence keeps its side when the data grows or loses its full stop."""
    return zlib.crc32(source.rstrip(PUNCTUATION).encode()) % one_in == 0


def split_pairs(pairs: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """The training pairs and the held-out pairs."""
    return [p for p in pairs if not is_held_out(p.source)], [p for p in pairs if is_held_out(p.source)]
