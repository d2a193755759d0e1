"""Find two stretches of a text that sound alike, by seed and extension over beats. Meaning plays no part here."""

from collections.abc import Iterator, Sequence

from dajare_rl.phonetics.kana import prolongs, similarity

Pairs = list[tuple[int, int]]
"""Positions of beats that answer each other, in order. A position that is skipped is a gap."""

MAX_DISTANCE = 80
"""Beats between a sound and its echo. No reader hears further, and the bound keeps time linear."""

_MAX_LENGTH = 16
_MAX_PARTNERS = 3


def seeds(key: str) -> Iterator[tuple[int, int]]:
    """Starts of two-beat sounds that come again, each with its nearest few returns."""
    for i in range(len(key) - 3):
        sound, j = key[i : i + 2], i
        for _ in range(_MAX_PARTNERS):
            j = key.find(sound, j + 2, i + MAX_DISTANCE)
            if j < 0:
                break
            yield i, j


def extend(key: str, sounds: Sequence[str], i: int, j: int) -> Pairs:
    """Grow the pair i < j both ways, over near sounds and one-beat gaps, and never let the two sides overlap."""
    ahead = _grow(key, sounds, i, j, 1, range(i, j), range(j, len(key)))
    last = ahead[-1][0] if ahead else i
    behind = _grow(key, sounds, i, j, -1, range(i), range(last + 1, j))
    return [*reversed(behind), (i, j), *ahead]


def _grow(key: str, sounds: Sequence[str], i: int, j: int, step: int, left: range, right: range) -> Pairs:
    def matches(a: int, b: int) -> bool:
        return a in left and b in right and key[a] == key[b]

    def is_light(position: int) -> bool:
        return key[position] in "ンイウ" or prolongs(sounds[position - 1], sounds[position])

    pairs: Pairs = []
    while len(pairs) < _MAX_LENGTH:
        i, j = i + step, j + step
        if i not in left or j not in right:
            break
        if key[i] == key[j]:
            pairs.append((i, j))
        elif matches(i + step, j) and (is_light(i) or matches(i + 2 * step, j + step)):
            i += step
            pairs.append((i, j))
        elif matches(i, j + step) and (is_light(j) or matches(i + step, j + 2 * step)):
            j += step
            pairs.append((i, j))
        elif matches(i + step, j + step) and (similarity(sounds[i], sounds[j]) or matches(i + 2 * step, j + 2 * step)):
            pairs.append((i, j))
        else:
            if similarity(sounds[i], sounds[j]):
                pairs.append((i, j))
            break
    return pairs
