"""How often words, sounds and echoes occur. An echo that ordinary text is full of (頼んで, 飲んで) is an accident."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dajare_rl.phonetics.transcript import Ints, Transcript

Codes = NDArray[np.uint64]

LONGEST_RUN = 4
"""Beats in the longest run of sounds that is counted."""
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
"""Large odd numbers. A product with one, modulo 2⁶⁴, spreads every bit of a code into its upper half."""


@dataclass(frozen=True)
class CountTable:
    """A count-min sketch with two cells for each code. A cell holds a level, which is the bit length of a count."""

    cells: NDArray[np.uint8]

    @classmethod
    def of(cls, size: int, kinds: Iterable[tuple[Codes, int]]) -> "CountTable":
        """From kinds of codes, each with the least count that is worth a place."""
        table = cls(np.zeros(size, np.uint8))
        for codes, least in kinds:
            distinct, counts = np.unique(codes, return_counts=True)
            levels = np.log2(counts[counts >= least]).astype(np.uint8) + 1
            for places in table._places(distinct[counts >= least]):
                np.maximum.at(table.cells, places, levels)
        return table

    def levels(self, codes: Codes) -> NDArray[np.uint8]:
        """0 for a code that was not counted, 1 for once, 2 for two or three times, and so on."""
        return np.minimum(*map(self.cells.take, self._places(codes)))

    def _places(self, codes: Codes) -> list[Ints]:
        return [((codes * mixer >> 32) * len(self.cells) >> 32).astype(np.intp) for mixer in _MIXERS]


@dataclass(frozen=True)
class Counts:
    ordinary: CountTable
    """Words, pairs of adjacent words, runs of sounds and echoes in ordinary sentences."""
    puns: CountTable
    """Echoes in the training puns."""

    def for_counted_puns(self) -> "Counts":
        """The counts as a training pun must see them, in which an echo is known only if another pun has it too."""
        return Counts(self.ordinary, CountTable(self.puns.cells * (self.puns.cells > 1)))

    def save(self, path: Path) -> None:
        np.savez_compressed(path, ordinary=self.ordinary.cells, puns=self.puns.cells)

    @classmethod
    def load(cls, path: Path) -> "Counts":
        with np.load(path) as arrays:
            return cls(CountTable(arrays["ordinary"]), CountTable(arrays["puns"]))


def word_codes(transcript: Transcript, words: Ints) -> Codes:
    return _code(1, transcript.words["surface"][words])


def bigram_codes(transcript: Transcript, words: Ints) -> Codes:
    """For each word with the one before it, which may be the edge of its text."""
    return _code(2, transcript.words["surface"][words - 1], transcript.words["surface"][words])


def sound_codes(transcript: Transcript, first: Ints, sizes: Ints | int) -> Codes:
    """For the sound keys of runs of up to `LONGEST_RUN` beats. A run ends at the edge of its text."""
    keys, goes_on = [], np.ones(first.shape, bool)
    for n in range(LONGEST_RUN):
        keys.append(transcript.key.take(first + n, mode="clip") * (goes_on & (n < sizes)))
        goes_on = keys[-1] > 0
    return _code(3, *keys)


def echo_codes(transcript: Transcript, words: Ints) -> Codes:
    """For pairs of words (2, N), in either order and any spelling."""
    return _code(4, *np.sort(transcript.words["lemma"][words], axis=0))


def _code(kind: int, *parts: NDArray[Any]) -> Codes:
    code = np.full(parts[0].shape, kind, np.uint64)
    for part in parts:
        code = code * _MIXERS[0] + part.astype(np.uint64)
    code ^= code >> 29
    return code
