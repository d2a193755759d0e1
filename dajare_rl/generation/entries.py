"""An entry of the dictionary, and a pun: an entry at work in one sentence."""

import re
from dataclasses import dataclass
from typing import Literal

from dajare_rl.data.edits import PUNCTUATION, Edit
from dajare_rl.data.pairs import Pair, Slot
from dajare_rl.japanese import Span
from dajare_rl.japanese.occurrences import occurrences

Form = Literal["inline", "closing"]


@dataclass(frozen=True, slots=True)
class Entry:
    """Work `phrase` into a sentence, in place of `replaces`, so that its `echo` answers `anchor`."""

    anchor: str
    echo: str
    phrase: str
    replaces: str
    slot: Slot
    fit: int
    """Its pair's fit, or 0 for a phrase that is in no pair."""
    example: Edit
    """The phrase in a sentence that it suits. This shows its side of the anchor, its commas and its voice."""
    is_own: bool = False
    """The user wrote it."""

    @classmethod
    def of(cls, pair: Pair, is_own: bool = False) -> "Entry":
        return cls(pair.anchor, pair.echo, pair.phrase, pair.edit.old, pair.slot, pair.fit, pair.edit, is_own)

    @property
    def leads(self) -> bool:
        """Whether the phrase comes before its anchor."""
        before, after = self.example.before, self.example.after
        if self.anchor not in before or self.anchor not in after:
            return self.anchor in after
        return after.index(self.anchor) <= len(before) - before.rindex(self.anchor) - len(self.anchor)


@dataclass(frozen=True, slots=True)
class Pun:
    """The spans are offsets into `edit.rewrite`."""

    entry: Entry
    edit: Edit
    anchor: Span
    echo: Span

    @classmethod
    def of(cls, entry: Entry, edit: Edit, anchor_start: int | None = None) -> "Pun":
        """`anchor_start` is an offset into the source. The default is the anchor that stands nearest to the edit."""
        cut, end = len(edit.before), len(edit.before + edit.old)
        if anchor_start is None:
            starts = [found.start() for found in re.finditer(re.escape(entry.anchor), edit.before)]
            starts += [end + found.start() for found in re.finditer(re.escape(entry.anchor), edit.after)]
            anchor_start = min(starts, key=lambda start: max(start - end, cut - start - len(entry.anchor)))
        start = anchor_start if anchor_start < cut else anchor_start + len(edit.new) - len(edit.old)
        echo = cut + edit.new.index(entry.echo)
        return cls(entry, edit, (start, start + len(entry.anchor)), (echo, echo + len(entry.echo)))

    @property
    def anchor_in_source(self) -> Span:
        shift = 0 if self.anchor[0] < len(self.edit.before) else len(self.edit.new) - len(self.edit.old)
        return self.anchor[0] - shift, self.anchor[1] - shift

    def is_on(self, word: str) -> bool:
        """Whether the anchor is this word, most of it (母 in お母さん is not), or a phrase around it."""
        start, end = self.anchor_in_source
        return any(
            2 * (min(end, right) - max(start, left)) >= right - left
            for left, right in occurrences(word, self.edit.source)
        )

    @property
    def phrase(self) -> str:
        """The entry's phrase as it is inflected here."""
        return self.edit.new.strip(PUNCTUATION)

    @property
    def form(self) -> Form:
        return "closing" if self.entry.slot == "closing" else "inline"

    @property
    def plan(self) -> str:
        """How the policy names this edit: the phrase, with a sign of its slot (かさばる傘, 許しておくれ。)."""
        signs = {"closing": "。", "modifier": self.entry.anchor}
        return self.phrase + signs.get(self.entry.slot, "")
