"""Every way to put a plan's phrase into its sentence. The policy chooses among them."""

from collections.abc import Iterator
from itertools import product

from dajare_rl.data.edits import PUNCTUATION
from dajare_rl.generation.lexicon import Plan, words_of
from dajare_rl.models.prompt import Ids, PromptFormat

OPENERS = "「『(<[ "


def boundaries(source: str) -> list[int]:
    """Where an edit may start: between words, and never inside a run of Latin text such as a number or a URL."""
    starts = [word.start for word in words_of(source)]
    inside = [start for start in starts if start and _is_latin(source[start - 1]) and _is_latin(source[start])]
    return [*(start for start in starts if start not in inside), len(source)]


def _is_latin(character: str) -> bool:
    return "!" <= character <= "~"


def placements(format: PromptFormat, source: str, plan: Plan) -> dict[Ids, str]:
    """The rewrites, by their tokens."""
    found = {}
    for start in boundaries(source):
        if source.startswith(plan.replaces, start):
            before, after = source[:start], source[start + len(plan.replaces) :]
            for new in [plan.phrase] if plan.replaces else _joined(before, plan.phrase, after):
                ids = (*format.encode(before), *format.encode(new), *format.encode(after), format.eos)
                found[ids] = before + new + after
    return found


def _joined(before: str, phrase: str, after: str) -> Iterator[str]:
    """The phrase with each punctuation that could stand on its two sides."""
    opened = not before or before[-1] in PUNCTUATION + OPENERS
    if after.strip(PUNCTUATION):
        leads, trails = ["", "、"], [""] if after[0] in PUNCTUATION else ["", "、"]
    else:
        leads, trails = ["", "、", "。"], ["。"] if opened and not after else [""]
    return (lead + phrase + trail for lead, trail in product([""] if opened else leads, trails))
