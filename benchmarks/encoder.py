"""The sentence encoder's table: each basis and ε, on entailment, on transfer by cosine, and on faithfulness.

    python benchmarks/encoder.py JSICK_TRAIN JSICK_TEST JSTS REWRITES [--architecture transformer] [--seeds N]

JSICK_TEST and JSTS have the columns sentence1, sentence2 and relatedness, and REWRITES source, rewrite and faithful.
A row is named `untrained`, `none`, or BASIS:EPSILON, with +COSINE_WEIGHT after it if wanted.
"""

import argparse
import sys
import time
from dataclasses import replace
from pathlib import Path

import torch
from detect_sets import print_header, print_row
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dajare_rl.generation.written import content_kept
from dajare_rl.io.records import read_table
from dajare_rl.meaning.encoder.config import RECIPES, EncoderConfig
from dajare_rl.meaning.encoder.entailment import read_entailments
from dajare_rl.meaning.encoder.networks import Encoder, build_encoder, pair_features
from dajare_rl.meaning.encoder.trainer import accuracy, find_substitutes, fit
from dajare_rl.models.encoders import paired_vectors
from dajare_rl.models.language_model import autocast

CPU = torch.device("cpu")
PAPER = [f"{basis}:{epsilon}" for basis in ("neighbours", "language-model", "standard") for epsilon in (0.1, 5.0)]
Scored = list[tuple[str, str, float]]


def read_scored(path: Path, *columns: str) -> Scored:
    return [(row[columns[0]], row[columns[1]], float(row[columns[2]])) for row in read_table(path, columns)]


def vectors(encoder: Encoder, rows) -> tuple[torch.Tensor, torch.Tensor]:
    if encoder.model.transformers_model:
        encoder.model.transformers_model.set_attn_implementation("eager")  # the faster one on a CPU
    with autocast(CPU):
        return paired_vectors(encoder.model, [row[0] for row in rows], [row[1] for row in rows])


def configure(config: EncoderConfig, row: str) -> EncoderConfig:
    perturbation, _, weight = row.partition("+")
    basis, _, epsilon = perturbation.replace("untrained", "none").partition(":")
    return replace(config, basis=basis, epsilon=float(epsilon or config.epsilon), cosine_weight=float(weight or 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "test", "jsts", "rewrites"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--architecture", choices=RECIPES, default="bilstm")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--rows", nargs="+", default=["untrained", "none", *PAPER, "none+0.5"])
    arguments = parser.parse_args()
    train, test = read_entailments(arguments.train), read_entailments(arguments.test)
    jsts, jsick = (read_scored(p, "sentence1", "sentence2", "relatedness") for p in (arguments.jsts, arguments.test))
    rewrites = read_scored(arguments.rewrites, "source", "rewrite", "faithful")
    kept = torch.tensor([content_kept(source, rewrite) for source, rewrite, _ in rewrites])
    print(f"Content words alone: AUC {roc_auc_score([row[2] for row in rewrites], kept):.3f} on the rewrites.")
    substitutes = {}

    def measure(row: str, seed: int) -> list[float]:
        began = time.process_time()
        base = EncoderConfig(pairs=arguments.train, output=Path(), architecture=arguments.architecture, seed=seed)
        config = configure(base, row)
        encoder = build_encoder(config, CPU)
        if config.basis not in substitutes:
            substitutes[config.basis] = find_substitutes(config, encoder, train)
        classifier = None if row == "untrained" else fit(config, encoder, train, substitutes[config.basis])
        trained = time.process_time()
        tested = vectors(encoder, jsick)
        if classifier is None:
            probe = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=300))
            known = vectors(encoder, [(pair.premise, pair.hypothesis) for pair in train])
            probe.fit(pair_features(*known).numpy(), [pair.label for pair in train])
            right = probe.score(pair_features(*tested).numpy(), [pair.label for pair in test])
        else:
            right = accuracy(classifier, *tested, test)
        sts, cosines = (torch.cosine_similarity(*vectors(encoder, rows)) for rows in (jsts, rewrites))
        figures = [
            right,
            spearmanr([row[2] for row in jsts], sts).statistic,
            spearmanr([row[2] for row in jsick], torch.cosine_similarity(*tested)).statistic,
            *(roc_auc_score([row[2] for row in rewrites], score) for score in (cosines, cosines.clamp(0, 1) * kept)),
        ]
        seconds = f"{trained - began:.0f} + {time.process_time() - trained:.0f} CPU seconds"
        print(f"{row}, seed {seed}:", *(f"{figure:.3f}" for figure in figures), seconds, file=sys.stderr)
        return [float(figure) for figure in figures]

    print_header(arguments.architecture, "entailment", "JSTS", "JSICK", "faithful", "as reward")
    for row in arguments.rows:
        print_row(row, [measure(row, seed) for seed in arguments.seeds])


if __name__ == "__main__":
    main()
