"""Train variants of the detector, and compare their recall at equal false alarms.

    python benchmarks/detect_variants.py SENTENCES PUNS VARIANT... [--seed N] [--corpus FILE...]

A variant is a form of VAT for the default network, `svm`, or one of the PPO paper's networks as in `cpdn,balanced`.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import get_args

from detect import rule_scores
from detect_sets import Scorer, grouped, print_recalls, read_set
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from dajare_rl.adversarial.vat import Form, VATConfig
from dajare_rl.classifier import Detector
from dajare_rl.classifier.training import ClassifierConfig
from dajare_rl.classifier.training.examples import load_dataset
from dajare_rl.classifier.training.trainer import fit, prepare
from dajare_rl.io.records import read_table
from dajare_rl.japanese import words_of

PAPER = {"max_examples": 30_000, "epochs": 3, "batch_size": 64, "learning_rate": 1e-3, "vat": VATConfig(form="none")}
PAPER_VARIANTS = [f"{network},{ratio}" for network in ("cpdn", "simple-cpdn") for ratio in ("natural", "balanced")]


def svm(config: ClassifierConfig) -> Scorer:
    """A linear SVM on a bag of words and on the strength of the best echo."""
    train = load_dataset(replace(config, ratio="balanced", **PAPER)).train
    known = [example.text for example in train]
    words = TfidfVectorizer(analyzer=lambda text: [word.lemma for word in words_of(text)], min_df=2).fit(known)

    def features(texts: Sequence[str]) -> object:
        return hstack([words.transform(texts), [[strength] for strength in rule_scores(texts)]]).tocsr()

    model = LinearSVC(C=0.1, random_state=config.seed).fit(features(known), [example.is_pun for example in train])
    return lambda texts: model.decision_function(features(texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("puns", type=Path)
    parser.add_argument("variants", nargs="+", choices=[*get_args(Form), "svm", *PAPER_VARIANTS])
    parser.add_argument("--corpus", type=Path, nargs="*", default=[])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    held_out = [arguments.sentences, arguments.puns]
    base = ClassifierConfig(corpus=arguments.corpus, held_out=held_out, seed=arguments.seed)
    default_rows = cache(lambda: prepare(base, load_dataset(base)))

    def train(variant: str) -> Scorer:
        if variant == "svm":
            return svm(base)
        if variant in PAPER_VARIANTS:
            architecture, ratio = variant.split(",")
            config = replace(base, architecture=architecture, ratio=ratio, **PAPER)
            return Detector(fit(config, prepare(config, load_dataset(config)))).score
        return Detector(fit(replace(base, vat=VATConfig(form=variant)), default_rows())).score

    kinds = grouped(read_table(arguments.sentences, ["kind", "text"]), "kind")
    puns = grouped(read_set(arguments.puns), "label")["1"]
    print_recalls({variant: train(variant) for variant in arguments.variants}, puns, kinds.values())


if __name__ == "__main__":
    main()
