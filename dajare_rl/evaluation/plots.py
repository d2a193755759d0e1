"""The report's plots, as SVG in a data URL. Their text stays text, so the browser's fonts draw Japanese names."""

import base64
import io
import math
import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.figure import Figure

STYLE: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "dajare", "text.parse_math": False, "font.size": 9}
PANELS_IN_A_ROW = 3
LINES: dict[str, dict[str, Any]] = {"reward": {"alpha": 0.5, "linewidth": 0.8}, "validation_reward": {"marker": "o"}}


@matplotlib.rc_context(STYLE)
def trade_off(systems: Mapping[str, Mapping[str, Any]], intervals: Mapping[str, Mapping[str, Any]]) -> str | None:
    """Pun score against similarity, with their intervals."""
    measures = ("similarity", "bertscore", "content_kept")
    across = next((name for name in measures if any(row[name] is not None for row in systems.values())), None)
    if across is None:
        return None
    figure = Figure((8, 4.4), layout="constrained")
    axes, handles = figure.subplots(), {}
    for (name, row), marker in zip(systems.items(), cycle("osD^vP*")):
        if row[across] is not None:
            (handles[name],) = axes.plot(row[across], row["pun"], marker, markersize=7)
            bars: dict[str, Any] = {"color": handles[name].get_color(), "linewidth": 0.8}
            axes.hlines(row["pun"], *intervals[name][across], **bars)
            axes.vlines(row[across], *intervals[name]["pun"], **bars)
    axes.set(xlabel=across.replace("_", " "), ylabel="pun score", ylim=(0, 1))
    axes.grid(alpha=0.25)
    figure.legend(handles.values(), handles, loc="outside right upper", frameon=False)
    return _url(figure)


@matplotlib.rc_context(STYLE)
def curves(runs: Mapping[str, Sequence[Mapping[str, Any]]]) -> str | None:
    """A panel for each run, since their rewards differ."""
    if not runs:
        return None
    width, height = min(len(runs), PANELS_IN_A_ROW), math.ceil(len(runs) / PANELS_IN_A_ROW)
    figure = Figure((max(3.3 * width, 5), 2.3 * height + 0.3), layout="constrained")
    for number, (name, rows) in enumerate(runs.items(), 1):
        axes = figure.add_subplot(height, width, number, title=name, xlabel="episodes", ylabel="reward")
        for key, style in LINES.items():
            axes.plot(*zip(*((row["episodes"], row[key]) for row in rows if key in row), strict=True), **style)
    figure.legend(axes.lines, ["training batches", "validation"], loc="outside lower center", ncols=2, frameon=False)
    return _url(figure)


def _url(figure: Figure) -> str:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(image, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
