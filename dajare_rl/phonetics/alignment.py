"""Find the places in a line that sound alike, and grow them into alignments of beats, for all lines at once."""

from typing import NamedTuple

import numpy as np

from dajare_rl.phonetics.similarity import IS_DRAWN_OUT, IS_LIGHT, KEY, SAME_SOUND, SIMILARITY
from dajare_rl.phonetics.transcript import Bools, Ints, Transcript, runs
from dajare_rl.phonetics.word_codes import Is

MAX_DISTANCE = 80
"""Beats between a sound and its echo. No reader hears further, and the bound keeps time linear."""
_MAX_PARTNERS = 12
_MAX_SEEDS = 3
"""Later beats that are compared with each beat, and that are aligned with it. Only a chant has many more."""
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


def find_seeds(transcript: Transcript) -> tuple[Ints, Ints]:
    """Beats i < j with the same key, from which an echo may grow. They lie in one sentence, or in two that touch.

    Two beats in a row are always a seed. In a content word, one beat and some likeness around it is enough.
    """
    i, j = _equal_beats(transcript)
    sounds, key, beats = transcript.sounds, transcript.key, np.array([i, j])
    (a1, b1), (a2, b2) = key[beats + 1], key.take(beats + 2, mode="clip")
    words = transcript.owners[beats]
    content, place = transcript.has(words, Is.CONTENT), beats - transcript.starts[words]
    one_changed = ((a1 == b2) | (a2 == b1) | (a2 == b2)) & (b1 > 0)  # フトン and フタン, ソナ and ソンナ
    drawn_out = IS_DRAWN_OUT[sounds[beats]].all(0)  # 象 and 増加
    near = (SIMILARITY[*sounds[beats + 1]] > 0) | (SIMILARITY[*sounds[beats - 1]] > 0)  # 至急 and 地球
    loose = (content & (place == 0)).any(0) & (one_changed | drawn_out) | content.all(0) & (place[0] == place[1]) & near
    hidden = (SIMILARITY[*sounds[beats - 1]] >= SAME_SOUND) & (key[i - 1] != key[j - 1])  # 腕 and どうでも
    loose |= content.any(0) & hidden
    seeded = ((a1 == b1) | loose) & ((j > i + 1) | drawn_out)
    i, j, words = i[seeded], j[seeded], words[:, seeded]
    sentences = transcript.sentence_of(words)
    kept = (np.arange(len(i)) - i.searchsorted(i) < _MAX_SEEDS) & (sentences[1] - sentences[0] < 2)
    return i[kept], j[kept]


def _equal_beats(transcript: Transcript) -> tuple[Ints, Ints]:
    """Each beat with the next few of its key, in order. In a rereading one of the two is in or before the new word."""
    key, line, new = transcript.key, transcript.line_of[transcript.owners], transcript.reread_words
    wanted = line < len(transcript.texts)
    wanted[runs(transcript.starts[new] - 1, transcript.words["beats"][new] + 1)[1]] = True
    beats = key.argsort(kind="stable")[len(transcript.edges) :]  # silence sorts first
    # Lines and keys are spaced so far apart that one test of distance also tells that both are the same.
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
