"""Checks that a rewrite is its source with one planned phrase worked in, and that the echo can be heard."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from dajare_rl.data.edits import Edit
from dajare_rl.generation.lexicon import Plan
from dajare_rl.generation.placement import boundaries
from dajare_rl.japanese import Span
from dajare_rl.phonetics.echoes import echo_strengths

BATCH_SIZE = 512
MAX_GLUE = 5
# All that the policy may add of its own. A closed list, so that it cannot spell anything unscreened.
GLUE_BEFORE = re.compile(r"(?:が|けど|ので|から|し|と|ら)?[、。]?")
GLUE_AFTER = re.compile(r"(?:な|の|に|と|で|だ|です)?[、。!?…]?")


@dataclass(frozen=True, slots=True)
class Pun:
    """A verified rewrite. The spans are offsets into `edit.rewrite`."""

    plan: Plan
    edit: Edit
    anchor: Span
    echo: Span
    strength: float


Attempt = tuple[str, str, Sequence[Plan]]
"""A source, a rewrite of it, and the plans that the rewrite may follow."""


def verify(attempts: Iterable[Attempt]) -> list[Pun | None]:
    """The pun that each rewrite makes by one of its plans, or None if it loses, changes or adds anything else."""
    puns: list[Pun | None] = []
    waiting = iter(attempts)
    while batch := [list(_claims(*attempt)) for attempt in islice(waiting, BATCH_SIZE)]:
        heard = iter(echo_strengths([(edit.rewrite, a, b) for own in batch for _, edit, a, b in own]))
        for claims in batch:
            found = [Pun(*claim, next(heard)) for claim in claims]
            # A stored pair is trusted where the aligner is deaf to it. A borrowed phrase has nothing else to go on.
            puns.append(next((pun for pun in found if pun.strength > 0 or pun.plan.fit), None))
    return puns


def _claims(source: str, rewrite: str, plans: Sequence[Plan]) -> Iterator[tuple[Plan, Edit, Span, Span]]:
    """Each way in which the rewrite follows a plan, with the places of the anchor and the echo."""
    for plan in plans:
        for edit in _edits(source, rewrite, plan):
            start = len(edit.before) + edit.new.index(plan.echo)
            echo = (start, start + len(plan.echo))
            anchors = [
                span
                for span in (match.span() for match in re.finditer(re.escape(plan.anchor), rewrite))
                if span[1] <= echo[0] or span[0] >= echo[1]
            ]
            if anchors and (plan.anchor in edit.before or plan.anchor in edit.after):
                yield plan, edit, min(anchors, key=lambda span: abs(span[0] - start)), echo


def _edits(source: str, rewrite: str, plan: Plan) -> Iterator[Edit]:
    """The ways to read `rewrite` as the phrase and a little glue, put in between two words of `source`."""
    added = len(rewrite) - len(source) + len(plan.replaces)
    glue = added - len(plan.phrase)
    if not 0 <= glue <= MAX_GLUE or plan.phrase not in rewrite:
        return
    for start in boundaries(source):
        edit = Edit(rewrite[:start], plan.replaces, rewrite[start : start + added], rewrite[start + added :])
        lead, phrase, trail = edit.new.partition(plan.phrase)
        if phrase and edit.source == source and GLUE_BEFORE.fullmatch(lead) and GLUE_AFTER.fullmatch(trail):
            yield edit
