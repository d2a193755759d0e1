"""What the detector's benchmarks share: labelled sets, the peer, and tables of means over seeds."""

import statistics
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from dajare_rl.io.records import read_table
from dajare_rl.training.classifier.metrics import classification_metrics

SEEDS = (0, 1, 2)
METRICS = ("precision", "recall", "specificity", "f1")
Row = Mapping[str, str]


def read_set(path: Path) -> list[dict[str, str]]:
    return read_table(path, ["text", "label"])


def is_unread(row: Row) -> bool:
    """The part of a development set that is only ever measured on, and never looked at."""
    return zlib.crc32(row["text"].encode()) % 2 == 1


def measure(rows: Sequence[Row], scores: Sequence[float]) -> list[float]:
    metrics = classification_metrics([row["label"] == "1" for row in rows], scores)
    return [metrics[name] for name in METRICS]


def dajudge_scores(texts: Sequence[str]) -> list[float]:
    """The peer's verdicts (`pip install dajudge==1.0.1`). Where it crashes, as it does on 猫, the answer is no."""
    from dajudge import dajudge

    scores = []
    for text in texts:
        try:
            scores.append(float(bool(dajudge(text))))
        except KeyError:
            scores.append(0.0)
    return scores


def print_header(*names: str) -> None:
    print("\n| " + " | ".join(names) + " |\n|" + "---|" * len(names), flush=True)


def print_row(name: str, runs: Iterable[Sequence[float]]) -> None:
    """Each column's mean over the runs, and its standard deviation if there are several."""
    cells = [
        f"{statistics.mean(column):.3f}" + (f" ± {statistics.stdev(column):.3f}" if len(column) > 1 else "")
        for column in zip(*runs, strict=True)
    ]
    print(f"| {name} | " + " | ".join(cells) + " |", flush=True)
