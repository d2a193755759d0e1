"""How well `generate` ranks, by blind labels on all of its candidates.

    python benchmarks/ranking.py sheet FOLDER --input SENTENCES
    python benchmarks/ranking.py score FOLDER

`sheet` writes FOLDER/sheet.csv, with no sign of rank or echo. Fill its three columns by the rubric in docs/data.md,
then `score` prints good@5, the judge's AUC and its calibration.
"""

import argparse
import json
from pathlib import Path

from sklearn.metrics import roc_auc_score

from dajare_rl.evaluation.blind import read_blind, row_id, write_blind
from dajare_rl.evaluation.metrics import estimate, mean
from dajare_rl.io.folders import claim
from dajare_rl.io.records import read_sentences
from dajare_rl.japanese import normalize
from dajare_rl.rewriter import TRIES, Rewriter, shortlist


def sheet(folder: Path, sentences: Path, model: str) -> None:
    with claim(folder):
        rows = []
        for result in Rewriter.load(model).generate_many(map(normalize, read_sentences(sentences)), n=TRIES):
            five = shortlist(result.source, result.candidates, 5, 0.0).candidates
            ranked, every = ([(normalize(c.text), c.score) for c in each] for each in (five, result.candidates))
            rows.append({"source": result.source, "five": ranked, "all": every})
        (folder / "key.json").write_text(json.dumps(rows, ensure_ascii=False), encoding="utf-8")
        write_blind(folder / "sheet.csv", [(row["source"], text) for row in rows for text, _ in row["all"]])


def percent(flags: list[bool]) -> str:
    found = estimate(mean(flags), len(flags), 0)
    return f"{found.value:.1%} ({found.interval[0]:.1%} to {found.interval[1]:.1%}, n={len(flags)})"


def score(folder: Path) -> None:
    labels, rows = read_blind(folder / "sheet.csv"), json.loads((folder / "key.json").read_bytes())

    def good(row: dict, text: str) -> bool:
        return all(labels[row_id(row["source"], text)])

    print("good@5:", percent([any(good(row, text) for text, _ in row["five"]) for row in rows]))
    for name in ("five", "all"):
        flags, scores = zip(*((good(row, text), s) for row in rows for text, s in row[name]), strict=True)
        print(f"judge's AUC on {name}, {len(flags)} candidates: {roc_auc_score(flags, scores):.3f}")
    for low, high in [(0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1.01)]:
        if inside := [flag for flag, value in zip(flags, scores, strict=True) if low <= value < high]:
            print(f"score {low} to {min(high, 1)}: good {percent(inside)}")
    firsts = [(row, *row["five"][0]) for row in rows if row["five"]]
    print("first answers that score 0.8 or more:", percent([good(row, t) for row, t, s in firsts if s >= 0.8]))
    print(
        "closing remarks among them all:", percent([t.startswith(row["source"].rstrip("。")) for row, t, _ in firsts])
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["sheet", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--input", type=Path, default=Path("-"))
    parser.add_argument("--model", default="ppo")
    arguments = parser.parse_args()
    if arguments.step == "sheet":
        sheet(arguments.folder, arguments.input, arguments.model)
    else:
        score(arguments.folder)
