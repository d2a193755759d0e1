"""A batch of texts as flat arrays of words and beats, which can be traced back to the originals.

A line is one way to hear a text. The first lines are the tagger's own, one for each text, and others may follow.
Everything after this module works on all lines at once, since a step of Python costs more than a text's share of a
NumPy call.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dajare_rl.japanese import Span
from dajare_rl.japanese.spelling import Spelling
from dajare_rl.phonetics.roots import beat_places
from dajare_rl.phonetics.similarity import KEY
from dajare_rl.phonetics.tokens import EDGE, RECORD, Token
from dajare_rl.phonetics.traits import Is

Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]

_RECORD = np.dtype(list(RECORD))


@dataclass(frozen=True, slots=True)
class Rereading:
    """A line that copies the tokens around one word of another line, and reads that word in another way."""

    source: int
    """The word's first token in the line that it comes from."""
    source_end: int
    word: int
    """Its one token in this line."""
    common: bool


@dataclass
class Lines:
    """Tokens and beats are numbered through the whole batch, with an `EDGE` and its silent beat around each line."""

    spellings: Sequence[Spelling]
    """One for each text."""
    endings: dict[int, str]
    """By text, the reading of an ending that its lines leave out."""
    texts: list[int] = field(default_factory=list)
    """For each line, the index of its text."""
    tokens: list[Token] = field(default_factory=lambda: [EDGE])
    rereadings: dict[int, Rereading] = field(default_factory=dict)
    """By line."""
    _records: bytes = EDGE.record
    _sounds: str = EDGE.sounds

    def plus(self, tokens: list[Token], texts: Sequence[int], rereadings: Sequence[Rereading] = ()) -> "Lines":
        """These lines and some more, whose tokens come with an `EDGE` after each line."""
        if not tokens:
            return self
        return Lines(
            self.spellings,
            self.endings,
            [*self.texts, *texts],
            self.tokens + tokens,
            self.rereadings | dict(enumerate(rereadings, len(self.texts))),
            self._records + b"".join(map(attrgetter("record"), tokens)),
            self._sounds + "".join(map(attrgetter("sounds"), tokens)),
        )

    @cached_property
    def words(self) -> NDArray[Any]:
        """For each token, the fields of `tokens.RECORD`. Use `take` for whole records, as indexing is far slower."""
        return np.frombuffer(self._records, _RECORD)

    @cached_property
    def traits(self) -> Ints:
        return self.words["traits"].astype(np.int32)

    def has(self, words: Ints, traits: int) -> Bools:
        """Whether each of some tokens has any of the traits."""
        return (self.traits[words] & traits).astype(bool)

    @cached_property
    def edges(self) -> Ints:
        """The tokens of line n lie between `edges[n]` and `edges[n + 1]`."""
        return np.flatnonzero((self.traits & Is.EDGE) > 0)

    @cached_property
    def line_of(self) -> Ints:
        """For each token, its line."""
        return np.cumsum(self.traits & Is.EDGE > 0, dtype=np.intp) - 1

    @cached_property
    def sounds(self) -> Ints:
        """For each beat, its place in `kana.SOUNDS`."""
        return np.frombuffer(self._sounds.encode("utf-16-le"), "<u2").astype(np.intp)

    @cached_property
    def key(self) -> Ints:
        """For each beat, the code of its sound key."""
        return KEY[self.sounds]

    @cached_property
    def key_text(self) -> str:
        return self.key.astype("<u2").tobytes().decode("utf-16-le")

    @cached_property
    def starts(self) -> Ints:
        """For each token, its first beat; and then the number of beats."""
        return np.concatenate([[0], self.words["beats"].cumsum()])

    @cached_property
    def owners(self) -> Ints:
        """For each beat, its token."""
        return np.arange(len(self.tokens)).repeat(self.words["beats"])

    @cached_property
    def offsets(self) -> Ints:
        """For each token, the characters before it in its text, without spaces."""
        before = self.words["characters"].cumsum() - self.words["characters"]
        first = before[self.edges] + len(EDGE.surface)
        for line, rereading in self.rereadings.items():
            first[line] = before[rereading.word] - before[rereading.source] + first[self.line_of[rereading.source]]
        offsets: Ints = before - first[self.line_of]
        return offsets

    @cached_property
    def rereading_kinds(self) -> Ints:
        """For each line: 0, or 1 if it has a word in a common other reading, or 2 in a rare one."""
        kinds = np.zeros(len(self.edges), np.intp)
        kinds[list(self.rereadings)] = [2 - rereading.common for rereading in self.rereadings.values()]
        return kinds

    def texts_of(self, words: Ints) -> Ints:
        return np.array(self.texts, np.intp)[self.line_of[words]]

    def spans(self, first: Ints, last: Ints) -> list[Span]:
        """Where the stretches from beat `first` to beat `last` stand in the original texts."""
        m, n = self.owners[first], self.owners[last]
        starts, ends = self.offsets[m].tolist(), (self.offsets[n] + self.words["characters"][n]).tolist()
        for row, token, beat in self._inside(m, first, first > self.starts[m]):
            starts[row] += beat_places(token.surface, token.key)[beat]
        for row, token, beat in self._inside(n, last, last + 1 < self.starts[n + 1]):
            places = (*beat_places(token.surface, token.key), len(token.surface))
            ends[row] -= len(token.surface) - places[bisect_right(places, places[beat])]
        spellings = map(self.spellings.__getitem__, self.texts_of(m).tolist())
        return [(s.starts[start], s.ends[end - 1]) for s, start, end in zip(spellings, starts, ends, strict=True)]

    def _inside(self, words: Ints, beats: Ints, inside: Bools) -> Iterator[tuple[int, Token, int]]:
        """The rows at which a stretch cuts a word, each with the word and the beat's place in it."""
        tokens = map(self.tokens.__getitem__, words[inside].tolist())
        return zip(np.flatnonzero(inside).tolist(), tokens, (beats - self.starts[words])[inside].tolist(), strict=True)

    def readings(self, lines: Sequence[int]) -> list[str]:
        """For each of some lines, the pronunciation of its whole text, heard that way."""
        kana = list(map(attrgetter("reading"), self.tokens))
        whole = "".join(kana).split(EDGE.reading)[1:]
        for line in self.rereadings.keys() & lines:
            own = self.rereadings[line]
            start, end = self.edges[self.line_of[own.source] :][:2]
            whole[line] = "".join([*kana[start + 1 : own.source], kana[own.word], *kana[own.source_end : end]])
        return [whole[line] + self.endings.get(self.texts[line], "") for line in lines]


def each(rule: Callable[..., int], chosen: Bools, *arguments: Ints | Bools) -> list[int]:
    """A rule that needs Python, applied to the few elements of some arrays that may meet it."""
    return list(map(rule, *[argument[chosen].tolist() for argument in arguments]))


def runs(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """The ranges of these starts and sizes, joined: for each element the index of its range, and its value."""
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (starts + sizes - sizes.cumsum())[owners]
