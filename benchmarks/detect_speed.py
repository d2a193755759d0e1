"""Sentences a CPU-second, ours against dajudge in one process, and how the time grows with a text's length.

    python benchmarks/detect_speed.py [--ordinary FILE] [--puns FILE]

Each side first loads its dictionary, and ours its reader of English words. Ours keeps the words that it has met,
so both passes are shown.
"""

import argparse
import gc
import lzma
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from detect_sets import dajudge_scores, print_header

from dajare_rl.classifier import MAX_CHARACTERS, Detector
from dajare_rl.classifier.training.examples import SAMPLED
from dajare_rl.data.pairs import load_pairs
from dajare_rl.io.records import read_sentences

LINES = 10_000


def seconds(run: Callable[[Sequence[str]], object], texts: Sequence[str]) -> float:
    start = time.process_time()
    run(texts)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ordinary", type=Path, help="default: the detector's bundled ordinary sentences")
    parser.add_argument("--puns", type=Path, help="default: the bundled pun pairs")
    arguments = parser.parse_args()
    sets = {
        "ordinary": read_sentences(arguments.ordinary)
        if arguments.ordinary
        else lzma.decompress(SAMPLED.read_bytes()).decode().splitlines(),
        "puns": read_sentences(arguments.puns) if arguments.puns else [pair.pun for pair in load_pairs()],
    }
    sides = (Detector.load().detect, dajudge_scores)
    for side in sides:
        side(["猿がkanalizerで去る"])
    # The training imports leave many objects that a user of `detect` would not have, and that slow collection.
    gc.freeze()
    print_header("lines", "pass", "ours", "dajudge", "ratio")
    for name, lines in sets.items():
        texts = random.Random(0).sample(lines, min(LINES, len(lines)))
        for which in ("first", "second"):
            ours, peer = (len(texts) / seconds(side, texts) for side in sides)
            print(f"| {len(texts):,} {name} | {which} | {ours:,.0f} | {peer:,.0f} | {ours / peer:.2f} |")
    print_header("characters in one text", "milliseconds")
    long = "".join(texts)
    for length in (MAX_CHARACTERS // 100, MAX_CHARACTERS // 10, MAX_CHARACTERS):
        print(f"| {length:,} | {1000 * min(seconds(sides[0], [long[:length]]) for _ in range(3)):.1f} |")


if __name__ == "__main__":
    main()
