"""Echoes: sounds that come twice in different words."""

import math
from dataclasses import dataclass
from functools import cached_property

from dajare_rl.phonetics.alignment import Pairs, extend, seeds
from dajare_rl.phonetics.dictionary import CONTENT_POS, Token
from dajare_rl.phonetics.kana import similarity, to_katakana
from dajare_rl.phonetics.roots import beat_kanji, beat_places
from dajare_rl.phonetics.spelling import Spelling
from dajare_rl.phonetics.words import Span, read, token_offsets


@dataclass(frozen=True, slots=True)
class Echo:
    first: Span
    second: Span
    strength: float


class _Line:
    def __init__(self, spelling: Spelling, tokens: list[Token]) -> None:
        self.spelling, self.tokens = spelling, tokens
        self.key = "".join([token.key for token in tokens])
        self.sounds = [beat for token in tokens for beat in token.beats]
        self.owners = [(n, k) for n, token in enumerate(tokens) for k in range(len(token.key))]

    @cached_property
    def offsets(self) -> list[int]:
        return token_offsets(self.spelling, self.tokens)

    def span(self, first: int, last: int) -> Span:
        (m, a), (n, b) = self.owners[first], self.owners[last]
        start = beat_places(self.tokens[m].surface, self.tokens[m].beats)[a]
        places = beat_places(self.tokens[n].surface, self.tokens[n].beats)
        end = next((place for place in places if place > places[b]), len(self.tokens[n].surface))
        return self.spelling.starts[self.offsets[m] + start], self.spelling.ends[self.offsets[n] + end - 1]

    def repeats(self, i: int, j: int) -> bool:
        (m, a), (n, b) = self.owners[i], self.owners[j]
        s, t = self.tokens[m], self.tokens[n]
        if m == n or (
            a == b
            and (s.lemma == t.lemma or (not (s.known and t.known) and to_katakana(s.surface) == to_katakana(t.surface)))
        ):
            return True
        kanji = beat_kanji(s.surface, s.lemma, s.beats)[a]
        return bool(kanji) and kanji == beat_kanji(t.surface, t.lemma, t.beats)[b]

    def echo(self, pairs: Pairs) -> Echo | None:
        fresh = [(i, j) for i, j in pairs if not self.repeats(i, j)]
        if len(fresh) < 2:
            return None
        total = 0.0
        for i, j in fresh:
            content = any(self.tokens[self.owners[p][0]].pos in CONTENT_POS for p in (i, j))
            long = self.sounds[i][-1] == self.sounds[j][-1] and self.sounds[i][-1] in "ーッ"
            total += (similarity(self.sounds[i], self.sounds[j]) + 0.4 * long) * (1 if content else 0.3)
        whole = 0
        for side in (0, 1):
            start, end = fresh[0][side], fresh[-1][side]
            total -= 0.3 * (pairs[-1][side] - pairs[0][side] + 1 - len(pairs))
            whole += any(
                k == 0 and (t := self.tokens[n]).pos in CONTENT_POS and 2 <= len(t.key) <= end - p + 1
                for p, (n, k) in enumerate(self.owners[start : end + 1], start)
            )
        total += (-0.7, 0.2, 0.5)[whole]
        if total <= 1.2:
            return None
        return Echo(
            self.span(fresh[0][0], fresh[-1][0]),
            self.span(fresh[0][1], fresh[-1][1]),
            1 - math.exp(0.7 * (1.2 - total)),
        )


def _lines(text: str) -> list[_Line]:
    spelling, tokens = read(text)
    variants = [[*tokens[:n], t.read_as(other), *tokens[n + 1 :]] for n, t in enumerate(tokens) for other in t.others]
    return [_Line(spelling, variant) for variant in [tokens, *variants[:8]]]


def _overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def find_echoes(text: str) -> list[Echo]:
    """Every echo in the text, best first."""
    found = [line.echo(extend(line.key, line.sounds, i, j)) for line in _lines(text) for i, j in seeds(line.key)]
    kept: list[Echo] = []
    for echo in sorted(filter(None, found), key=lambda echo: -echo.strength):
        if not any(_overlap(echo.first, e.first) and _overlap(echo.second, e.second) for e in kept):
            kept.append(echo)
    return kept


def echo_strength(text: str, anchor: Span, echo: Span) -> float:
    """How well the sounds in and around two spans echo each other, from 0 to 1."""
    first, second = sorted((anchor, echo))
    best = 0.0
    for line in _lines(text):
        spans = [line.span(p, p) for p in range(len(line.key))]
        for i in (p for p, span in enumerate(spans) if _overlap(span, first)):
            for j in (p for p, span in enumerate(spans) if p > i and _overlap(span, second)):
                found = line.echo(extend(line.key, line.sounds, i, j)) if line.key[i] == line.key[j] else None
                if found and _overlap(found.first, first) and _overlap(found.second, second):
                    best = max(best, found.strength)
    return best
