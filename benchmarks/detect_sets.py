"""What the detector's benchmarks share: labelled sets, the peer, recall at a given false-alarm rate, and tables."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from dajare_rl.io.records import read_table

SEEDS = (0, 1, 2)
RATES = (0.01, 0.03)
RESAMPLES = 1000
DAJUDGE_THRESHOLD = 1.2
Row = Mapping[str, str]
Scorer = Callable[[Sequence[str]], Sequence[float]]


def read_set(path: Path) -> list[dict[str, str]]:
    """A table with the columns text and label, in which \\n is a line break."""
    return [row | {"text": row["text"].replace("\\n", "\n")} for row in read_table(path, ["text", "label"])]


def grouped(rows: Iterable[Row], column: str) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.get(column, "")].append(row["text"])
    return groups


def dajudge_scores(texts: Sequence[str]) -> list[float]:
    """The peer's scores (`pip install dajudge==1.0.1`). Where it crashes, as it does on 猫, the score is 0."""
    from dajudge import dajudge

    scores = []
    for text in texts:
        try:
            scores.append(dajudge(text).score)
        except KeyError:
            scores.append(0.0)
    return scores


def recalls(puns: np.ndarray, kinds: Sequence[np.ndarray]) -> list[float]:
    """At each of `RATES`, for false alarms averaged over the kinds of sentence.

    Ties at the threshold are broken at random, so a coarse score is credited with the share that it can afford.
    """
    scores = np.concatenate(kinds)
    weights = np.concatenate([np.full(len(kind), 1 / len(kind) / len(kinds)) for kind in kinds])
    order = np.argsort(-scores)
    found = []
    for rate in RATES:
        cut = scores[order[weights[order].cumsum().searchsorted(rate)]]
        affordable = (rate - weights[scores > cut].sum()) / weights[scores == cut].sum()
        found.append((puns > cut).mean() + affordable * (puns == cut).mean())
    return found


def print_recalls(scorers: Mapping[str, Scorer], puns: Sequence[str], kinds: Iterable[Sequence[str]]) -> None:
    """With 95% bootstrap intervals. Every scorer gets the same resamples, so the differences are paired."""
    sets, first = [puns, *kinds], None
    rng = np.random.default_rng(0)
    picks = [[rng.integers(len(own), size=len(own)) for own in sets] for _ in range(RESAMPLES)]
    print_header("detector", *(f"{what} at {rate:.0%}" for what in ("recall", "less the first") for rate in RATES))
    for name, scorer in scorers.items():
        scores = [np.array(scorer(texts)) for texts in sets]
        samples = [scores, *([own[chosen] for own, chosen in zip(scores, pick, strict=True)] for pick in picks)]
        runs = np.array([recalls(own[0], own[1:]) for own in samples])
        first = runs if first is None else first
        cells = [with_interval(column[0], column[1:]) for column in np.hstack([runs, runs - first]).T]
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


def with_interval(value: float, resampled: Sequence[float]) -> str:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return f"{value:.3f} ({low:.3f} to {high:.3f})"


def print_header(*names: str) -> None:
    print("\n| " + " | ".join(names) + " |\n|" + "---|" * len(names), flush=True)


def print_row(name: str, runs: Iterable[Sequence[float]]) -> None:
    """Each column's mean over the runs, and its standard deviation if there are several."""
    cells = [
        f"{statistics.mean(column):.3f}" + (f" ± {statistics.stdev(column):.3f}" if len(column) > 1 else "")
        for column in zip(*runs, strict=True)
    ]
    print(f"| {name} | " + " | ".join(cells) + " |", flush=True)
