"""The folder that an evaluation leaves, and the grading of a report in it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from dajare_rl.errors import DajareError, first_line
from dajare_rl.evaluation.blind import Mark, row_id, write_blind
from dajare_rl.evaluation.page import render
from dajare_rl.evaluation.report import Report
from dajare_rl.evaluation.samples import Sample
from dajare_rl.io.folders import locked, staged
from dajare_rl.llm.config import GradeConfig

FORMAT_VERSION = 2
REPORT, PAGE, SHEET = "report.json", "report.html", "sheet.csv"
SAMPLE_FILES = {"samples": "samples.jsonl", "reference_samples": "reference_samples.jsonl"}


def save_report(report: Report, folder: Path) -> None:
    """A sheet that is there already may hold somebody's grades, and is left alone."""
    summary = {name: value for name, value in vars(report).items() if name not in SAMPLE_FILES}
    files = {
        REPORT: json.dumps(summary | {"format_version": FORMAT_VERSION}, ensure_ascii=False, indent=1) + "\n",
        PAGE: render(report, folder / SHEET),
        **{file: _lines(getattr(report, name)) for name, file in SAMPLE_FILES.items() if getattr(report, name)},
    }
    with staged(folder) as stage:
        for name, text in files.items():
            (stage / name).write_text(text, encoding="utf-8")
        if not (folder / SHEET).exists():
            write_blind(stage / SHEET, [(own.source, own.output) for own in report.samples if own.output])


def _lines(samples: Sequence[Sample]) -> str:
    return "".join(json.dumps(vars(sample), ensure_ascii=False) + "\n" for sample in samples)


def load_report(folder: Path) -> Report:
    try:
        summary = json.loads((folder / REPORT).read_bytes())
        if (version := summary.pop("format_version")) > FORMAT_VERSION:
            raise ValueError("a newer dajare-rl saved it; upgrade to open it")
        for name, file in SAMPLE_FILES.items():
            if name == "samples" or (folder / file).exists():
                summary[name] = [Sample(**json.loads(line)) for line in (folder / file).read_bytes().splitlines()]
        report = Report(**summary)
        if version == 1:
            _convert_format_1(report)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise DajareError(f"cannot open a report in {folder}: {first_line(error)}") from error
    return report


def _convert_format_1(report: Report) -> None:
    """Format 1 gave a quality of 0 to what the judge could not rate, and had intervals that left their scale."""
    for sample in report.samples:
        if sample.output and not sample.scores["quality"]:
            sample.scores["quality"] = None
    report.yardsticks = [name for name in ("copy", "reference") if name in report.systems]
    report.measure_scores()
    report.measure_grades()


@contextmanager
def updating(folder: Path) -> Iterator[Report]:
    """The folder's report, which is saved again afterwards. The lock keeps two commands from losing each other's."""
    if not (folder / REPORT).is_file():
        raise DajareError(f"there is no report in {folder}")
    with locked(folder):
        yield (report := load_report(folder))
        save_report(report, folder)


def grade_report(config: GradeConfig) -> Report:
    """Have a large model grade the answers that have no grade. If it fails its check, the report says only that."""
    from dajare_rl.llm import grader

    with updating(config.input) as report:
        waiting = list({(own.source, own.output) for own in report.samples if own.output and own.grade is None})
        if not waiting:
            raise DajareError(f"every answer in {config.input} has a grade already")
        agreement = grader.check(config)
        report.graders = [own for own in report.graders if own["model"] != agreement.model]
        report.graders.append(asdict(agreement) | {"passed": agreement.passed, "verdict": str(agreement)})
        if agreement.passed:
            given = zip(waiting, grader.grade(config.llm, waiting), strict=True)
            report.add_marks({row_id(*own): Mark(n, grader=agreement.model) for own, n in given if n is not None})
    agreement.require_passed()
    return report
