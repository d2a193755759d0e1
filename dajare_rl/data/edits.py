"""A rewrite as one edit of its source, and the bracket notation that data files use for it.

`［かさばる］傘を持った` is an addition, and `猫が［横になった→寝転んだ］` a rewording.
"""

import re
from dataclasses import dataclass

from dajare_rl.errors import DajareError
from dajare_rl.japanese import normalize, written_offsets
from dajare_rl.japanese.text import common_start

PUNCTUATION = "、。,.!?…・ "
MARKED = re.compile(r"([^［］]*)［(?:([^［］→]*)→)?([^［］→]+)］([^［］]*)")


@dataclass(frozen=True, slots=True)
class Edit:
    """`before + old + after` becomes `before + new + after`."""

    before: str
    old: str
    new: str
    after: str

    @property
    def source(self) -> str:
        return self.before + self.old + self.after

    @property
    def rewrite(self) -> str:
        return self.before + self.new + self.after

    @property
    def marked(self) -> str:
        return f"{self.before}［{self.old + '→' if self.old else ''}{self.new}］{self.after}"

    @classmethod
    def parse(cls, marked: str) -> "Edit":
        """Read the bracket notation, into normalised text."""
        match = MARKED.fullmatch(marked)
        if match is None:
            raise DajareError("the sentence needs exactly one ［addition］ or ［old→new］, in full-width brackets")
        return cls(*map(normalize, match.groups("")))

    @classmethod
    def between(cls, source: str, rewrite: str) -> "Edit":
        """The shortest single edit that turns `source` into `rewrite`."""
        start = common_start(source, rewrite)
        tail = common_start(source[start:][::-1], rewrite[start:][::-1])
        end = len(source) - tail
        return cls(source[:start], source[start:end], rewrite[start : len(rewrite) - tail], source[end:])

    def on(self, original: str) -> "Edit | None":
        """This edit of `normalize(original)`, on the user's own characters. None if it would cut one in two."""
        offsets = written_offsets(original)
        start, end = offsets.get(len(self.before)), offsets.get(len(self.before + self.old))
        if start is None or end is None:
            return None
        return Edit(original[:start], original[start:end], self.new, original[end:])
