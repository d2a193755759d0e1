"""The aligner's candidates as arrays: for each, the two short stretches of beats that the network looks at."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dajare_rl.classifier.features import FEATURES, describe
from dajare_rl.phonetics.kana import parts
from dajare_rl.phonetics.lines import Line, Parse
from dajare_rl.phonetics.matches import Match, Side, find_matches
from dajare_rl.phonetics.overlays import Overlay, find_overlays

Candidate = Match | Overlay
Arrays = dict[str, NDArray[Any]]

WINDOW = 8
"""Beats on each side. Longer echoes are cut, and are plain enough without their ends."""
_ONSETS = ("", "N", *"kgsztdnhbpmyrw", *(row + "y" for row in "kgsztdnhbpmyrw"))
_VOWELS = ("a", "i", "u", "e", "o")
_LENGTHS = ("ー", "ッ")
BEAT_IDS = 1 + len(_ONSETS) * len(_VOWELS) * (len(_LENGTHS) + 1)
ROLE_IDS = 5


def find_candidates(parse: Parse) -> list[Candidate]:
    return [*find_matches(parse), *find_overlays(parse)]


def encode_candidates(candidates: Sequence[Candidate]) -> Arrays:
    """`beats` and `roles` (N, 2 WINDOW) with 0 for padding, `path` (N, WINDOW, WINDOW, 2) and `features` (N, FEATURES).

    The channels of `path` mark the aligned beats of different words, and those of one word said twice.
    """
    beats: list[int] = []
    roles: list[int] = []
    cells = []
    for n, candidate in enumerate(candidates):
        if isinstance(candidate, Overlay):
            beats += [0] * 2 * WINDOW
            roles += [0] * 2 * WINDOW
            continue
        top, left = (_add_side(candidate.line, side, beats, roles) for side in candidate.sides)
        for channel, pairs in enumerate((candidate.fresh, candidate.repeated)):
            cells += [
                ((n * WINDOW + i - top) * WINDOW + j - left) * 2 + channel
                for i, j in pairs
                if 0 <= i - top < WINDOW and 0 <= j - left < WINDOW
            ]
    path = np.zeros((len(candidates), WINDOW, WINDOW, 2), np.float32)
    path.flat[cells] = 1
    features = np.fromiter(chain.from_iterable(map(describe, candidates)), np.float32)
    return {
        "beats": np.array(beats, np.int64).reshape(-1, 2 * WINDOW),
        "roles": np.array(roles, np.int64).reshape(-1, 2 * WINDOW),
        "path": path,
        "features": features.reshape(len(candidates), FEATURES),
    }


def _add_side(line: Line, side: Side, beats: list[int], roles: list[int]) -> int:
    """Append one stretch, with a beat of context where its words go on, and return where the window starts."""
    start = side.first - 1
    low = side.first - (not side.starts_word)
    high = min(side.last + 1 + (not side.ends_word), start + WINDOW)
    head, tail = [0] * (low - start), [0] * (start + WINDOW - high)
    owners, starts, tokens = line.owners, line.starts, line.tokens
    beats += head + list(map(_beat_id, line.sounds[low:high])) + tail
    roles += head + [1 + (starts[owners[p]] == p) + 2 * tokens[owners[p]].is_content for p in range(low, high)] + tail
    return start


@cache
def _beat_id(beat: str) -> int:
    onset, vowel = parts(beat)
    sound = _ONSETS.index(onset) * len(_VOWELS) + _VOWELS.index(vowel or "u")
    return 1 + sound * (len(_LENGTHS) + 1) + (_LENGTHS.index(beat[-1]) + 1 if beat[-1] in _LENGTHS else 0)
