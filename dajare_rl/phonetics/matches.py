"""Alignments that are more than a word said twice, with the measurements that tell a pun from chance."""

from typing import NamedTuple

import numpy as np

from dajare_rl.phonetics.alignment import Pairs, align
from dajare_rl.phonetics.kinship import DIFFERENT, DOUBTFUL, GUESSED, beat_kinship
from dajare_rl.phonetics.lines import Bools, Floats, Ints, Lines
from dajare_rl.phonetics.sides import Sides, chanted, find_sides, in_place, respelled
from dajare_rl.phonetics.similarity import IS_DRAWN_OUT, IS_LONG, SAME_SOUND, SIMILARITY
from dajare_rl.phonetics.traits import Is


class Matches(NamedTuple):
    """The arrays are (N,), and the pairs are numbered by match."""

    fresh: Pairs
    """The pairs that sound the same and come from different words."""
    repeated: Pairs
    """The pairs that sound the same because they are the same word or root."""
    sides: Sides
    size: Ints
    """Fresh pairs."""
    sound: Floats
    """The similarity of the fresh pairs, summed."""
    long: Ints
    """Fresh pairs in which both beats are long."""
    near: Floats
    """The similarity of the pairs that are neither fresh nor repeated, summed."""
    gaps: Ints
    """Beats that only one side has. A swap counts as one."""
    doubtful: Ints
    """Fresh pairs that may be one word or root after all. They add nothing to `sound`."""
    guessed: Bools
    """Whether the rules take the match for one word twice, on the tagger's guess at kana that are out of place."""


def find_matches(lines: Lines, i: Ints, j: Ints) -> Matches:
    """Align these seeds, and keep what has two morae left once repeated words and shared roots are taken out."""
    matches = _measure(lines, align(lines.sounds, i, j), len(i))
    fresh, repeated, sides, *columns = matches
    words = lines.words.take(sides.word)
    # One shared mora will do only for whole words that rhyme: ベップ and ゲップ.
    rhyme = sides.whole.all(0) & (words["kana"][0] > 2) & lines.has(sides.word, Is.CONTENT).any(0)
    refused = (matches.size + matches.long < 2) & ~rhyme
    own_root = (matches.doubtful == matches.size) & (words["lemma"][0] != words["lemma"][1])  # of a name: 京都の都
    refused |= np.where(matches.guessed, in_place(lines, sides), own_root)
    kept = ~(refused | respelled(lines, sides) | chanted(lines, sides, matches.guessed))
    sides = Sides._make(column[:, kept] for column in sides)
    return Matches._make([fresh.of(kept), repeated.of(kept), sides, *(np.asarray(own)[kept] for own in columns)])


def _measure(lines: Lines, pairs: Pairs, count: int) -> Matches:
    def total(values: Bools | Floats) -> Floats:
        return np.bincount(pairs.alignment, values, count).astype(np.float64)

    x, y = lines.sounds[pairs.i], lines.sounds[pairs.j]
    alike = SIMILARITY[x, y]
    near = alike < SAME_SOUND
    kinship = np.full(len(alike), -1)
    kinship[~near] = beat_kinship(lines, pairs.i[~near], pairs.j[~near])
    certain = kinship == DIFFERENT
    long = total(certain & IS_LONG[x] & IS_LONG[y] & (IS_DRAWN_OUT[x] == IS_DRAWN_OUT[y]))
    fresh = certain | (kinship == DOUBTFUL)
    # The tagger's guesses are doubted only where an alignment has nothing else.
    guessed = (total(fresh) + long < 2) & (total(kinship == GUESSED) > 1)
    fresh |= (kinship == GUESSED) & guessed[pairs.alignment]
    size = total(fresh)
    kept = (size > 0) & (size + long + total(near) >= 2)
    sides, gaps = _stretches(lines, pairs.of(kept), fresh[kept[pairs.alignment]], near[kept[pairs.alignment]])
    return Matches(
        fresh=pairs.where(fresh).of(kept),
        repeated=pairs.where(~near & ~fresh).of(kept),
        sides=sides,
        size=size[kept].astype(int),
        sound=total(alike * certain)[kept],
        long=long[kept].astype(int),
        near=total(alike * near)[kept],
        gaps=gaps,
        doubtful=total(fresh & ~certain)[kept].astype(int),
        guessed=guessed[kept],
    )


def _stretches(lines: Lines, pairs: Pairs, fresh: Bools, near: Bools) -> tuple[Sides, Ints]:
    """The sides that run from each alignment's first fresh pair to its last, and the gaps between those."""
    places = np.flatnonzero(fresh)
    alignment, i, j = pairs.where(places)
    size = np.bincount(alignment)
    begin, end = size.cumsum() - size, size.cumsum() - 1
    first, last = np.array([i[begin], np.minimum.reduceat(j, begin)]), np.array([i[end], np.maximum.reduceat(j, begin)])
    swapped = np.bincount(alignment[1:], (j[1:] < j[:-1]) & (alignment[1:] == alignment[:-1]), len(size)) > 0
    gaps = (last - first).sum(0) - 2 * (places[end] - places[begin]) + swapped

    def near_at(place: Ints, beats: Ints) -> Bools:
        place = np.minimum(place, len(near) - 1)
        beside: Bools = near[place] & (pairs.i[place] == beats[0]) & (pairs.j[place] == beats[1])
        beside &= pairs.alignment[place] == alignment[begin]
        return beside

    before, after = near_at(places[begin] - 1, first - 1), near_at(places[end] + 1, last + 1)
    return find_sides(lines, first, last, before, after), gaps
