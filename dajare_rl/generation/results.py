"""The answer to a text: its best puns in order, or the reason why it has none."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dajare_rl.generation.entries import Form, Pun
from dajare_rl.japanese import Span, reading_of


@dataclass(frozen=True)
class Candidate:
    text: str
    anchor: str
    echo: str
    score: float
    """The judge's probability that the speaker could say this as it stands: grade 2 or more by the rubric."""
    spans: tuple[Span, Span]
    """Where the anchor and the echo are in `text`."""
    form: Form


@dataclass(frozen=True)
class Result:
    source: str
    candidates: list[Candidate] = field(default_factory=list)
    """Best first."""
    reason: str | None = None
    """Why no pun was found, or why the text was declined."""
    error: str | None = None
    """Why the text could not be tried at all."""


@dataclass(frozen=True)
class Scored:
    candidate: Candidate
    pun: Pun
    rank: tuple[int, float]
    """Lower is better. An edit that the judge read later comes later, so asking for more keeps the first answers."""


def result_of(source: str, found: Sequence[Scored], n: int, min_score: float) -> Result:
    if confident := [scored for scored in found if scored.candidate.score >= min_score]:
        return Result(source, shortlist(confident, n))
    return Result(source, reason=f"no rewrite scored {min_score} or more")


def shortlist(found: Sequence[Scored], n: int) -> list[Candidate]:
    """The best `n`. The user's own entries always get a place, and an echo comes twice only if others are too few."""
    ranked = sorted(found, key=lambda scored: scored.rank)
    # Echoes are told apart by their sound, since すてき and 素敵 are one pun.
    best_of_echo = {reading_of(scored.candidate.echo): scored for scored in reversed(ranked)}

    def claim(scored: Scored) -> tuple[bool, int, bool]:
        is_repeat = best_of_echo[reading_of(scored.candidate.echo)] is not scored
        return not scored.pun.entry.is_own, scored.rank[0], is_repeat

    return [scored.candidate for scored in sorted(sorted(ranked, key=claim)[:n], key=lambda scored: scored.rank)]
