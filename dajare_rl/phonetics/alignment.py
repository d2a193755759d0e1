"""Grow places that sound alike into alignments of beats, all at once. Words and meaning play no part here."""

from typing import NamedTuple

import numpy as np

from dajare_rl.phonetics.lines import Bools, Ints
from dajare_rl.phonetics.similarity import IS_LIGHT, KEY, SIMILARITY

_MAX_LENGTH = 16
_AHEAD = np.arange(3)[:, None]


class Pairs(NamedTuple):
    """Beats i < j that answer each other, in the order of the alignment and then of i. A skipped beat is a gap."""

    alignment: Ints
    i: Ints
    j: Ints

    def where(self, kept: Bools | Ints) -> "Pairs":
        return Pairs(self.alignment[kept], self.i[kept], self.j[kept])

    def of(self, alignments: Bools) -> "Pairs":
        """The pairs of some of the alignments, which are numbered anew."""
        alignment, i, j = self.where(alignments[self.alignment])
        return Pairs(alignments.cumsum()[alignment] - 1, i, j)


def align(sounds: Ints, i: Ints, j: Ints) -> Pairs:
    """Grow each seed both ways, over near sounds and one-beat gaps, and never let the two sides overlap.

    `sounds` has a 0 around each line, and the seeds are sorted. An alignment is numbered as its seed is, and is left
    out if an earlier one passes through that seed.
    """
    silences = np.flatnonzero(sounds == 0)
    line, seeds = silences.searchsorted(i), Pairs(np.arange(len(i)), i, j)
    ahead = _grow(sounds, seeds, 1, j, silences[line])
    last = i.copy()
    for pairs in ahead:
        last[pairs.alignment] = pairs.i
    behind = _grow(sounds, seeds, -1, silences[line - 1], last)
    pairs = Pairs(*map(np.concatenate, zip(*reversed(behind), seeds, *ahead, strict=True)))

    codes, seed_codes = pairs.i << 32 | pairs.j, i << 32 | j
    met = np.minimum(seed_codes.searchsorted(codes), len(i) - 1)
    covered = np.zeros(len(i), bool)
    covered[met[(seed_codes[met] == codes) & (met > pairs.alignment)]] = True
    pairs = pairs.where(~covered[pairs.alignment])
    return pairs.where(pairs.alignment.argsort(kind="stable"))


def _grow(sounds: Ints, seeds: Pairs, step: int, left_end: Ints, right_end: Ints) -> list[Pairs]:
    """The pairs of each step in one direction. Each side stops short of its end."""
    found, (alive, i, j) = [], seeds
    for _ in range(_MAX_LENGTH):
        if not len(alive):
            break
        i, j = i + step, j + step
        # Three beats of each side, in the direction of growth. Past its end, a side equals nothing.
        x, y = sounds.take(i + step * _AHEAD, mode="clip"), sounds.take(j + step * _AHEAD, mode="clip")
        a0, a1, a2 = np.where(step * (left_end[alive] - i) > _AHEAD, KEY[x], -1)
        b0, b1, b2 = np.where(step * (right_end[alive] - j) > _AHEAD, KEY[y], -2)
        same = a0 == b0
        left_late, right_late = (a1 == b0) & ~same, (b1 == a0) & ~same
        swap = left_late & right_late  # two beats change places: ダジャレ, ダレジャ
        left_gap = left_late & ~swap & (IS_LIGHT[x[0]] | (a2 == b1))
        right_gap = right_late & ~swap & (IS_LIGHT[y[0]] | (b2 == a1))
        near = (SIMILARITY[x[0], y[0]] > 0) & (a0 > 0) & (b0 > 0)
        goes_on = same | swap | left_gap | right_gap | ((a1 == b1) & (near | (a2 == b2)))
        i, j = i + step * left_gap, j + step * (right_gap | swap)
        found.append(Pairs(alive, i, j).where(goes_on | near))
        if swap.any():
            i = i + step * swap
            found.append(Pairs(alive, i, j - step).where(swap))
        alive, i, j = alive[goes_on], i[goes_on], j[goes_on]
    return found
