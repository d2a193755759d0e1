"""The report's plots, as SVG in a data URL. Their text stays text, so the browser's fonts draw Japanese names.

Each is narrow enough to read on a phone, and the page sets them side by side where there is room.
"""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from dajare_rl.evaluation.columns import GRADED, column_of
from dajare_rl.evaluation.report import Report

STYLE: dict[Any, Any] = {
    "svg.fonttype": "none", "svg.hashsalt": "dajare", "text.parse_math": False, "font.size": 9,
    "axes.spines.top": False, "axes.spines.right": False, "axes.grid": True, "grid.alpha": 0.25,
}  # fmt: skip
ROW_INCHES = 0.24
LONGEST_NAME = 24
LINES: dict[str, dict[str, Any]] = {
    "reward": {"label": "training batches", "alpha": 0.5, "linewidth": 0.8},
    "validation_reward": {"label": "validation", "marker": "o"},
}


class TradeOff(NamedTuple):
    across: str
    """The name of the measure of meaning."""
    images: list[str]


@matplotlib.rc_context(STYLE)
def dots(report: Report, metric: str, systems: Sequence[str]) -> str | None:
    """A row for each system, so that none can hide another."""
    if not (values := {name: own for name in systems if (own := report.systems[name][metric]) is not None}):
        return None
    figure = Figure((4.4, 0.7 + ROW_INCHES * len(values)), layout="constrained")
    axes = figure.subplots()
    for row, (name, value) in enumerate(values.items()):
        color = "grey" if name in report.yardsticks else "C0"
        axes.plot(report.intervals[name][metric] or (value, value), (row, row), color=color, linewidth=1.2)
        axes.plot(value, row, "o", color=color)
    axes.set_yticks(range(len(values)), map(_short, values))
    axes.set(xlabel=column_of(metric).heading, xlim=(-0.03, 1.03), ylim=(len(values) - 0.5, -0.5))
    if metric in GRADED:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return _url(figure)


def trade_off(report: Report) -> TradeOff | None:
    """The pun score and the best measure of meaning that the report has, each alone and then against the other."""
    for across in ("similarity", "bertscore", "content_kept"):
        if systems := [name for name, row in report.systems.items() if row.get(across) is not None]:
            images = [dots(report, metric, systems) or "" for metric in ("pun", across)]
            # Every system that only adds words keeps all the content, and a scatter would put them on one line.
            images += [] if across == "content_kept" else [_scatter(report, across, systems)]
            return TradeOff(column_of(across).name, images)
    return None


@matplotlib.rc_context(STYLE)
def _scatter(report: Report, across: str, systems: Sequence[str]) -> str:
    """The names stand in a column, in the order of their points, with a line to each: points may coincide."""
    points = {name: (report.systems[name][across] or 0, report.systems[name]["pun"] or 0) for name in systems}
    figure = Figure((5.2, max(3.6, 0.7 + ROW_INCHES * len(points))), layout="constrained")
    axes = figure.subplots()
    order = sorted(points, key=lambda name: points[name][1])
    for row, (name, marker) in enumerate(zip(order, cycle("osD^vP*"))):
        (x, y), intervals, color = points[name], report.intervals[name], f"C{row}"
        axes.plot(x, y, marker, markersize=7, fillstyle="none", color=color)
        axes.plot(intervals[across] or (x, x), (y, y), (x, x), intervals["pun"] or (y, y), color=color, linewidth=0.8)
        leader = {"arrowstyle": "-", "color": color, "linestyle": ":", "linewidth": 0.7, "relpos": (0, 0.5)}
        place = 1.06, (row + 0.5) / len(order)
        axes.annotate(_short(name), (x, y), place, textcoords="axes fraction", arrowprops=leader, va="center")
    axes.set(xlabel=column_of(across).heading, ylabel=column_of("pun").heading, ylim=(-0.03, 1.03))
    return _url(figure)


@matplotlib.rc_context(STYLE)
def curve(name: str, rows: Sequence[Mapping[str, Any]]) -> str:
    """Each run has its own plot, since their rewards differ."""
    figure = Figure((3.8, 2.5), layout="constrained")
    axes = figure.add_subplot(title=_short(name), xlabel="episodes", ylabel="reward")
    for key, style in LINES.items():
        logged = [row for row in rows if key in row]
        axes.plot([row["episodes"] for row in logged], [row[key] for row in logged], **style)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return _url(figure)


def _short(name: str) -> str:
    half = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _url(figure: Figure) -> str:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(image, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
