"""How well `dajare rate` agrees with marks from 1 to 5, and where it puts ordinary sentences and nonsense.

    python benchmarks/rate.py MARKED [--ordinary FILE] [--model DIR]

MARKED has the columns text and mark.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from detect_sets import RESAMPLES, print_header, with_interval
from scipy.stats import spearmanr

from dajare_rl import Detector, Rater
from dajare_rl.classifier.training.rating import read_marks
from dajare_rl.io.records import read_sentences

NONSENSE = Path(__file__).parents[1] / "tests" / "classifier" / "nonsense.txt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("marked", type=Path)
    parser.add_argument("--ordinary", type=Path)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    rater, marked = Rater.load(arguments.model), read_marks(arguments.marked)
    texts, marks, start = list(marked), np.array(list(marked.values())), time.process_time()
    qualities = np.array(rater.rate(texts))
    print(f"{len(texts) / (time.process_time() - start):.0f} puns a CPU-second")
    picks = np.random.default_rng(0).integers(len(texts), size=(RESAMPLES, len(texts)))
    print_header("ranked by", "Spearman")
    for name, own in {"quality": qualities, "the detector's score": np.array(Detector.load().score(texts))}.items():
        resampled = [spearmanr(own[pick], marks[pick]).statistic for pick in picks]
        print(f"| {name} | {with_interval(spearmanr(own, marks).statistic, resampled)} |")
    print_header("texts", "count", "median quality", "share below the puns' lower quartile")
    sets = {"nonsense": NONSENSE} | ({"ordinary": arguments.ordinary} if arguments.ordinary else {})
    rated = {"puns": qualities} | {name: np.array(rater.rate(read_sentences(path))) for name, path in sets.items()}
    for name, own in rated.items():
        print(f"| {name} | {len(own):,} | {np.median(own):.2f} | {(own < np.quantile(qualities, 0.25)).mean():.3f} |")


if __name__ == "__main__":
    main()
