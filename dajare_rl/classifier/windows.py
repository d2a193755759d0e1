"""The aligner's candidates as arrays: for each, the two short stretches of beats that the network looks at."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dajare_rl.classifier.features import describe
from dajare_rl.phonetics.kana import SOUNDS
from dajare_rl.phonetics.lines import Ints, Lines
from dajare_rl.phonetics.matches import find_matches
from dajare_rl.phonetics.overlays import find_overlays
from dajare_rl.phonetics.seeds import find_seeds
from dajare_rl.phonetics.traits import Is

Arrays = dict[str, NDArray[Any]]

WINDOW = 8
"""Beats on each side. Longer echoes are cut, and are plain enough without their ends."""
BEAT_IDS = len(SOUNDS)
ROLE_IDS = 5


def encode_candidates(lines: Lines) -> tuple[Arrays, Ints, Ints]:
    """The network's input for every match and overlay, and the first and the last beat (2, N) of their two sides.

    The input is `beats` and `roles` (N, 2 WINDOW) with 0 for padding, `path` (N, WINDOW, WINDOW, 2) and `features`
    (N, FEATURES). The channels of `path` mark the aligned beats of different words, and those of one word said twice.
    An overlay has only features.
    """
    matches, overlays = find_matches(lines, *find_seeds(lines)), find_overlays(lines)
    first, last, owners, starts = matches.sides.first, matches.sides.last, lines.owners, lines.starts
    count, rows = len(matches.size), len(matches.size) + len(overlays.word)

    # A window starts a beat early, and shows a beat of context on either side where the words go on.
    places = (first.T - 1)[..., None] + np.arange(WINDOW)
    low = np.maximum(first - 1, starts[owners[first]]).T[..., None]
    high = np.minimum(last + 2, starts[owners[last] + 1]).T[..., None]
    shown = np.zeros((rows, 2 * WINDOW), np.intp)  # beat 0 is silent
    shown[:count] = (places * ((places >= low) & (places < high))).reshape(count, 2 * WINDOW)
    words = owners[shown]
    roles = (shown > 0) * (1 + (starts[words] == shown) + 2 * lines.has(words, Is.CONTENT))

    path = np.zeros((rows, WINDOW, WINDOW, 2), np.float32)
    for channel, (match, i, j) in enumerate((matches.fresh, matches.repeated)):
        i, j = i - first[0, match] + 1, j - first[1, match] + 1
        inside = (np.minimum(i, j) >= 0) & (np.maximum(i, j) < WINDOW)
        path[match[inside], i[inside], j[inside], channel] = 1

    features = describe(lines, matches, overlays)
    arrays: Arrays = {"beats": lines.sounds[shown], "roles": roles, "path": path, "features": features}
    word = np.array([overlays.word] * 2)
    return arrays, np.concatenate([first, starts[word]], 1), np.concatenate([last, starts[word + 1] - 1], 1)
