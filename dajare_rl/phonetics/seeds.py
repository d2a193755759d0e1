"""The pairs of beats from which an echo may grow. Most ordinary sentences end here, with none."""

import numpy as np

from dajare_rl.phonetics.hearings import MAX_DISTANCE
from dajare_rl.phonetics.lines import Bools, Ints, Lines, runs
from dajare_rl.phonetics.similarity import IS_DRAWN_OUT, IS_LIGHT, IS_VOWEL, SIMILARITY
from dajare_rl.phonetics.traits import Is

_MAX_PARTNERS = 12
_MAX_SEEDS = 3
"""Later beats that are compared with each beat, and that are aligned with it. Only a chant has many more."""


def find_seeds(lines: Lines) -> tuple[Ints, Ints]:
    """Beats i < j of one line that have the same key and some more in common."""
    key = lines.key
    i, j = _equal_beats(lines)
    reread = lines.rereading_kinds[lines.line_of[lines.owners[i]]] > 0
    seeded: Bools = (key[i + 1] == key[j + 1]) & (j > i + 1)
    rest = np.flatnonzero(~seeded & ~reread)
    a, b = i[rest], j[rest]
    seeded[rest] = _word_returns(lines, np.array([a, b]), np.array([b, a])).any(0) | _sound_alike(lines, a, b)
    i, j = i[seeded], j[seeded]
    nearest = np.arange(len(i)) - i.searchsorted(i) < _MAX_SEEDS
    return i[nearest], j[nearest]


def _equal_beats(lines: Lines) -> tuple[Ints, Ints]:
    """Each beat with the next few of its key, in order. In a rereading one of the two is in or before the new word."""
    key, line = lines.key, lines.line_of[lines.owners]
    wanted = lines.rereading_kinds[line] == 0
    if lines.rereadings:
        words, common = np.array([(own.word, own.common) for own in lines.rereadings.values()]).T
        wanted[runs(lines.starts[words] - common, np.where(common, lines.words["beats"][words] + 1, 1))[1]] = True
    beats = key.argsort(kind="stable")[len(lines.edges) :]  # silence sorts first
    # On this scale other keys and other lines are too far away.
    places = beats + line[beats] * MAX_DISTANCE + (key[beats].astype(np.int64) << 40)
    found, near = [], np.arange(len(beats))
    for partner in range(1, _MAX_PARTNERS + 1):
        near = near[: near.searchsorted(len(beats) - partner)]
        near = near[places[near + partner] - places[near] < MAX_DISTANCE - 1]
        i, j = beats[near], beats[near + partner]
        found.append((i << 32 | j)[wanted[i] | wanted[j]])
        if not len(near):
            break
    pairs = np.sort(np.concatenate(found))
    return pairs >> 32, pairs & (1 << 32) - 1


def _word_returns(lines: Lines, own: Ints, other: Ints) -> Bools:
    """Whether a content word starts at or just before beat `own`, and much of it comes again at `other`."""
    sounds, word = lines.sounds, lines.owners[own]
    size, place = lines.words["beats"][word], own - lines.starts[word]
    w1, w2 = (np.where(size > n, lines.key.take(own + n, mode="clip"), -1) for n in (1, 2))
    t1, t2, t3 = (lines.key.take(other + n, mode="clip") for n in (1, 2, 3))
    put_in = (t2 == w1) & (IS_LIGHT[sounds[other + 1]] | (w2 == t1) | (w2 == t3))  # or two swapped
    changed, left_out = t2 == w2, (t1 == w2) & IS_LIGHT[sounds[own + 1]]
    near = (put_in | changed | left_out) & (t1 > 0) & (abs(own - other) > 1)
    long_vowel = IS_DRAWN_OUT[sounds[own]] & (sounds[own] == sounds[other]) & (size < 4)  # 象 and 増加
    long_vowel &= (size > 1) | lines.has(word, Is.NOUN)
    hidden_vowel = (size == 2) & IS_VOWEL[sounds[own - 1]] & IS_DRAWN_OUT[sounds[other - 1]]  # 腕 in どうでも
    returns: Bools = np.where(place == 0, near | long_vowel, hidden_vowel)
    return returns & lines.has(word, Is.CONTENT)


def _sound_alike(lines: Lines, i: Ints, j: Ints) -> Bools:
    """Whether these are the same beat of two content words that rhyme (至急, 地球) or go on alike (知った, 嫉妬)."""
    m, n, sounds = lines.owners[i], lines.owners[j], lines.sounds
    rhyme, beats, place = lines.words["rhyme"], lines.words["beats"], i - lines.starts[m]
    rhymes = (rhyme[m] == rhyme[n]) & (lines.words["morae"][m] > 2)
    size = np.minimum(beats[m], beats[n])
    step = np.where(place > 0, -1, 1)
    goes_on = (size > 1) & (size < 4) & (place < 2) & (SIMILARITY[sounds[i + step], sounds[j + step]] > 0)
    alike: Bools = (rhymes | goes_on) & (place == j - lines.starts[n])
    return alike & (lines.traits[m] & lines.traits[n] & Is.CONTENT > 0)
