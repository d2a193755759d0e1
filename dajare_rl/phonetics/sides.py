"""The two stretches of an alignment, the words in them, and the signs that they are no pun."""

from functools import partial
from typing import NamedTuple

import numpy as np

from dajare_rl.phonetics.lines import Bools, Ints, Lines, each, runs
from dajare_rl.phonetics.respellings import AFTER_SWALLOWED, respells
from dajare_rl.phonetics.slots import has_role, is_misplaced
from dajare_rl.phonetics.traits import Is

_LONGEST_CHANT = 4


class Sides(NamedTuple):
    """The two stretches of each match. Every array is (2, N)."""

    first: Ints
    last: Ints
    word: Ints
    """The token that the stretch covers best, with content words preferred."""
    covered: Ints
    """How many of that word's beats are inside."""
    whole: Bools
    """Whether that word lies inside, if need be with a near sound at its edge."""
    content_beats: Ints


def find_sides(lines: Lines, first: Ints, last: Ints, near_before: Bools, near_after: Bools) -> Sides:
    """From the first and last beats (2, N), and whether a pair of near sounds comes just before and after."""
    low, high, starts = first.ravel(), last.ravel() + 1, lines.starts
    counts = lines.owners[high - 1] - lines.owners[low] + 1
    side, word = runs(lines.owners[low], counts)
    covered = np.minimum(starts[word + 1], high[side]) - np.maximum(starts[word], low[side])
    content = lines.has(word, Is.CONTENT) & (covered > 0)
    rank = covered + covered / np.maximum(lines.words["beats"][word], 1) + 0.9 * content
    top = np.flatnonzero(rank == np.maximum.reduceat(rank, counts.cumsum() - counts)[side])
    best = top[side[top].searchsorted(np.arange(len(low)))].reshape(first.shape)
    whole = (starts[word[best]] >= first - near_before) & (starts[word[best] + 1] <= last + 1 + near_after)
    content_beats = np.bincount(side, covered * content).astype(int).reshape(first.shape)
    return Sides(first, last, word[best], covered[best], whole, content_beats)


def in_place(lines: Lines, sides: Sides) -> Bools:
    """Whether both words stand where a noun can, alone or in a compound, so that nothing shows a misreading."""
    lemma, name = lines.words["lemma"][sides.word], lines.has(sides.word, Is.NAME)
    one_word = lemma[0] == lemma[1]
    broken = is_misplaced(lines, sides.word) | has_role(lines, sides.word - 1, "動詞", "感動詞")
    broken |= has_role(lines, sides.word + 1, "感動詞")
    # The lemma of a name in kanji is only its reading.
    namesake = (name & lines.has(sides.word, Is.KANJI) & ~name[::-1]).any(0)
    return np.asarray(((sides.whole | one_word) & ~broken).all(0) & ~namesake)


def respelled(lines: Lines, sides: Sides) -> Bools:
    """Whether kana that the tagger misread stand for the noun on the other side."""
    noun, other, first, last = sides.word, sides.word[::-1], sides.first[::-1], sides.last[::-1]
    found = lines.has(noun, Is.NOUN) & (sides.covered == lines.words["beats"][noun])
    found &= ~lines.has(other, Is.AUXILIARY | Is.KANJI) & (lines.words["lemma"][noun] != lines.words["lemma"][other])
    beat = np.minimum(first + lines.starts[noun] - sides.first, last)
    alone = lines.has(other, Is.KNOWN) & sides.whole[::-1] & (lines.owners[first] == lines.owners[last])
    start = lines.owners[beat]
    found &= (beat == lines.starts[start]) | AFTER_SWALLOWED[lines.sounds[beat - 1]]  # which saves most of the calls
    found[found] = each(partial(respells, lines.tokens), found, noun, start, beat - lines.starts[start], alone)
    return np.asarray(found.any(0))


def chanted(lines: Lines, sides: Sides, guessed: Bools) -> Bools:
    """Whether one sound goes round three times or more, in or around the match: あいうあいうあいう."""
    # A word in kanji shows that the chant has a sense: 庭には二羽.
    found: Bools = guessed | ~(sides.whole & lines.has(sides.word, Is.KANJI)).any(0)
    first, period = sides.first[0], sides.first[1] - sides.first[0]
    short = np.outer(np.arange(1, _LONGEST_CHANT + 1), np.ones_like(first))
    # The stretches to try: three rounds from the first side, three from a round earlier, and the match itself.
    periods, starts = np.array([period, period, *short]), np.array([first, first - period, *[first] * len(short)])
    sizes = np.array([3 * period, 3 * period, *[sides.last[1] + 1 - first] * len(short)])
    key = partial(lines.key.take, mode="clip")
    chants: Bools = found & (sizes >= 3 * periods) & (key(starts) == key(starts + 2 * periods))
    stretch, beats = runs(starts[chants], (sizes - periods)[chants])
    chants[chants] = np.bincount(stretch, key(beats) != key(beats + periods[chants][stretch])) == 0
    return np.asarray(chants.any(0))
