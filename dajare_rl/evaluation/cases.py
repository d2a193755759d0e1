"""The sentences of an evaluation, and answers to them that come from a file."""

import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dajare_rl.assets import HELD_OUT
from dajare_rl.data.pairs import load_pairs, split_pairs
from dajare_rl.errors import DajareError
from dajare_rl.evaluation.config import EvaluationConfig
from dajare_rl.io.records import Record, Source, read_records
from dajare_rl.io.sheets import as_written
from dajare_rl.io.tables import key
from dajare_rl.io.text import MAX_BYTES, read_chunks
from dajare_rl.japanese import clean, fault, normalize
from dajare_rl.rewriter import MAX_CHARACTERS

HELD_OUT_PAIRS = 250
MAX_CASES = 20_000
MAX_KIND = 40
REFERENCE_COLUMNS = ("reference", "pun")
KIND_COLUMNS = ("kind", "種類")
OUTPUT_COLUMNS = ("output", "rewrite", "text", "pun")


@dataclass(frozen=True)
class Case:
    """The texts are normalised, as every answer is, so that no metric sees a difference of character width."""

    source: str
    reference: str | None = None
    kind: str | None = None
    """The kind of text, such as chat or work."""


@dataclass(frozen=True)
class Cases:
    origin: str
    every: list[str | None]
    """The source of each record as the file has them, with None for one that was skipped."""
    chosen: list[Case]
    skipped: list[dict[str, int | str]]
    for_overlap: Sequence[Case] = ()
    """More sentences, which have the references that BLEU and chrF need, and count for nothing else."""


def load_cases(config: EvaluationConfig) -> Cases:
    """The user's sentences, or else ours.

    The source of a pun pair was written to suit its pun, so the default sentences are others, and have no references.
    """
    if path := config.input or next(iter(config.outputs), None):
        return _read_cases(path, config.column if config.input else "source", config)
    pairs = [Case(pair.source, pair.pun) for pair in split_pairs(load_pairs())[1]]
    drawn = _draw(pairs, config.limit or HELD_OUT_PAIRS, config.seed)
    if config.sentences == "pairs":
        return Cases("held-out pun pairs", [case.source for case in pairs], drawn, [])
    return replace(_read_cases(HELD_OUT, "text", config), origin="held-out sentences", for_overlap=drawn)


def _read_cases(path: Path, column: str | None, config: EvaluationConfig) -> Cases:
    """A record that no system could be given is reported and left out."""
    is_outputs = path in config.outputs and not config.input
    # In a file of outputs, `pun` is the answer.
    names = [name for name in REFERENCE_COLUMNS if not (is_outputs and name in OUTPUT_COLUMNS)]
    skipped: list[dict[str, int | str]] = []
    found: list[Case | None] = []
    for record in read_records(path, column):
        if error := record.error or _fault(record.text):
            print(f"dajare: {path}, line {record.line}: {error}", file=sys.stderr)
            skipped.append({"line": record.line, "error": error})
        reference, kind = _cell(record, names) or "", clean((_cell(record, KIND_COLUMNS) or "")[:MAX_KIND])
        case = (
            None
            if error
            else Case(_normal(record.text), None if _fault(reference) else _normal(reference), kind or None)
        )
        found.append(case)
    if not (chosen := _draw(list(filter(None, found)), config.limit or len(found), config.seed)):
        raise DajareError(f"{path} holds no Japanese sentence to evaluate on")
    if len(chosen) > MAX_CASES:
        raise DajareError(f"{path} has {len(chosen):,} sentences, over the limit of {MAX_CASES:,}; give --limit")
    return Cases(path.name, [case.source if case else None for case in found], chosen, skipped)


def _draw(cases: Sequence[Case], most: int, seed: int) -> list[Case]:
    """Distinct sentences, in their order."""
    distinct: dict[str, Case] = {}
    for case in cases:
        distinct.setdefault(case.source, case)
    drawn = set(random.Random(seed).sample(list(distinct), min(most, len(distinct))))
    return [case for source, case in distinct.items() if source in drawn]


def _cell(record: Record, names: Sequence[str]) -> str | None:
    """The record's cell under the first of `names` that it has."""
    cells = {key(name): cell for name, cell in record.others.items()}
    return next((cells[name] for name in names if name in cells), None)


def _column(file: Source, name: str) -> list[Record]:
    """The file's records, if it has this column. A JSON line that is a bare string counts as any column."""
    try:
        records = replace(file, column=name).read()
    except DajareError:
        return []
    return [] if all(record.error for record in records) else records


def _normal(cell: str) -> str:
    return normalize(as_written(cell))


def _fault(text: str) -> str | None:
    return fault(text if len(text) > MAX_CHARACTERS else clean(text), MAX_CHARACTERS)


def read_outputs(path: Path, cases: Cases) -> dict[str, str]:
    """A system's first answer by source. An empty cell or a missing row is no answer."""
    file = Source(path, content=b"".join(read_chunks(path, MAX_BYTES)))  # Standard input can be read only once.
    sources: Sequence[str | None]
    rows = _column(file, "source")
    if any(row.others for row in rows):
        outputs = [_cell(row, OUTPUT_COLUMNS) for row in rows]
        if set(outputs) == {None}:
            raise DajareError(f"{path} needs its answers in a column named {' or '.join(OUTPUT_COLUMNS)}")
        sources = [_normal(row.text) for row in rows]
        records = [replace(row, text=output or "") for row, output in zip(rows, outputs, strict=True)]
    else:
        sources, records = cases.every, _column(file, "output") or file.read()
        if len(records) != len(sources):
            raise DajareError(
                f"{path} has {len(records)} answers for {len(sources)} records. Blank lines do not count; to leave"
                " some unanswered, write a table with the columns source and output"
            )
    wanted, answers = {case.source for case in cases.chosen}, dict[str, str]()
    for source, record in zip(sources, records, strict=True):
        if record.error or len(record.text) > MAX_CHARACTERS:
            raise DajareError(f"{path}, line {record.line}: {record.error or _fault(record.text)}")
        if source and source in wanted:
            answers.setdefault(source, _normal(record.text))
    if not answers:
        raise DajareError(f"none of the sources in {path} is among the sentences of {cases.origin}")
    return answers
