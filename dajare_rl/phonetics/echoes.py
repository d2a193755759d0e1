"""Echoes: sounds that come twice in different words, with a strength given by rule."""

import math
from dataclasses import dataclass

from dajare_rl.phonetics.alignment import extend
from dajare_rl.phonetics.lines import Line, parse_text
from dajare_rl.phonetics.matches import Match, find_matches, measure
from dajare_rl.phonetics.words import Span

_CHANCE = 1.2
"""The evidence, in morae, that ordinary sentences reach all the time."""
_RARE_READING = 0.9
"""What an echo loses if it needs a reading that the tagger did not choose."""
_WHOLE_WORDS = (-0.7, 0.2, 0.5)
"""What it gains if none, one or both of its sides hold a whole content word."""


@dataclass(frozen=True, slots=True)
class Echo:
    first: Span
    second: Span
    strength: float


def find_echoes(text: str) -> list[Echo]:
    """Every echo in the text, best first, with offsets into the text as given."""
    rated = [(strength(match), match) for match in find_matches(parse_text(text))]
    echoes: list[Echo] = []
    taken: dict[int, list[Span]] = {}
    for value, match in sorted(rated, key=lambda item: -item[0]):
        first, second = match.spans()
        if value and not any(_overlap(second, other) for i in range(*first) for other in taken.get(i, ())):
            echoes.append(Echo(first, second, value))
            for i in range(*first):
                taken.setdefault(i, []).append(second)
    return echoes


def echo_strength(text: str, anchor: Span, echo: Span) -> float:
    """How well the sounds in and around two spans echo each other: from 0, as for one word said twice, to 1."""
    first, second = sorted((anchor, echo))
    parse = parse_text(text)
    matches = find_matches(parse)
    # With the places given, one shared beat is seed enough: シュッピ and ショッピング share no two.
    line = Line(parse, parse.tokens)
    spans = [line.span(beat, beat) for beat in range(len(line.key))]
    left, right = ([beat for beat, span in enumerate(spans) if _overlap(span, side)] for side in (first, second))
    seeds = [(i, j) for i in left for j in right if i < j and line.key[i] == line.key[j]]
    matches += filter(None, (measure(line, extend(line.key, line.sounds, *seed)) for seed in seeds))
    return max((strength(m) for m in matches if all(map(_overlap, m.spans(), (first, second)))), default=0.0)


def strength(match: Match) -> float:
    """Count the shared morae, favour whole content words, and squash the excess over chance into 0..1."""
    if match.doubtful > len(match.fresh) - 2 + match.long:
        return 0.0
    first, second = match.sides
    content = max(first.content_beats, second.content_beats) / max(side.last - side.first + 1 for side in match.sides)
    whole = [side.whole and side.word.is_content and len(side.word.reading) > 1 for side in match.sides]
    completing = any(
        is_whole and side.covered < len(side.word.key) for is_whole, side in zip(whole, match.sides, strict=True)
    )
    morae = match.sound + 0.4 * match.long + completing * min(match.near, 0.6) / 2 - 0.3 * match.gaps
    evidence = morae * (0.3 + 0.7 * content) + _WHOLE_WORDS[sum(whole)]
    if match.line.other and not match.line.other.common:
        evidence -= _RARE_READING
    return max(1 - math.exp(0.7 * (_CHANCE - evidence)), 0.0)


def _overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]
