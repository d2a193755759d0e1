"""The sentences of an evaluation, and answers to them that come from a file."""

import random
import sys
from dataclasses import dataclass
from pathlib import Path

from dajare_rl.data.edits import normalize
from dajare_rl.data.files import read_beside
from dajare_rl.data.pairs import load_pairs, split_pairs
from dajare_rl.errors import DajareError
from dajare_rl.evaluation.config import EvaluationConfig
from dajare_rl.phonetics import is_japanese
from dajare_rl.rewriter import MAX_CHARACTERS

HELD_OUT_CASES = 250
MAX_CASES = 20_000
REFERENCE_COLUMNS = ("reference", "pun")
OUTPUT_COLUMNS = ("output", "rewrite", "text", "pun")


@dataclass(frozen=True)
class Case:
    """Both are normalised, as every answer is, so that no metric sees a difference of character width."""

    source: str
    reference: str | None = None


@dataclass(frozen=True)
class Cases:
    origin: str
    every: list[str | None]
    """The source of each record as the file has them, with None for one that was skipped."""
    chosen: list[Case]
    skipped: list[dict[str, int | str]]


def load_cases(config: EvaluationConfig) -> Cases:
    """Distinct sentences. A record that no system could be given is reported and left out."""
    path, skipped = config.input or next(iter(config.outputs), None), []
    if path is None:
        found: list[Case | None] = [Case(pair.source, pair.pun) for pair in split_pairs(load_pairs())[1]]
    else:
        found = []
        column, names = (config.column, REFERENCE_COLUMNS) if config.input else ("source", REFERENCE_COLUMNS[:1])
        for record, reference in read_beside(path, column, names):
            if error := record.error or _fault(record.text) or (reference and _fault(reference, "reference")):
                print(f"dajare: {path}, line {record.line}: {error}", file=sys.stderr)
                skipped.append({"line": record.line, "error": error})
            found.append(None if error else Case(normalize(record.text), normalize(reference) if reference else None))
    distinct: dict[str, Case] = {}
    for case in filter(None, found):
        distinct.setdefault(case.source, case)
    count = min(len(distinct), config.limit or (len(distinct) if path else HELD_OUT_CASES))
    if not count:
        raise DajareError(f"{path} holds no Japanese sentence to evaluate on")
    if count > MAX_CASES:
        raise DajareError(f"{path} has {count:,} sentences, and the limit is {MAX_CASES:,}; draw some with --limit")
    drawn = set(random.Random(config.seed).sample(list(distinct), count))
    chosen = [case for source, case in distinct.items() if source in drawn]
    origin = path.name if path else "held-out pun pairs"
    return Cases(origin, [case.source if case else None for case in found], chosen, skipped)


def _fault(text: str, what: str = "text") -> str | None:
    if len(text) > MAX_CHARACTERS:
        return f"the {what} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
    return None if is_japanese(text) else f"the {what} is not Japanese"


def read_outputs(path: Path, cases: Cases) -> dict[str, str]:
    """A system's first answer by source. An empty cell or a missing row is no answer."""
    rows = read_beside(path, None, OUTPUT_COLUMNS, preferred="source")
    for record, output in rows:
        if record.error or len(output or record.text) > MAX_CHARACTERS:
            raise DajareError(f"{path}, line {record.line}: {record.error or _fault(output or record.text)}")
    texts, outputs = [normalize(record.text) for record, _ in rows], [output for _, output in rows]
    if any(output is not None for output in outputs):
        answers = {text: normalize(output or "") for text, output in reversed(list(zip(texts, outputs, strict=True)))}
        if not any(case.source in answers for case in cases.chosen):
            raise DajareError(f"none of the sources in {path} is among the sentences of {cases.origin}")
        return answers
    if len(texts) != len(cases.every) or texts == cases.every:  # the second is a column of sources alone
        raise DajareError(
            f"{path} needs the columns source and output, or else one answer for each of the"
            f" {len(cases.every)} records of --input"
        )
    return {source: text for source, text in reversed(list(zip(cases.every, texts, strict=True))) if source}
