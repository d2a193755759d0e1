"""Every way to put a plan's phrase into its sentence. The policy chooses among them."""

import re
from collections.abc import Iterator
from itertools import product

from dajare_rl.data.edits import PUNCTUATION
from dajare_rl.generation.lexicon import Plan
from dajare_rl.japanese import words_of
from dajare_rl.models.prompt import Ids, PromptFormat

OPENERS, CLOSERS = "「『(<[ ", "」』)"
URL = r"https?://[^\s、。「」]+"
UNBREAKABLE = re.compile(rf"{URL}|[!-~]+")


def boundaries(source: str) -> list[int]:
    """Where an edit may start: between words, and never inside a URL or a run of Latin text or digits."""
    inside = {place for match in UNBREAKABLE.finditer(source) for place in range(match.start() + 1, match.end())}
    return [*(word.start for word in words_of(source) if word.start not in inside), len(source)]


def placements(format: PromptFormat, source: str, plan: Plan) -> dict[Ids, str]:
    """The rewrites, by their tokens."""
    found = {}
    for start in boundaries(source):
        if source.startswith(plan.replaces, start):
            before, after = source[:start], source[start + len(plan.replaces) :]
            for new in [plan.phrase] if plan.replaces else _joined(before, plan, after):
                found[(*format.joined(before, new, after), format.eos)] = before + new + after
    return found


def _joined(before: str, plan: Plan, after: str) -> Iterator[str]:
    """The phrase with each punctuation that could stand on its two sides."""
    opened = before.rstrip(CLOSERS)[-1:] in PUNCTUATION + OPENERS
    if after.strip(PUNCTUATION):
        leads, trails = ["", "、"], [""] if after[0] in PUNCTUATION else ["、"] if plan.pause else ["", "、"]
    else:
        leads, trails = ["", "、", "。"], ["。"] if opened and not after else [""]
    return (lead + plan.phrase + trail for lead, trail in product([""] if opened else leads, trails))
