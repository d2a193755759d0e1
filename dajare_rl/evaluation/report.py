"""What an evaluation leaves in its folder, and how blind labels are added to it later."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dajare_rl.errors import DajareError, first_line
from dajare_rl.evaluation import blind
from dajare_rl.evaluation.metrics import Statistic, estimate
from dajare_rl.evaluation.page import render
from dajare_rl.io.folders import staged
from dajare_rl.japanese import Span

FORMAT_VERSION = 1
REPORT, SAMPLES, PAGE, SHEET = "report.json", "samples.jsonl", "report.html", "sheet.csv"


@dataclass
class Sample:
    system: str
    source: str
    reference: str | None
    output: str | None
    spans: list[Span]
    """Where the anchor and the echo are in `output`, if either the verifier or the detector finds them."""
    scores: dict[str, float | None]
    label: blind.Bits | None = None

    @property
    def id(self) -> str | None:
        return blind.row_id(self.source, self.output) if self.output else None


@dataclass(kw_only=True)
class Report:
    """report.json has these fields, but for the samples, which have a file of their own."""

    systems: dict[str, dict[str, float | None]] = field(default_factory=dict)
    intervals: dict[str, dict[str, tuple[float, float] | None]] = field(default_factory=dict)
    descriptions: dict[str, str]
    rewarded: dict[str, list[str]]
    input: str
    sentences: int
    source_rep: float
    skipped: list[dict[str, int | str]]
    seed: int
    signatures: dict[str, str | None]
    curves: dict[str, list[dict[str, Any]]]
    samples: list[Sample] = field(default_factory=list)

    def measure(self, system: str, statistics: Mapping[str, Statistic]) -> None:
        for metric, statistic in statistics.items():
            found = estimate(statistic, self.sentences, self.seed)
            self.systems.setdefault(system, {})[metric] = found.value
            self.intervals.setdefault(system, {})[metric] = found.interval

    def add_labels(self, path: Path) -> None:
        """They join any that the report has, so a sheet can be shared out in parts."""
        given = blind.read_blind(path)
        if not any(sample.id in given for sample in self.samples):
            raise DajareError(f"no labelled row of {path} is an answer in this report; is it another report's sheet?")
        labels = {sample.id: sample.label for sample in self.samples if sample.id and sample.label} | given
        for sample in self.samples:
            sample.label = labels.get(sample.id or "")
        for system in self.systems:
            own = [sample for sample in self.samples if sample.system == system]
            self.measure(system, blind.rates([sample.id for sample in own], labels))
            self.systems[system]["labelled"] = sum(sample.label is not None for sample in own)

    def save(self, folder: Path) -> None:
        """A sheet that is there already may hold somebody's labels, and is left alone."""
        summary = {name: value for name, value in vars(self).items() if name != "samples"}
        files = {
            REPORT: json.dumps(summary | {"format_version": FORMAT_VERSION}, ensure_ascii=False, indent=1) + "\n",
            SAMPLES: "".join(json.dumps(vars(sample), ensure_ascii=False) + "\n" for sample in self.samples),
            PAGE: render(vars(self)),
        }
        with staged(folder) as stage:
            for name, text in files.items():
                (stage / name).write_text(text, encoding="utf-8")
            if not (folder / SHEET).exists():
                blind.write_blind(stage / SHEET, [(s.source, s.output) for s in self.samples if s.output])

    @classmethod
    def load(cls, folder: Path) -> "Report":
        try:
            summary = json.loads((folder / REPORT).read_bytes())
            if summary.pop("format_version") > FORMAT_VERSION:
                raise ValueError("a newer dajare-rl saved it; upgrade to open it")
            samples = [Sample(**json.loads(line)) for line in (folder / SAMPLES).read_bytes().splitlines()]
            return cls(**summary, samples=samples)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise DajareError(f"cannot open a report in {folder}: {first_line(error)}") from error
