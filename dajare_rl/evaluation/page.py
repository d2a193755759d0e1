"""The report as one HTML page that loads nothing and runs no script."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from dajare_rl.evaluation import plots
from dajare_rl.evaluation.columns import GRADED
from dajare_rl.evaluation.report import Report
from dajare_rl.evaluation.summary import Summary, labels_command
from dajare_rl.japanese import Span

SHOWN_SENTENCES = 500
GRADE_NAMES = ("fails", "filler", "usable", "clever")


def pieces(text: str, spans: Sequence[Span]) -> list[tuple[bool, str]]:
    """The text in runs, with whether each lies in a span."""
    runs = groupby(enumerate(text), lambda item: any(start <= item[0] < end for start, end in spans))
    return [(marked, "".join(character for _, character in run)) for marked, run in runs]


def render(report: Report, sheet: Path) -> str:
    summary, by_source = Summary(report), defaultdict(list)
    for sample in report.samples:
        by_source[sample.source].append(sample)
    pages = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return pages.get_template("page.html").render(
        report=report, summary=summary, command=labels_command(sheet), pieces=pieces, grade_names=GRADE_NAMES,
        columns=(GRADED if summary.headline else {}) | summary.columns,
        is_graded=all(sample.grade is not None for sample in report.samples if sample.output),
        sentences=list(by_source.items())[:SHOWN_SENTENCES],
        ranking_plot=plots.dots(report, summary.headline, summary.ranked) if summary.headline else None,
        trade_off=plots.trade_off(report), curves={name: plots.curve(name, own) for name, own in report.curves.items()},
    )  # fmt: skip
