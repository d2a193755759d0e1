"""Plot how often first answers meet a reward against how often they are usable, from a graded report.

    python scripts/plot_control.py REPORT REWARD [--output FILE]

REPORT is the folder of `dajare evaluate --reward file.py:REWARD`, once its sheet has been graded.
"""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("report", type=Path)
    parser.add_argument("reward")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs" / "control.png")
    arguments = parser.parse_args()
    report = json.loads((arguments.report / "report.json").read_bytes())
    figure = Figure(figsize=(5.5, 3), layout="constrained")
    axes = figure.add_subplot(xlabel=f"first answers that meet `{arguments.reward}`", ylabel="usable", xlim=(0, 1))
    for name, figures in report["systems"].items():
        if name != "copy" and (usable := figures["usable"]) is not None:
            met, (low, high) = figures[f"reward_{arguments.reward}"], report["intervals"][name]["usable"]
            axes.errorbar(met, usable, [[usable - low], [high - usable]], fmt="o", capsize=3, label=name)
    axes.set_ylim(bottom=0)
    axes.legend(loc="lower left", ncols=2)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    figure.savefig(arguments.output, dpi=100)


if __name__ == "__main__":
    main()
