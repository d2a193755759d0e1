"""Entropy and purity of `dajare senses` and the clustering paper's baselines, on usages and respelled homophones.

    python benchmarks/senses.py [CORPUS...] [--part dev] [--encoder NAME --layer N]

A corpus is ordinary text, a sentence a line. Writing its 橋, 箸 and 端 as はし gives usages with true labels.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from dajare_rl.io.records import read_sentences, read_table
from dajare_rl.japanese import reading_of, words_of
from dajare_rl.senses import SenseConfig, cluster_senses
from dajare_rl.senses.vectors import load_encoder

USAGES = Path(__file__).parent / "senses_data" / "usages.tsv"
HOMOPHONES = {
    "dev": {"はな": "花 鼻", "くも": "雲 蜘蛛", "かわ": "川 皮 革", "いし": "石 医師 意志", "せき": "席 咳"},
    "test": {"はし": "橋 箸 端", "かみ": "紙 髪 神", "あめ": "雨 飴", "かき": "柿 牡蠣", "きかい": "機会 機械"},
}
PER_SENSE = 30
COLUMNS = ("random", "features", "neighbours", "word alone", "contextual")
Labelled = dict[str, list[tuple[str, str]]]
"""For each word, its texts and their labels."""


def written(part: str) -> Labelled:
    words: Labelled = {}
    for row in read_table(USAGES, ["part", "word", "label", "text"]):
        if row["part"] == part:
            words.setdefault(row["word"], []).append((row["text"], row["label"]))
    return words


def respell(kanji: str, kana: str, lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        if line.count(kanji) == 1 and kana not in line and 10 <= len(line) <= 60:
            for word in words_of(line):
                if (word.surface, word.subpos, word.reading) == (kanji, "普通名詞", reading_of(kana)):
                    yield line.replace(kanji, kana), kanji


def homophones(part: str, corpora: Sequence[Path]) -> Labelled:
    lines = list(dict.fromkeys(line for path in corpora for line in read_sentences(path)))
    random.Random(0).shuffle(lines)
    return {
        kana: [case for kanji in spellings.split() for case in islice(respell(kanji, kana, lines), PER_SENSE)]
        for kana, spellings in HOMOPHONES[part].items()
    }


def cells(table: np.ndarray) -> str:
    """From [columns, (Ward, k-means), (entropy, purity)]: each column's entropies, then the last one's purities."""
    return " | ".join(f"{ward:.2f} / {kmeans:.2f}" for ward, kmeans in [*table[..., 0], table[-1, :, 1]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="*")
    parser.add_argument("--part", choices=HOMOPHONES, default="test")
    parser.add_argument("--encoder", default=SenseConfig.encoder)
    parser.add_argument("--layer", type=int, default=SenseConfig.layer)
    arguments = parser.parse_args()
    encoder = load_encoder(arguments.encoder)
    groups = {"written": written(arguments.part)}
    if arguments.corpora:
        groups["homophones"] = homophones(arguments.part, arguments.corpora)

    print("Entropy for Ward / k-means.\n")
    print("| word | usages found | senses (chosen) |", " | ".join(COLUMNS), "| purity |\n" + "|---" * 9 + "|")
    for group, words in groups.items():
        tables = []
        for word, cases in words.items():
            texts, labels = zip(*cases, strict=True)
            config = SenseConfig(clusters=len(set(labels)), layer=arguments.layer)
            senses = cluster_senses(word, texts, config, labels, encoder)
            alone = cluster_senses(word, texts, replace(config, neighbourhood=0), labels, encoder)
            chosen = cluster_senses(word, texts, replace(config, clusters=None), encoder=encoder).count
            scores = [
                *senses.scores,
                *(replace(s, vectors="word alone") for s in alone.scores if s.vectors == "contextual"),
            ]
            by_name = {(score.vectors, score.method): (score.entropy, score.purity) for score in scores}
            tables.append(np.array([[by_name[name, method] for method in ("ward", "kmeans")] for name in COLUMNS]))
            print(
                f"| {word} | {len(senses.usages)} / {len(texts)} | {config.clusters} ({chosen}) | {cells(tables[-1])} |"
            )
        print(f"| mean, {group} | | | {cells(np.mean(tables, axis=0))} |")


if __name__ == "__main__":
    main()
