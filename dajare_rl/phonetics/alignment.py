"""Grow two places that sound alike into an alignment of beats. Words and meaning play no part here."""

from collections.abc import Sequence

from dajare_rl.phonetics.kana import similarity

Pairs = list[tuple[int, int]]
"""Positions of beats that answer each other, in the order of the first. A position that is skipped is a gap."""

LIGHT = "ンアイウエオ"
"""Beats that the ear passes over when only one side has them."""
_MAX_LENGTH = 16


def extend(key: str, sounds: Sequence[str], i: int, j: int) -> Pairs:
    """Grow the pair i < j both ways, over near sounds and one-beat gaps, and never let the two sides overlap."""
    ahead = _grow(key, sounds, i, j, 1, range(i, j), range(j, len(key)))
    last = ahead[-1][0] if ahead else i
    behind = _grow(key, sounds, i, j, -1, range(i), range(last + 1, j))
    return [*reversed(behind), (i, j), *ahead]


def _grow(key: str, sounds: Sequence[str], i: int, j: int, step: int, left: range, right: range) -> Pairs:
    pairs: Pairs = []
    for _ in range(_MAX_LENGTH):
        i, j = i + step, j + step
        if i not in left or j not in right:
            break
        if key[i] != key[j]:
            # Up to three beats of each side, in the direction of growth.
            a = key[i : min(i + 3, left.stop)] if step > 0 else key[max(i - 2, left.start) : i + 1][::-1]
            b = key[j : j + 3] if step > 0 else key[max(j - 2, right.start) : j + 1][::-1]
            near = similarity(sounds[i], sounds[j])
            if len(a) > 1 and a[:2] == b[1::-1]:  # two beats change places: ダジャレ, ダレジャ
                pairs += [(i, j + step), (i + step, j)]
                i, j = i + step, j + step
                continue
            if a[1:2] == b[0] and (a[0] in LIGHT or (len(a) == 3 and a[1:] == b[:2])):
                i += step
            elif b[1:2] == a[0] and (b[0] in LIGHT or (len(b) == 3 and b[1:] == a[:2])):
                j += step
            elif not (len(a) > 1 and a[1] == b[1:2] and (near or (len(a) == 3 and a[2] == b[2:]))):
                if near:
                    pairs.append((i, j))
                break
        pairs.append((i, j))
    return pairs
