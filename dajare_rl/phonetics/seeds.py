"""Cheap string searches for the places where an echo may start. Most ordinary sentences end here, with none."""

import re
from collections.abc import Iterator

from dajare_rl.phonetics.alignment import LIGHT, Pairs
from dajare_rl.phonetics.lines import Line, Parse, parses_of
from dajare_rl.phonetics.tokens import Reading, Token, read_as

MAX_DISTANCE = 80
"""Beats between a sound and its echo. No reader hears further, and the bound keeps time linear."""

_MAX_PARTNERS = 3
_RETURNING = re.compile(rf"(?=(..).{{0,{MAX_DISTANCE - 4}}}?\1)")


def seeded_lines(parse: Parse) -> Iterator[tuple[Line, Pairs]]:
    """Each way to hear the text in which some sound comes twice, with the pairs of beats to start from."""
    for version in parses_of(parse):
        tokens = version.tokens
        key = "".join([token.key for token in tokens])
        seeds = [(match.start(), j) for match in _RETURNING.finditer(key) for j in _later(key, match.start(), 2)]
        rhymes: dict[str, int] = {}
        start = 0
        for n, token in enumerate(tokens):
            end = start + len(token.key)
            if token.is_content and len(token.rhyme) > 1:
                seeds += _near_seeds(key, start, token.key)
                if token.key[0] in "アイウエオ" or token.beats[0][-1] == "ー":
                    seeds += _vowel_seeds(tokens, n, key, start)
                if len(token.rhyme) > 2:
                    if start - (other := rhymes.get(token.rhyme, -MAX_DISTANCE)) < MAX_DISTANCE:  # 至急, 地球
                        seeds += [(other + k, start + k) for k, beat in enumerate(token.key) if key[other + k] == beat]
                    rhymes[token.rhyme] = start
            for reading in token.others:
                if _may_echo(key, start, end, reading):
                    yield _reread(version, n, reading)
            start = end
        if seeds:
            yield Line(version, tokens), seeds


def _near_seeds(key: str, start: int, word: str) -> Pairs:
    """Where a word's first sounds come again with a beat put in, left out, changed or swapped between them."""
    found: Pairs = []
    stop = start + MAX_DISTANCE
    i = key.find(word[0], start - MAX_DISTANCE if start > MAX_DISTANCE else 0, stop) if len(word) > 1 else -1
    while i >= 0:
        if abs(i - start) > 1 and (second := key[i + 1 : i + 2]) and second != word[1]:
            third, long = key[i + 2 : i + 3], len(word) > 2
            put_in = third == word[1] and (second in LIGHT or (long and word[2] in (second, key[i + 3 : i + 4])))
            if put_in or (long and (third == word[2] or (second == word[2] and word[1] in LIGHT))):
                found.append((min(i, start), max(i, start)))
        i = key.find(word[0], i + 1, stop)
    return found


def _vowel_seeds(tokens: list[Token], n: int, key: str, start: int) -> Pairs:
    """Echoes that rest on a long vowel, which the key does not show."""
    word = tokens[n]
    around = "".join([token.reading for token in tokens[max(n - MAX_DISTANCE, 0) : n + MAX_DISTANCE]])
    if word.beats[0][-1] == "ー":  # 象 and 増加; デート and データ
        return _returns(key, start, 1) if len(word.key) < 4 and around.count(word.beats[0]) > 1 else []
    return _returns(key, start + 1, len(word.key) - 1) if "ー" + word.reading[1:] in around else []  # 腕 in どうでも


def _may_echo(key: str, start: int, end: int, other: Reading) -> bool:
    before, after = key[max(start - MAX_DISTANCE, 0) : start], key[end : end + MAX_DISTANCE]
    if not other.common:
        return other.key in before or other.key in after
    around, elsewhere = before[-1:] + other.key + after[:1], f"{before} {after}"
    return True in [around[i : i + 2] in elsewhere for i in range(len(around) - 1)]


def _reread(parse: Parse, n: int, other: Reading) -> tuple[Line, Pairs]:
    shift = max(n - MAX_DISTANCE, 0)
    tokens = parse.tokens[shift : n + MAX_DISTANCE]
    tokens[n - shift] = read_as(tokens[n - shift], other.kana)
    line = Line(parse, tokens, shift, other)
    start, end = line.starts[n - shift], line.starts[n - shift + 1]
    if not other.common:
        return line, _returns(line.key, start, end - start)
    return line, [
        seed for i in range(max(start - 1, 0), min(end, len(line.key) - 1)) for seed in _returns(line.key, i, 2)
    ]


def _returns(key: str, start: int, length: int) -> Pairs:
    """The nearest few places where one given sound comes again, before or after its own."""
    sound, found, i = key[start : start + length], [(start, j) for j in _later(key, start, length)], start
    for _ in range(_MAX_PARTNERS if sound else 0):
        i = key.rfind(sound, max(start - MAX_DISTANCE, 0), i)
        if i < 0:
            break
        found.append((i, start))
    return found


def _later(key: str, start: int, length: int) -> list[int]:
    sound, j, found = key[start : start + length], start, []
    for _ in range(_MAX_PARTNERS if sound else 0):
        j = key.find(sound, j + length, start + MAX_DISTANCE)
        if j < 0:
            break
        found.append(j)
    return found
