"""One system's answer to one sentence, and the figures that sum up a system's samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dajare_rl.data.labels import BITS
from dajare_rl.evaluation import metrics
from dajare_rl.evaluation.blind import Mark, row_id
from dajare_rl.evaluation.metrics import Estimate
from dajare_rl.evaluation.shares import Share
from dajare_rl.japanese import Span

NO_ANSWER: dict[str, float | None] = {"pun": 0.0, "quality": 0.0}
"""The scores of no answer. It is left out of every other mean."""
MIN_RATED = 0.8
"""The share of a system's answers that the judge must have rated, for their mean to speak for the system."""


@dataclass
class Sample:
    """A line of samples.jsonl."""

    system: str
    source: str
    reference: str | None
    output: str | None
    spans: Sequence[Span]
    """Where the detector hears a pun in `output`."""
    scores: dict[str, float | None]
    kind: str | None = None
    grade: int | None = None
    label: Sequence[bool] | None = None
    """The three bits, from a sheet that has no grades."""
    grader: str | None = None

    @property
    def id(self) -> str | None:
        return row_id(self.source, self.output) if self.output else None

    @property
    def mark(self) -> Mark:
        return Mark(self.grade, tuple(self.label) if self.label else None, self.grader)

    def take(self, mark: Mark) -> None:
        """A grade replaces an earlier grade, and bits replace bits, so neither kind of sheet undoes the other."""
        if mark.grade is not None:
            self.grade, self.grader = mark.grade, mark.grader
        self.label = mark.bits or self.label


VERDICTS: dict[str, Callable[[Mark], bool | None]] = {
    "usable": lambda mark: mark.usable,
    "good": lambda mark: mark.good,
    **{f"label_{bit}": (lambda mark, n=n: mark.bits[n] if mark.bits else None) for n, bit in enumerate(BITS)},
}


def share(samples: Sequence[Sample], verdict: str) -> Share:
    return Share([bool(own.output) for own in samples], [VERDICTS[verdict](own.mark) for own in samples])


def automatic_figures(samples: Sequence[Sample], names: Sequence[str], seed: int) -> dict[str, Estimate]:
    """Coverage, Distinct-N, perplexity, and the mean of each other score in `names`."""

    def column(name: str) -> list[Any]:
        return [sample.scores.get(name) for sample in samples]

    answered, texts = [bool(sample.output) for sample in samples], [sample.output or "" for sample in samples]
    statistics = {name: metrics.mean(column(name)) for name in names if name not in ("loss", "tokens")}
    statistics["ppl"] = metrics.ratio(*([value or 0 for value in column(name)] for name in ("loss", "tokens")))
    figures = {name: metrics.estimate(statistic, len(samples), seed) for name, statistic in statistics.items()}
    figures["ppl"] = figures["ppl"].exp()
    if column("quality").count(None) > (1 - MIN_RATED) * sum(answered):
        figures["quality"] = Estimate()
    coverage = Share([True] * len(samples), answered).estimate
    return {"coverage": coverage} | figures | {f"distinct_{n}": Estimate(metrics.distinct(texts, n)) for n in (1, 2)}
