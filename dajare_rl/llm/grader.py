"""The large model as a grader: its check against graded examples, and the filling of a sheet."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sklearn.metrics import cohen_kappa_score

from dajare_rl.assets import GRADED_EXAMPLES
from dajare_rl.data.edits import Edit
from dajare_rl.data.labels import grade_in
from dajare_rl.data.pairs import digit
from dajare_rl.errors import DajareError
from dajare_rl.io.records import Source, read_table
from dajare_rl.io.sheets import as_written, require_new, write_sheet
from dajare_rl.io.text import MAX_BYTES, read_chunks
from dajare_rl.llm.batches import Task, ask
from dajare_rl.llm.cache import key_of
from dajare_rl.llm.config import GradeConfig, LLMConfig
from dajare_rl.rewriter import MAX_CHARACTERS

Rewrite = tuple[str, str]
"""A source and a rewrite of it."""
USABLE = 2


@dataclass(frozen=True)
class Agreement:
    """How a model graded the examples. An example that it gave no grade counts as a disagreement."""

    model: str
    examples: int
    same_grade: float
    same_verdict: float
    """The share on which it agreed whether the rewrite is usable."""
    kappa: float
    """Cohen's kappa of that verdict: 0 is chance, and 1 is full agreement."""
    min_kappa: float

    @classmethod
    def of(cls, model: str, ours: Sequence[int], theirs: Sequence[int | None], min_kappa: float) -> "Agreement":
        pairs, usable = list(zip(ours, theirs, strict=True)), [grade >= USABLE for grade in ours]
        verdicts = [own < USABLE if given is None else given >= USABLE for own, given in pairs]
        same_grade = sum(own == given for own, given in pairs) / len(pairs)
        same_verdict = sum(own == given for own, given in zip(usable, verdicts, strict=True)) / len(pairs)
        return cls(model, len(pairs), same_grade, same_verdict, float(cohen_kappa_score(usable, verdicts)), min_kappa)

    @property
    def passed(self) -> bool:
        return self.kappa >= self.min_kappa

    def require_passed(self) -> None:
        if not self.passed:
            raise DajareError(f"{self}. It graded nothing else; try a stronger model")

    def __str__(self) -> str:
        return (
            f"{self.model} {'passed' if self.passed else 'failed'} the grader's check: on {self.examples} graded"
            f" examples it agreed on what is usable for {self.same_verdict:.0%} (kappa {self.kappa:.2f}, and"
            f" {self.min_kappa:g} is needed), and on the exact grade for {self.same_grade:.0%}"
        )


def _read_grade(value: object) -> int | None:
    return int(text) if (text := digit(str(value))) in ("0", "1", "2", "3") else None


def grade(config: LLMConfig, rewrites: Sequence[Rewrite]) -> list[int | None]:
    """The model sees the two texts alone, in the order of their hashes, so neighbours tell nothing of a system."""
    shuffled = sorted(set(rewrites), key=key_of)
    items = [{"source": source, "rewrite": rewrite} for source, rewrite in shuffled]
    grades = dict(zip(shuffled, ask(config, Task("grade", "grade", _read_grade), items), strict=True))
    return [grades[rewrite] for rewrite in rewrites]


def check(config: GradeConfig) -> Agreement:
    rows = read_table(GRADED_EXAMPLES, ["source", "rewrite", "grade"])
    given = grade(config.llm, [(row["source"], row["rewrite"]) for row in rows])
    return Agreement.of(config.llm.model or "", [int(row["grade"]) for row in rows], given, config.min_kappa)


def grade_sheet(config: GradeConfig, output: Path) -> None:
    """A copy of the sheet with its empty grades filled in. The column `grader` says which those are."""
    require_new(output)
    rows = _read_sheet(config.input)
    waiting = [(row, rewrite) for row in rows if (rewrite := _ungraded(config.input, row))]
    if not waiting:
        raise DajareError(f"no row of {config.input} needs a grade")
    agreement = check(config)
    agreement.require_passed()
    print(f"{agreement}.", file=sys.stderr)
    for (row, _), given in zip(waiting, grade(config.llm, [rewrite for _, rewrite in waiting]), strict=True):
        if given is not None:
            row |= {"grade": str(given), "grader": config.llm.model or ""}
    header = [name for name in dict.fromkeys([*(name for row in rows for name in row), "grader"]) if name != "line"]
    write_sheet(output, [header, *([row.get(name, "") for name in header] for row in rows)])


def _read_sheet(path: Path) -> list[dict[str, str]]:
    source = Source(path, content=b"".join(read_chunks(path, MAX_BYTES)))
    try:
        rows = source.rows(["source", "rewrite"])
    except DajareError as error:
        try:
            rows = source.rows(["anchor", "echo", "sentence"])
        except DajareError:
            raise error from None
    return [{name: as_written(cell) for name, cell in row.items()} | {"grade": row.get("grade", "")} for row in rows]


def _ungraded(path: Path, row: dict[str, str]) -> Rewrite | None:
    """The row's texts, unless it has a grade or three bits already, or no rewrite."""
    try:
        if grade_in(row):
            return None
        if "source" in row and "rewrite" in row:
            source, rewrite = row["source"], row["rewrite"]
        else:
            edit = Edit.parse(row["sentence"])
            source, rewrite = edit.source, edit.rewrite
        if max(len(source), len(rewrite)) > 2 * MAX_CHARACTERS:
            raise DajareError(f"a text is longer than {2 * MAX_CHARACTERS:,} characters")
    except DajareError as error:
        raise DajareError(f"{path}, line {row['line']}: {error}") from error
    return (source, rewrite) if rewrite else None
