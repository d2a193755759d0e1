"""The default detector, the paper's four, two baselines and dajudge, each trained on the bundled data with three seeds.

python benchmarks/detect_variants.py FILE [--no-paper]
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from detect_sets import METRICS, SEEDS, dajudge_scores, is_unread, measure, print_header, print_row, read_set
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from dajare_rl.adversarial.vat import VATConfig
from dajare_rl.classifier import Detector
from dajare_rl.japanese import words_of
from dajare_rl.phonetics.echoes import find_echoes_of
from dajare_rl.training.classifier import ClassifierConfig
from dajare_rl.training.classifier.examples import load_examples
from dajare_rl.training.classifier.trainer import fit

PAPER = ClassifierConfig(max_examples=30_000, epochs=3, batch_size=64, learning_rate=1e-3, vat=VATConfig(form="none"))
RULE_THRESHOLD = 0.3


def network(config: ClassifierConfig, seed: int, texts: Sequence[str]) -> list[float]:
    config = replace(config, seed=seed)
    return Detector(fit(config, *load_examples(config))).score(texts)


def rule(texts: Sequence[str]) -> list[float]:
    return [max((echo.strength for echo in echoes), default=0.0) for echoes in find_echoes_of(texts)]


def svm(seed: int, texts: Sequence[str]) -> list[float]:
    """A linear SVM on a bag of words and on the strength of the best echo."""
    train = load_examples(replace(PAPER, seed=seed))[0]
    known = [example.text for example in train]
    words = TfidfVectorizer(analyzer=lambda text: [word.lemma for word in words_of(text)], min_df=2).fit(known)

    def features(batch: Sequence[str]) -> object:
        return hstack([words.transform(batch), [[strength] for strength in rule(batch)]]).tocsr()

    model = LinearSVC(C=0.1, class_weight="balanced", random_state=seed)
    return list(
        model.fit(features(known), [example.is_pun for example in train]).predict(features(texts)).astype(float)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--no-paper", action="store_true", help="leave out the paper's networks, which are slow")
    arguments = parser.parse_args()
    rows = read_set(arguments.file)
    texts = [row["text"] for row in rows]
    unread = [n for n, row in enumerate(rows) if is_unread(row)]

    def columns(scores: Sequence[float]) -> list[float]:
        return [*measure(rows, scores), measure([rows[n] for n in unread], [scores[n] for n in unread])[-1]]

    trained: dict[str, Callable[[int, Sequence[str]], list[float]]] = {
        "window-cpdn (default)": partial(network, ClassifierConfig()),
        "SVM": svm,
    }
    for architecture in () if arguments.no_paper else ("simple-cpdn", "cpdn"):
        for ratio in ("natural", "balanced"):
            trained[f"{architecture}, {ratio}"] = partial(
                network, replace(PAPER, architecture=architecture, ratio=ratio)
            )
    print_header("detector", *METRICS, "f1, unread part")
    print_row("dajudge", [columns(dajudge_scores(texts))])
    print_row("rule only", [columns([float(strength >= RULE_THRESHOLD) for strength in rule(texts)])])
    for name, run in trained.items():
        print_row(name, [columns(run(seed, texts)) for seed in SEEDS])


if __name__ == "__main__":
    main()
