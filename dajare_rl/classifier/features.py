"""What the aligner measured about each candidate, as numbers. Nothing here sees the sentence's length or its ending."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dajare_rl.phonetics.echoes import strengths
from dajare_rl.phonetics.lines import Lines
from dajare_rl.phonetics.matches import Matches
from dajare_rl.phonetics.overlays import Overlays
from dajare_rl.phonetics.sides import Sides
from dajare_rl.phonetics.traits import ROLES, Is

Column = NDArray[Any]

_WORD_TRAITS = 1 << np.arange(16)[:, None, None]
_PART_OF_SPEECH = (Is.NAME - 1) | Is.AUXILIARY | Is.BEFORE_NOUN
_STRENGTH, _PLAIN_ECHO = 0, 0.7
_MATCH_FEATURES = 78
GUESSED = _MATCH_FEATURES + 5
"""The feature that marks a guessed candidate. Format 1 had none of those, and only the features before this one."""
_NEIGHBOURS = GUESSED + 1
FEATURES = _NEIGHBOURS + 4 * ROLES


def describe(lines: Lines, matches: Matches, overlays: Overlays) -> NDArray[np.float32]:
    """(N, FEATURES) for the matches and then the overlays. Each kind leaves the other's part at zero."""
    count, sides = len(matches.size), matches.sides
    features = np.zeros((FEATURES, count + len(overlays.word)), np.float32)
    rank = (lines.has(sides.word, Is.CONTENT) << 17) + (sides.whole << 16) + sides.covered
    anchor_first = rank[0] >= rank[1]
    by_side = np.array(_side_features(lines, sides), np.float32)
    by_side = np.where(anchor_first, by_side, by_side[:, ::-1])
    own = [*_match_features(lines, matches, anchor_first), *by_side[:, 0], *by_side[:, 1]]
    features[:_MATCH_FEATURES, :count] = own
    features[_MATCH_FEATURES:GUESSED, count:] = [
        np.ones(len(overlays.word)),
        np.minimum(overlays.saving / 2000, 4),
        overlays.dissolves,
        lines.words["beats"][overlays.word] > 2,
        lines.has(overlays.word, Is.NAME),
    ]
    features[GUESSED] = np.concatenate([matches.guessed, overlays.guessed])

    # The roles of the words before and after each side. They would make a plain echo turn on what follows it, so that
    # アルミ缶の上にあるミカン is a pun and アルミ缶の上にあるミカンを見た is not.
    beside = np.array([lines.owners[sides.first] - 1, lines.owners[sides.last] + 1])
    beside = np.where(anchor_first, beside, beside[:, ::-1]).reshape(4, count)
    beside = np.concatenate([beside, overlays.word + np.array([[-1], [-1], [1], [1]])], 1)
    roles = lines.words["role"][beside] + _NEIGHBOURS + ROLES * np.arange(4)[:, None]
    features[roles, np.arange(features.shape[1])] = (features[_STRENGTH] < _PLAIN_ECHO) | (features[GUESSED] > 0)
    return features.T


def _match_features(lines: Lines, matches: Matches, anchor_first: Column) -> list[Column]:
    sides, size, fresh = matches.sides, matches.size, matches.fresh
    s, t = lines.words.take(sides.word)
    key, distance = lines.key[fresh.i], sides.first[1] - sides.last[0]
    rereading = lines.rereading_kinds[lines.line_of[sides.word[0]]]
    ordered = np.sort(fresh.alignment << 16 | key)

    def count(marked: Column) -> Column:
        return np.bincount(fresh.alignment[marked], minlength=len(size))

    return [
        # How much sound is shared, and how exactly.
        strengths(lines, matches),
        np.minimum(size, 6) / 2,
        size > 2,
        size > 3,
        size - matches.doubtful - matches.sound,
        matches.long,
        matches.near,
        matches.gaps,
        matches.doubtful / 2,
        matches.doubtful == size,
        sides.last[0] - sides.first[0] + 1 - size,
        np.minimum(np.bincount(matches.repeated.alignment, minlength=len(size)), 4) / 2,
        # Sounds that meet by chance all the time.
        count(key == ord("ン")),
        count((key == ord("イ")) | (key == ord("ウ"))),
        count(np.diff(ordered, prepend=-1) == 0),
        # Where the two sides stand, and how they are read.
        np.log(distance),
        distance == 1,
        anchor_first,
        rereading == 1,
        rereading == 2,
        # Signs that the two words are one.
        (s["traits"] ^ t["traits"]) & _PART_OF_SPEECH == 0,
        s["lemma"] == t["lemma"],
        s["spelling"] == t["spelling"],
        s["last_character"] == t["last_character"],
    ]


def _side_features(lines: Lines, sides: Sides) -> list[Column]:
    start, end = lines.owners[sides.first], lines.owners[sides.last] + 1
    ends_word = lines.starts[end] == sides.last + 1

    def holds(marked: Column) -> Column:
        before = np.concatenate([[0], marked.cumsum()])
        return np.asarray(before[end] > before[start])

    return [
        sides.whole,
        lines.starts[start] == sides.first,
        ends_word,
        np.minimum(sides.covered, 6) / 2,
        sides.covered / lines.words["beats"][sides.word],
        lines.starts[sides.word] == sides.first,
        np.minimum(end - start, 4) / 2,
        sides.content_beats / (sides.last - sides.first + 1),
        ends_word & lines.has(end, Is.CASE_MARKER),
        holds(lines.traits & Is.KANJI > 0),
        holds(lines.words["beats"] == 0),
        *(lines.traits[sides.word] & _WORD_TRAITS > 0),
    ]
