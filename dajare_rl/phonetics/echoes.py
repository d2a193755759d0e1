"""Echoes: sounds that come twice in different words, with a strength given by rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dajare_rl.japanese import Span
from dajare_rl.phonetics.alignment import find_seeds
from dajare_rl.phonetics.matches import Matches, find_matches
from dajare_rl.phonetics.rereadings import transcribe
from dajare_rl.phonetics.transcript import Floats, Ints, Transcript
from dajare_rl.phonetics.word_codes import Is

_CHANCE = 1.2
"""The evidence, in morae, that ordinary sentences reach all the time."""
_RARE_READING = 0.9
"""What an echo loses if it needs a reading that the tagger did not choose."""
_WHOLE_WORDS = np.array([-0.7, 0.2, 0.5])
"""What it gains if none, one or both of its sides hold a whole content word."""


@dataclass(frozen=True, slots=True)
class Echo:
    first: Span
    second: Span
    strength: float


def find_echoes(text: str) -> list[Echo]:
    """Every echo in the text, best first, with offsets into the text as given."""
    return find_echoes_of([text])[0]


def find_echoes_of(texts: Sequence[str]) -> list[list[Echo]]:
    """`find_echoes` for each text. Many texts at once are far faster than one at a time."""
    transcript = transcribe(texts)
    echoes: list[list[Echo]] = [[] for _ in texts]
    taken: dict[tuple[int, int], list[Span]] = {}
    for text, echo in _echoes(transcript, *find_seeds(transcript)):
        if not any(_overlap(echo.second, other) for i in range(*echo.first) for other in taken.get((text, i), ())):
            echoes[text].append(echo)
            for i in range(*echo.first):
                taken.setdefault((text, i), []).append(echo.second)
    return echoes


def echo_strength(text: str, anchor: Span, echo: Span) -> float:
    """How well the sounds in and around two spans echo each other: from 0, as for one word said twice, to 1."""
    sides, transcript = sorted([anchor, echo]), transcribe([text])
    beats = np.arange(1, transcript.starts[transcript.edges[1]])
    spans = dict(zip(beats.tolist(), transcript.spans(beats, beats), strict=True))
    left, right = ([beat for beat, span in spans.items() if _overlap(span, side)] for side in sides)
    # With the places given, one shared beat is seed enough: シュッピ and ショッピング share no two.
    seeds = {(i, j) for i in left for j in right if i < j and transcript.key[i] == transcript.key[j]}
    seeds.update(zip(*find_seeds(transcript), strict=True))
    found = (own for _, own in _echoes(transcript, *np.array(sorted(seeds), np.intp).reshape(-1, 2).T))
    return next(
        (own.strength for own in found if _overlap(own.first, sides[0]) and _overlap(own.second, sides[1])), 0.0
    )


def strengths(transcript: Transcript, matches: Matches) -> Floats:
    """Count the shared morae, favour whole content words, and squash the excess over chance into 0..1."""
    sides, words = matches.sides, transcript.words.take(matches.sides.word)
    content = sides.content_beats.max(0) / (sides.last - sides.first + 1).max(0)
    whole = sides.whole & transcript.has(sides.word, Is.CONTENT) & (words["kana"] > 1)
    completing = (whole & (sides.covered < words["beats"])).any(0)
    morae = matches.sound + 0.4 * matches.long + completing * np.minimum(matches.near, 0.6) / 2 - 0.3 * matches.gaps
    evidence = morae * (0.3 + 0.7 * content) + _WHOLE_WORDS[whole.sum(0)]
    evidence -= _RARE_READING * (transcript.rereading_kinds(sides.word[0]) == 2)
    heard = (matches.related <= matches.size - 2 + matches.long) & (evidence > _CHANCE)
    return np.where(heard, 1 - np.exp(0.7 * (_CHANCE - evidence)), 0.0)


def _echoes(transcript: Transcript, i: Ints, j: Ints) -> Iterator[tuple[int, Echo]]:
    """What the rules hear in the alignments of these seeds, best first, each with the index of its text."""
    matches = find_matches(transcript, i, j)
    values = strengths(transcript, matches)
    rows = np.argsort(-values, kind="stable")[: np.count_nonzero(values)]
    spans = transcript.spans(matches.sides.first[:, rows].ravel(), matches.sides.last[:, rows].ravel())
    echoes = map(Echo, spans[: len(rows)], spans[len(rows) :], values[rows].tolist())
    return zip(transcript.text_of(matches.sides.word[0, rows]).tolist(), echoes, strict=True)


def _overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]
