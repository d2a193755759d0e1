"""What `detect --two-senses` gains and costs, and the regression's weights as fitted on the development cases.

    python benchmarks/senses_puns.py [FILE...]

A .tsv has the columns text and label (1 or 0). Any other file is ordinary text, a sentence a line.
"""

import argparse
import time
from pathlib import Path

from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from dajare_rl.classifier import Detector
from dajare_rl.classifier.two_senses import TwoSenseDetector
from dajare_rl.io.records import read_sentences, read_table
from dajare_rl.senses.repeats import find_repeats

CASES = Path(__file__).parent / "senses_data" / "puns.tsv"
Case = tuple[str, bool]


def fit(cases: list[Case], detector: TwoSenseDetector) -> None:
    """On the last repeat of each case, which is the one that it was written for."""
    known = [(repeats[-1], is_pun) for text, is_pun in cases if (repeats := list(find_repeats(text)))]
    repeats, labels = zip(*known, strict=True)
    model = LogisticRegression(C=100).fit(detector.meter.distances(repeats), labels)
    print(f"WEIGHTS = {tuple(model.coef_[0].round(1).tolist())}, BIAS = {model.intercept_[0]:.1f}\n")


def report(name: str, cases: list[Case], detectors: dict[str, Detector]) -> None:
    texts, labels = zip(*cases, strict=True)
    puns = sum(labels)
    detectors["off"].detect(texts)  # so that neither run pays for the first sight of a word
    for option, detector in detectors.items():
        start = time.process_time()
        found = detector.detect(texts)
        speed = len(texts) / (time.process_time() - start)
        hits = sum(one.is_pun and label for one, label in zip(found, labels, strict=True))
        false = sum(one.is_pun for one in found) - hits
        f1 = f"{2 * hits / (hits + false + puns):.3f}" if puns else ""
        auc = f"{roc_auc_score(labels, [one.score for one in found]):.3f}" if puns else ""
        print(f"| {name} | {option} | {hits} / {puns} | {false} / {len(texts) - puns} | {f1} | {auc} | {speed:,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*")
    arguments = parser.parse_args()
    written = read_table(CASES, ["part", "label", "text"])
    sets = {
        part: [(row["text"], row["label"] == "1") for row in written if row["part"] == part] for part in ("dev", "test")
    }
    for path in arguments.files:
        if path.suffix == ".tsv":
            sets[path.name] = [(row["text"], row["label"] == "1") for row in read_table(path, ["text", "label"])]
        else:
            sets[path.name] = [(text, False) for text in read_sentences(path)]
    detectors = {"off": Detector.load(), "on": TwoSenseDetector.load()}
    fit(sets["dev"], detectors["on"])
    print("| set | two senses | puns found | others accepted | F1 | AUC | texts a CPU-second |\n" + "|---" * 7 + "|")
    for name, cases in sets.items():
        report(name, cases, detectors)


if __name__ == "__main__":
    main()
