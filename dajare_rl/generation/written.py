"""A rewrite that no entry planned, as a pun that the judge can score."""

from collections.abc import Sequence

from dajare_rl.classifier import Detector
from dajare_rl.data.edits import Edit
from dajare_rl.data.pairs import Pair
from dajare_rl.generation.entries import Entry, Pun
from dajare_rl.japanese import words_of

MIN_CONTENT_KEPT = 0.5


def content_kept(source: str, rewrite: str) -> float:
    """The share of the source's content words that the rewrite still has, in any inflection."""
    lemmas = {word.lemma for word in words_of(rewrite)}
    kept = [word.surface in rewrite or word.lemma in lemmas for word in words_of(source) if word.is_content]
    return sum(kept) / len(kept) if kept else 1.0


def puns_heard(detector: Detector, sources: Sequence[str], rewrites: Sequence[str]) -> list[Pun | None]:
    """For each normalised rewrite, the echo that the detector hears between its edit and the rest, if there is one."""
    puns: list[Pun | None] = []
    for source, found in zip(sources, detector.detect(list(rewrites)), strict=True):
        is_rewrite = found.text not in source and content_kept(source, found.text) >= MIN_CONTENT_KEPT
        puns.append(_pun(source, found.text, found.spans) if is_rewrite and len(found.spans) == 2 else None)
    return puns


def _pun(source: str, rewrite: str, spans: Sequence[tuple[int, int]]) -> Pun | None:
    shortest = Edit.between(source, rewrite)
    start, end = len(shortest.before), len(shortest.before + shortest.new)
    for anchor, echo in (spans, spans[::-1]):
        # The shortest edit may hold only a part of the echo, as in 出ない → 出んわ.
        left, right = min(start, echo[0]), max(end, echo[1])
        if echo[0] < end and start < echo[1] and (anchor[1] <= left or anchor[0] >= right):
            old = source[left : len(source) - len(rewrite) + right]
            edit = Edit(rewrite[:left], old, rewrite[left:right], rewrite[right:])
            return Pun(Entry.of(Pair(rewrite[slice(*anchor)], rewrite[slice(*echo)], edit, fit=0)), edit, anchor, echo)
    return None
