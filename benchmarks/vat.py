"""What each form of VAT does to a detector, on clean and on perturbed text, over three seeds.

python benchmarks/vat.py FILE [--architecture simple-cpdn]
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path
from typing import get_args

from detect_sets import METRICS, SEEDS, measure, print_header, print_row, read_set
from detect_variants import PAPER

from dajare_rl.adversarial.noise import mistype, respell, restyle
from dajare_rl.adversarial.vat import Form, VATConfig
from dajare_rl.classifier import Detector
from dajare_rl.classifier.checkpoint import Architecture
from dajare_rl.training.classifier import ClassifierConfig
from dajare_rl.training.classifier.examples import load_examples
from dajare_rl.training.classifier.trainer import fit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--architecture", choices=get_args(Architecture), default="window-cpdn")
    arguments = parser.parse_args()
    rows, rng = read_set(arguments.file), random.Random(0)
    clean = [row["text"] for row in rows]
    sets = {"clean": clean, "perturbed": [restyle(mistype(respell(text, rng, 0.3), rng, 0.1), rng) for text in clean]}
    base = ClassifierConfig() if arguments.architecture == "window-cpdn" else PAPER
    configs = [replace(base, architecture=arguments.architecture, seed=seed) for seed in SEEDS]
    examples = [load_examples(config) for config in configs]
    print_header("VAT, text", *METRICS)
    for form in get_args(Form):
        runs = zip(configs, examples, strict=True)
        detectors = [Detector(fit(replace(config, vat=VATConfig(form=form)), *own)) for config, own in runs]
        for name, texts in sets.items():
            print_row(f"{form}, {name}", [measure(rows, detector.score(texts)) for detector in detectors])


if __name__ == "__main__":
    main()
