"""A detector's accuracy on labelled files, held-out pun pairs and repeated nouns, and how much style sways it.

    python benchmarks/detect.py FILE... [--model DIR] [--halves]

A file has the columns text and label, and perhaps kind or source to report by.
"""

import argparse
from collections.abc import Sequence
from itertools import groupby, product
from pathlib import Path

from detect_sets import METRICS, Row, is_unread, measure, print_header, print_row, read_set

from dajare_rl.classifier import Detector
from dajare_rl.data.pairs import load_pairs, split_pairs
from dajare_rl.japanese import has_kanji, to_katakana, words_of

BANDS = ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1.01))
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


def held_out_pairs() -> list[Row]:
    rows = []
    for pair in split_pairs(load_pairs())[1]:
        shares_kanji = any(has_kanji(character) for character in set(pair.anchor) & set(pair.echo))
        kind = "pun whose words share a kanji" if shares_kanji else "pun"
        rows += [{"text": pair.pun, "label": "1", "kind": kind}, {"text": pair.source, "label": "0", "kind": "plain"}]
    return list({row["text"]: row for row in rows}.values())


def toggle_masu(text: str) -> str:
    """Turn a final 〜ます or 〜ました into the plain form. Other text is left as it is."""
    words = [word for word in words_of(text) if word.reading]
    for n, word in enumerate(words[-2:], len(words) - 2):
        if n > 0 and word.lemma == "ます" and words[n - 1].pos == "動詞":
            verb = words[n - 1]
            plain = {"為る": "する", "居る": "いる", "有る": "ある", "成る": "なる"}.get(verb.lemma, verb.lemma)
            return text[: verb.start] + plain
    return text


def toggle(text: str, ending: str) -> str:
    bare = text.rstrip("。")
    if ending == "。":
        return bare if bare != text else text + "。"
    return bare.removesuffix(ending) if bare.endswith(ending) else bare + ending


def report(name: str, rows: Sequence[Row], detector: Detector, halves: bool) -> None:
    texts = [row["text"] for row in rows]
    detections = detector.detect(texts)
    results = list(zip(rows, detections, strict=True))
    parts = {"all": results}
    if halves:
        parts["read"] = [result for result in results if not is_unread(result[0])]
        parts["unread"] = [result for result in results if is_unread(result[0])]
    print_header(name, *METRICS)
    for part, own in parts.items():
        puns = sum(row["label"] == "1" for row, _ in own)
        print_row(
            f"{part}: {puns} puns, {len(own) - puns} others", [measure([r for r, _ in own], [d.score for _, d in own])]
        )

    print_header("part", "label", "group", "right")
    for part, own in parts.items():
        verdicts = sorted((r["label"], r.get("kind") or r.get("source", ""), d.is_pun) for r, d in own)
        for (label, group), members in groupby(verdicts, key=lambda verdict: verdict[:2]):
            right = [is_pun == (label == "1") for _, _, is_pun in members]
            print(f"| {part} | {label} | {group} | {sum(right)} / {len(right)} |")

    print_header("score", "texts", "mean score", "share of puns")
    for low, high in BANDS:
        if band := [(d.score, row["label"] == "1") for row, d in results if low <= d.score < high]:
            score, share = (sum(column) / len(band) for column in zip(*band, strict=True))
            print(f"| {low} to {min(high, 1)} | {len(band)} | {score:.2f} | {share:.2f} |")

    print_header("added or removed", "answers changed")
    variants = {ending: [toggle(text, ending) for text in texts] for ending in ("。", "です")}
    for ending, changed in (variants | {"ます": list(map(toggle_masu, texts))}).items():
        pairs = [(a, b) for a, b in zip(detections, detector.detect(changed), strict=True) if a.text != b.text]
        print(f"| {ending} | {sum(a.is_pun != b.is_pun for a, b in pairs)} / {len(pairs)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--halves", action="store_true", help="also report the read and the unread part of each file")
    arguments = parser.parse_args()
    detector = Detector.load(arguments.model)
    for path in arguments.files:
        report(path.name, read_set(path), detector, arguments.halves)
    report("held-out pairs", held_out_pairs(), detector, halves=False)
    report("repeated nouns", repeats(), detector, halves=False)


if __name__ == "__main__":
    main()
