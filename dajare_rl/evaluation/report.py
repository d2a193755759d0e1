"""An evaluation's samples and figures, and how blind grades are added to them later."""

import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dajare_rl.errors import DajareError
from dajare_rl.evaluation.blind import Mark, read_blind
from dajare_rl.evaluation.metrics import Estimate
from dajare_rl.evaluation.samples import VERDICTS, Sample, automatic_figures, share

MAX_KINDS = 12
"""With more, `kind` is a column of something else, and each would have too few sentences to say anything."""


@dataclass(kw_only=True)
class Report:
    """report.json has these fields, but for the two lists of samples, which have files of their own."""

    systems: dict[str, dict[str, float | None]] = field(default_factory=dict)
    intervals: dict[str, dict[str, tuple[float, float] | None]] = field(default_factory=dict)
    kinds: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    """By kind of text and then by system, the headline rate: its `value`, `interval` and count `graded`."""
    differences: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    """The headline rate of the first system less that of the second: its `value` and `interval`."""
    graders: list[dict[str, Any]] = field(default_factory=list)
    """How each model that was asked to grade did on the graded examples."""
    descriptions: dict[str, str]
    rewarded: dict[str, list[str]]
    yardsticks: list[str] = field(default_factory=list)
    """The copy and the references. They show the ends of each scale, and are never the best."""
    large_models: dict[str, str] = field(default_factory=dict)
    """The model behind each system that is a large model."""
    input: str
    sentences: int
    source_rep: float
    skipped: list[dict[str, int | str]]
    seed: int
    signatures: dict[str, str | None]
    curves: dict[str, list[dict[str, Any]]]
    samples: list[Sample] = field(default_factory=list)
    reference_samples: list[Sample] = field(default_factory=list)
    """The answers to the held-out pairs, which BLEU and chrF are measured on if the sentences are the default ones."""

    @property
    def headline(self) -> str | None:
        """The rate that systems are ranked by. Three-bit labels tell only what is good."""
        marks = {sample.mark for sample in self.samples}
        return next((rate for rate in ("usable", "good") if any(VERDICTS[rate](m) is not None for m in marks)), None)

    def by_system(self) -> dict[str, list[Sample]]:
        groups = defaultdict(list)
        for sample in self.samples:
            groups[sample.system].append(sample)
        return dict(groups)

    def record(self, system: str, figures: Mapping[str, Estimate]) -> None:
        for metric, found in figures.items():
            self.systems.setdefault(system, {})[metric] = found.value
            self.intervals.setdefault(system, {})[metric] = found.interval

    def measure_scores(self) -> None:
        names = list(dict.fromkeys(name for sample in self.samples for name in sample.scores))
        for system, samples in self.by_system().items():
            self.record(system, automatic_figures(samples, names, self.seed))

    def add_sheet(self, path: Path) -> None:
        marks = read_blind(path)
        strays = marks.keys() - {sample.id for sample in self.samples}
        if len(strays) == len(marks):
            raise DajareError(f"no graded row of {path} is an answer in this report; is it another report's sheet?")
        if strays:
            print(f"dajare: {path}: graded rows left out, as no answer has their id: {len(strays)}", file=sys.stderr)
        self.add_marks(marks)

    def add_marks(self, marks: Mapping[str, Mark]) -> None:
        """They join any that the report has, so a sheet can be shared out in parts."""
        for sample in self.samples:
            sample.take(marks.get(sample.id or "", Mark()))
        self.measure_grades()

    def measure_grades(self) -> None:
        if not (headline := self.headline):
            return
        groups = self.by_system()
        for rate in VERDICTS:
            shares = {system: share(samples, rate) for system, samples in groups.items()}
            is_known = any(own.graded for own in shares.values())
            for system, own in shares.items():
                self.record(system, {rate: own.estimate if is_known else Estimate()})
        shares = {system: share(samples, headline) for system, samples in groups.items()}
        for system, own in shares.items():
            self.systems[system]["labelled"] = own.graded
            self.differences[system] = {name: vars(own.minus(shares[name])) for name in shares if name != system}
        kinds = dict.fromkeys(sample.kind for sample in self.samples if sample.kind)
        for kind in kinds if 1 < len(kinds) <= MAX_KINDS else ():
            parts = {name: share([s for s in own if s.kind == kind], headline) for name, own in groups.items()}
            self.kinds[kind] = {name: vars(own.estimate) | {"graded": own.graded} for name, own in parts.items()}
