"""The 2-D plot of a word's usages."""

import io
import warnings
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from dajare_rl.errors import DajareError
from dajare_rl.senses.induction import Senses
from dajare_rl.senses.usages import Usage

FORMATS = (".png", ".svg", ".pdf")
MARKERS = "os^DvP*X<>"
MOST_CAPTIONS = 60
MOST_IN_LEGEND = 12


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise DajareError(f"the plot's name must end in {', '.join(FORMATS)}, and {path} does not")
    if path.exists():
        raise DajareError(f"{path} already exists; choose another name for the plot")


def save_plot(senses: Senses, path: str | Path) -> None:
    """Write a new picture. Colour is the cluster, shape is the label, and typical usages have captions."""
    path = Path(path)
    check_plot_path(path)
    picture = io.BytesIO()
    # A `$` in the user's text is no formula, and SVG letters are outlines, which need no font to be read.
    style = matplotlib.rc_context({"text.parse_math": False, "text.usetex": False, "svg.fonttype": "path"})
    with style, warnings.catch_warnings():
        # It brings a Japanese font. Importing it sets the font for the whole process, which the context undoes.
        import matplotlib_fontja

        matplotlib_fontja.japanize()
        warnings.filterwarnings("ignore", message="Glyph .* missing")  # emoji
        _draw(senses).savefig(picture, format=path.suffix[1:].lower())
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(picture.getvalue())


def _draw(senses: Senses) -> Figure:
    figure = Figure(figsize=(12, 8), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.set(title=f"「{senses.word}」: {len(senses.usages):,} usages", xticks=[], yticks=[])
    axes.set(xlabel="first principal component", ylabel="second principal component")
    axes.margins(0.12)
    named = list(dict.fromkeys(filter(None, senses.labels)))[: len(MARKERS)]
    shapes: dict[str | None, str] = dict(zip(named, MARKERS, strict=False))
    markers = [shapes.get(label, "x" if named else "o") for label in senses.labels]
    size = 45 if len(markers) <= 500 else 8
    for marker in dict.fromkeys(markers):
        rows = [row for row, own in enumerate(markers) if own == marker]
        x, y = zip(*(senses.points[row] for row in rows), strict=True)
        axes.scatter(x, y, s=size, marker=marker, c=[_colour(senses.clusters[row]) for row in rows], alpha=0.8)

    legend = [
        (_colour(n), "o", f"{n} ({senses.clusters.count(n):,}) {_caption(senses.typical(n)[0], 8)}")
        for n in range(min(senses.count, MOST_IN_LEGEND))
    ] + [("0.3", shapes[label], _printable(label[:20])) for label in named]
    figure.legend(
        [Line2D([], [], color=colour, marker=marker, linestyle="") for colour, marker, _ in legend],
        [text for _, _, text in legend],
        loc="outside lower center", ncols=min(3, senses.count), frameon=False,
    )  # fmt: skip
    figure.draw_without_rendering()  # captions are placed by where the points fall on the page
    figure.set_layout_engine("none")
    _add_captions(axes, senses)
    return figure


def _add_captions(axes: Axes, senses: Senses) -> None:
    """The most typical usages first, each where it covers no other caption."""
    taken: list[Bbox] = []
    frame = axes.get_window_extent()
    for row in sorted(range(len(senses.usages)), key=lambda row: -senses.typicality[row])[: 5 * MOST_CAPTIONS]:
        note = axes.annotate(
            _caption(senses.usages[row], 6), senses.points[row], xytext=(0, 6), textcoords="offset points",
            ha="center", fontsize=9, bbox={"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 0.5},
        )  # fmt: skip
        box = note.get_window_extent().padded(3)
        if box.count_overlaps(taken) or box.x0 < frame.x0 or box.x1 > frame.x1 or len(taken) == MOST_CAPTIONS:
            note.remove()
        else:
            taken.append(box)


def _colour(cluster: int) -> str:
    return f"C{cluster}"


def _caption(usage: Usage, reach: int) -> str:
    before, after = usage.sides()
    return _printable(f"{before[-reach:]}【{usage.surface}】{after[:reach]}")


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
