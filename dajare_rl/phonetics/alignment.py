"""Find two stretches of a text that sound alike, by seed and extension over beats. Meaning plays no part here."""

import re
from collections.abc import Iterator, Sequence

from dajare_rl.phonetics.kana import similarity

Pairs = list[tuple[int, int]]
"""Positions of beats that answer each other, in order. A position that is skipped is a gap."""

MAX_DISTANCE = 80
"""Beats between a sound and its echo. No reader hears further, and the bound keeps time linear."""

_LIGHT = "ンアイウエオ"
"""Beats that the ear passes over when only one side has them."""
_MAX_LENGTH = 16
_MAX_PARTNERS = 3
_RETURNING = re.compile(rf"(?=(..).{{0,{MAX_DISTANCE - 4}}}?\1)")


def seeds(key: str) -> Pairs:
    """Starts of two-beat sounds that come again, each with its nearest few returns."""
    return [(match.start(), j) for match in _RETURNING.finditer(key) for j in _later(key, match.start(), 2)]


def loose_seeds(key: str, start: int, length: int) -> Pairs:
    """Where a word's first sounds come again with a beat put in, left out or changed between them."""
    word, found = key[start : start + length], []
    stop = start + MAX_DISTANCE
    i = key.find(word[0], max(start - MAX_DISTANCE, 0), stop)
    while i >= 0:
        second, third = key[i + 1 : i + 2], key[i + 2 : i + 3]
        if abs(i - start) > 1 and second and second != word[1]:
            put_in = third == word[1] and (second in _LIGHT or (length > 2 and word[2] in (second, key[i + 3 : i + 4])))
            if put_in or (length > 2 and (third == word[2] or (second == word[2] and word[1] in _LIGHT))):
                found.append((min(i, start), max(i, start)))
        i = key.find(word[0], i + 1, stop)
    return found


def rhyme_seeds(key: str, first: int, second: int, length: int) -> Pairs:
    """The beats that two rhyming words share."""
    close = 0 < second - first < MAX_DISTANCE
    return [(first + k, second + k) for k in range(length) if key[first + k] == key[second + k]] if close else []


def returns(key: str, start: int, length: int) -> Pairs:
    """Where one given sound comes again, before or after its own place."""
    sound, found, i = key[start : start + length], [(start, j) for j in _later(key, start, length)], start
    for _ in range(_MAX_PARTNERS):
        i = key.rfind(sound, max(start - MAX_DISTANCE, 0), i)
        if i < 0:
            break
        found.append((i, start))
    return found


def _later(key: str, start: int, length: int) -> Iterator[int]:
    sound, j = key[start : start + length], start
    for _ in range(_MAX_PARTNERS):
        j = key.find(sound, j + length, start + MAX_DISTANCE)
        if j < 0:
            return
        yield j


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
            if a[1:2] == b[0] and (a[0] in _LIGHT or (len(a) == 3 and a[1:] == b[:2])):
                i += step
            elif b[1:2] == a[0] and (b[0] in _LIGHT or (len(b) == 3 and b[1:] == a[:2])):
                j += step
            elif not (len(a) > 1 and a[1] == b[1:2] and (near or (len(a) == 3 and a[2] == b[2:]))):
                if near:
                    pairs.append((i, j))
                break
        pairs.append((i, j))
    return pairs
