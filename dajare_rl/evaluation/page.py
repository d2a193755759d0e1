"""The report as one HTML page that loads nothing and runs no script, and its table as text."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from dajare_rl.evaluation import plots
from dajare_rl.japanese import Span

SHOWN_SENTENCES = 500


class Column(NamedTuple):
    heading: str
    format: str
    meaning: str

    def show(self, value: float) -> str:
        return format(value, self.format)


COLUMNS = {
    "good": Column("good", ".1%", "Labelled blind as a pun, natural and faithful. No answer counts as not good."),
    "coverage": Column("coverage", ".0%", "Sentences that got an answer."),
    "pun": Column("pun", ".3f", "The detector's mean score. No answer counts as 0."),
    "quality": Column("quality", ".3f", "The learned judge's score. It is 0 for anything but a stored phrase."),
    "similarity": Column("similarity", ".3f", "The cosine of the sentence embeddings of source and answer."),
    "bertscore": Column("BERTScore", ".3f", "Token matching F1 between source and answer."),
    "content_kept": Column("content kept", ".3f", "The share of the source's content words that are still there."),
    "ppl": Column("PPL", ",.1f", "Perplexity of the answers alone, for each token."),
    "rep": Column("REP", ".2f", "Repeated words in an answer."),
    "bleu": Column("BLEU", ".1f", "Against the reference pun, on characters. A copy of the source scores high."),
    "chrf": Column("chrF", ".1f", "Against the reference pun."),
    "distinct_1": Column("Distinct-1", ".3f", "Distinct characters over all. It falls as the set grows."),
    "distinct_2": Column("Distinct-2", ".3f", "The same for pairs of characters."),
}


def columns_of(report: Mapping[str, Any]) -> dict[str, Column]:
    rows = report["systems"].values()
    return {name: column for name, column in COLUMNS.items() if any(row.get(name) is not None for row in rows)}


def cell(report: Mapping[str, Any], system: str, metric: str) -> str:
    value = report["systems"][system].get(metric)
    return "–" if value is None else COLUMNS[metric].show(value) + "†" * (metric in report["rewarded"][system])


def table(report: Mapping[str, Any]) -> str:
    """In Markdown, which also reads well in a terminal."""
    columns = columns_of(report)
    rows = [["system", *(column.heading for column in columns.values())]]
    rows += [[system, *(cell(report, system, metric) for metric in columns)] for system in report["systems"]]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def pieces(text: str, spans: Sequence[Span]) -> list[tuple[bool, str]]:
    """The text in runs, with whether each lies in a span."""
    runs = groupby(enumerate(text), lambda item: any(start <= item[0] < end for start, end in spans))
    return [(marked, "".join(character for _, character in run)) for marked, run in runs]


def render(report: Mapping[str, Any]) -> str:
    by_source = defaultdict(list)
    for sample in report["samples"]:
        by_source[sample.source].append(sample)
    pages = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return pages.get_template("page.html").render(
        report=report, columns=columns_of(report), cell=cell, pieces=pieces,
        sentences=list(by_source.items())[:SHOWN_SENTENCES],
        trade_off=plots.trade_off(report["systems"], report["intervals"]), curves=plots.curves(report["curves"]),
    )  # fmt: skip
