"""What a detector accepts at its threshold, and its recall beside others' at equal false alarms.

    python benchmarks/detect.py SENTENCES PUNS [--paragraphs FILE] [--rewrites FILE] [--cases FILE...] [--model DIR]

SENTENCES has the columns kind and text. PUNS and the cases have text and label, and PUNS perhaps source.
The rewrites are graded tables like the bundled ones, which are the default. Only the held-out rows are used.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
from detect_sets import DAJUDGE_THRESHOLD, Row, dajudge_scores, grouped, print_header, print_recalls, read_set
from scipy.stats import binomtest

from dajare_rl.assets import LABELS
from dajare_rl.classifier import Detector
from dajare_rl.classifier.detector import THRESHOLD
from dajare_rl.data.labels import TEST_ONE_IN, load_labels
from dajare_rl.data.pairs import is_held_out
from dajare_rl.io.records import read_sentences, read_table
from dajare_rl.japanese import to_katakana
from dajare_rl.japanese.register import register_of
from dajare_rl.phonetics.echoes import find_echoes_of

LONG = 40
NOUNS = (
    "狼:おおかみ 羊:ひつじ 猪:いのしし 栗鼠:りす 鴨:かも 燕:つばめ 鯖:さば 鮪:まぐろ 蝶:ちょう 蛍:ほたる "
    "竹:たけ 松:まつ 菊:きく 芋:いも 豆:まめ 葱:ねぎ 餅:もち 飴:あめ 塩:しお 味噌:みそ "
    "枕:まくら 鏡:かがみ 財布:さいふ 鉛筆:えんぴつ 茶碗:ちゃわん 袋:ふくろ 畳:たたみ 窓:まど 船:ふね 星:ほし"
)
FRAMES = (
    "{}が{}にぶつかった", "{}の横で{}を描く", "一つ目の{}と二つ目の{}を比べた", "{}は{}でも種類が違う",
    "{}を頼んだら、別の{}が届きました", "{}、{}。", "この{}もあの{}も好きです", "{}って{}のこと？",
)  # fmt: skip


def repeats() -> list[Row]:
    """One noun twice in a sentence, in every pair of kanji, hiragana and katakana."""
    return [
        {"text": frame.format(first, second), "label": "0", "kind": "same spelling" if first == second else "respelled"}
        for kanji, kana in (noun.split(":") for noun in NOUNS.split())
        for first, second in product((kanji, kana, to_katakana(kana)), repeat=2)
        for frame in FRAMES
    ]


def usable_rewrites(path: Path) -> dict[str, list[str]]:
    """Those of the sentences that training leaves out, and the long and the polite ones among them."""
    usable = [label.pair for label in load_labels([path]) if label.grade.usable]
    texts = list({pair.pun for pair in usable if is_held_out(pair.source, TEST_ONE_IN)})
    sets = {
        "usable rewrites": texts,
        "long rewrites": [text for text in texts if len(text) >= LONG],
        "polite rewrites": [text for text in texts if register_of(text) != "plain"],
    }
    return {name: own for name, own in sets.items() if own}


def rule_scores(texts: list[str]) -> list[float]:
    return [max((echo.strength for echo in echoes), default=0.0) for echoes in find_echoes_of(texts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("puns", type=Path)
    parser.add_argument("--paragraphs", type=Path)
    parser.add_argument("--rewrites", type=Path, default=LABELS)
    parser.add_argument("--cases", type=Path, nargs="*", default=[])
    parser.add_argument("--model", type=Path)
    parser.add_argument("--compare", nargs="*", default=["cpdn", "simple-cpdn"], help="other detectors, by --model")
    arguments = parser.parse_args()
    kinds = grouped(read_table(arguments.sentences, ["kind", "text"]), "kind")
    puns = [row for row in read_set(arguments.puns) if row["label"] == "1"]
    sets = kinds | {"puns": [row["text"] for row in puns]} | grouped(puns, "source") | grouped(repeats(), "kind")
    if arguments.paragraphs:
        sets["paragraphs"] = read_sentences(arguments.paragraphs)
    sets |= usable_rewrites(arguments.rewrites)
    for path in arguments.cases:
        sets |= {f"{path.name}, label {label}": own for label, own in grouped(read_set(path), "label").items()}

    detector = Detector.load(arguments.model)
    print_header("set", "texts", "with a candidate", "accepted", "95% interval", "dajudge accepts")
    for name, texts in sets.items():
        scores = np.array(detector.score(texts))
        test = binomtest(int((scores >= THRESHOLD).sum()), len(texts))
        low, high = test.proportion_ci(method="wilson")
        cells = f"{(scores > 0).mean():.3f} | {test.statistic:.3f} | {low:.3f} to {high:.3f}"
        peer = np.array(dajudge_scores(texts)) >= DAJUDGE_THRESHOLD
        print(f"| {name} | {len(texts):,} | {cells} | {peer.mean():.3f} |")
    others = {name: Detector.load(name).score for name in arguments.compare}
    scorers = {"ours": detector.score, "rule only": rule_scores, "dajudge": dajudge_scores} | others
    print_recalls(scorers, sets["puns"], kinds.values())


if __name__ == "__main__":
    main()
