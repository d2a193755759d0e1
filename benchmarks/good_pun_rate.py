"""The good-pun rate, by blind labels.

    python benchmarks/good_pun_rate.py sheet FOLDER --input SENTENCES
    python benchmarks/good_pun_rate.py score FOLDER

`sheet` writes FOLDER/sheet.tsv: every candidate for each sentence, and one unranked sample each from the fine-tuned
and the PPO policy, shuffled together, with no sign of system, rank or echo. Fill its three columns by the rubric in
docs/data.md, then `score` prints the figures of docs/results.md.
"""

import argparse
import csv
import json
import math
import random
from pathlib import Path
from statistics import fmean

import torch
from sklearn.metrics import roc_auc_score

from dajare_rl.data.edits import normalize
from dajare_rl.data.files import read_sentences, read_table
from dajare_rl.data.labels import BITS
from dajare_rl.models.folder import claim
from dajare_rl.rewriter import TRIES, Rewriter, shortlist

BATCH_SIZE = 64


def single_samples(model: str, sources: list[str]) -> list[str | None]:
    """One episode as PPO plays it: no choice of plans, no hold on the copying, no verification and no ranking."""
    policy, generator, texts = Rewriter.load(model).policy, torch.Generator().manual_seed(0), {}
    accepted = [source for source in sources if policy.accepts(source)]
    for start in range(0, len(accepted), BATCH_SIZE):
        batch = accepted[start : start + BATCH_SIZE]
        texts.update(zip(batch, map(policy.rewrite_of, policy.roll_out(batch, generator)), strict=True))
    return [texts.get(source) for source in sources]


def sheet(folder: Path, sentences: Path, sft: str, ppo: str) -> None:
    claim(folder)
    sources = [normalize(text) for text in read_sentences(sentences)]
    results = Rewriter.load(ppo).generate_many(sources, n=TRIES)
    outputs = []
    for result, a, b in zip(results, single_samples(sft, sources), single_samples(ppo, sources), strict=True):
        five = shortlist(result.source, result.candidates, 5, 0.0).candidates
        scored = [[(normalize(c.text), c.score) for c in candidates] for candidates in (five, result.candidates)]
        outputs.append({"source": result.source, "ranked": scored[0], "all": scored[1], "sft": a, "ppo": b})
    (folder / "key.json").write_text(json.dumps(outputs, ensure_ascii=False), encoding="utf-8")
    texts = {(row["source"], text) for row in outputs for text in [*dict(row["all"]), row["sft"], row["ppo"]] if text}
    with (folder / "sheet.tsv").open("w", encoding="utf-8", newline="") as file:
        rows = random.Random(0).sample(sorted(texts), len(texts))
        csv.writer(file, "excel-tab").writerows([("source", "rewrite", *BITS), *rows])


def percent(flags: list[bool]) -> str:
    """With a 95% interval by the normal approximation."""
    rate = fmean(flags)
    return f"{100 * rate:.1f} ± {196 * math.sqrt(rate * (1 - rate) / len(flags)):.1f} (n={len(flags)})"


def score(folder: Path) -> None:
    table = read_table(folder / "sheet.tsv", ["source", "rewrite", *BITS])
    labels = {(row["source"], row["rewrite"]): [bool(int(row[bit])) for bit in BITS] for row in table}
    outputs = json.loads((folder / "key.json").read_bytes())

    def bits(row: dict, text: str | None) -> list[bool]:
        return labels[row["source"], text] if text else [False] * len(BITS)

    firsts = [row["ranked"][0] if row["ranked"] else (None, 0.0) for row in outputs]
    answers = {"first-ranked": [text for text, _ in firsts]} | {n: [row[n] for row in outputs] for n in ("sft", "ppo")}
    for name, texts in answers.items():
        marks = list(map(bits, outputs, texts))
        parts = {bit: round(100 * fmean(column)) for bit, column in zip(BITS, zip(*marks, strict=True), strict=True)}
        print(f"{name}: good {percent(list(map(all, marks)))}", parts)
    print("good@5:", percent([any(all(bits(row, text)) for text, _ in row["ranked"]) for row in outputs]))
    for name in ("ranked", "all"):
        good, scores = zip(*((all(bits(row, text)), s) for row in outputs for text, s in row[name]), strict=True)
        print(f"judge's AUC on {name} {len(good)} candidates: {roc_auc_score(good, scores):.3f}")
    for low, high in [(0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1.01)]:
        if inside := [flag for flag, value in zip(good, scores, strict=True) if low <= value < high]:
            print(f"score {low} to {min(high, 1)}: good {percent(inside)}")
    closing = [
        bool(text) and text.startswith(row["source"].rstrip("。"))
        for row, (text, _) in zip(outputs, firsts, strict=True)
    ]
    print("first-ranked rewrites that add a closing remark:", percent(closing))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["sheet", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--input", type=Path, default=Path("-"))
    parser.add_argument("--sft", default="sft")
    parser.add_argument("--ppo", default="ppo")
    arguments = parser.parse_args()
    if arguments.step == "sheet":
        sheet(arguments.folder, arguments.input, arguments.sft, arguments.ppo)
    else:
        score(arguments.folder)
