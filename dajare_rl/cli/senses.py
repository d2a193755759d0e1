"""`dajare senses`."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TextIO

from dajare_rl.cli.records import INPUT_HELP, add_file_options, one_line, source_of
from dajare_rl.errors import DajareError
from dajare_rl.io.records import Record, read_table
from dajare_rl.senses import MAX_USAGES, SenseConfig, Senses, cluster_senses
from dajare_rl.senses.config import METHODS

LONGEST_SIDE = 20_000
"""Of a JSON line's text. A book on one line would otherwise be printed whole for each usage."""


def run(argv: Sequence[str]) -> None:
    arguments = _parser().parse_args(argv)
    config = SenseConfig(**{field.name: getattr(arguments, field.name) for field in fields(SenseConfig)})
    if arguments.examples < 0:
        raise DajareError(f"examples must be 0 or more, not {arguments.examples}")
    if arguments.plot:
        from dajare_rl.senses.plot import check_plot_path, save_plot

        check_plot_path(arguments.plot)
    records = source_of(arguments).read()
    for record in records:
        if record.error:
            print(f"dajare: {arguments.input}, line {record.line}: {record.error}", file=sys.stderr)
    texts = ["" if record.error else record.text for record in records]
    labels = list(map(read_labels(arguments.labels).get, texts)) if arguments.labels else None

    senses = cluster_senses([arguments.word, *arguments.also], texts, config, labels)
    if arguments.json:
        _print_usages(senses, records)
    else:
        _print_clusters(senses, arguments.examples, chosen=config.clusters is None)
    if senses.scores:
        _print_scores(senses, sys.stderr if arguments.json else sys.stdout)
    if arguments.plot:
        save_plot(senses, arguments.plot)


def read_labels(path: Path) -> dict[str, str]:
    """The sense of each text. A row with an empty label leaves its text unlabelled."""
    labels: dict[str, str] = {}
    for row in read_table(path, ["text", "label"]):
        text, label = row["text"], row["label"]
        if label and not text:
            raise DajareError(f"{path}, line {row['line']}: a label with no text")
        if label and labels.setdefault(text, label) != label:
            raise DajareError(f"{path}, line {row['line']}: this text is labelled {labels[text]!r} and also {label!r}")
    return labels


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dajare senses", description="Cluster the usages of a word by sense.")
    add = parser.add_argument
    add("word", metavar="WORD", help="in its dictionary form, spelled as in the file")
    add("--input", type=Path, required=True, metavar="FILE", help=INPUT_HELP)
    add_file_options(parser)
    add("--also", action="append", default=[], metavar="WORD", help="another spelling to find; may be repeated")
    add("--clusters", type=int, metavar="K", help="the number of senses (default: the one with the best silhouette)")
    add("--method", choices=METHODS, help="default: %(default)s")
    add("--encoder", metavar="NAME", help="a Hugging Face name or a folder (default: %(default)s)")
    add("--layer", type=int, metavar="N", help="0 is the encoder's input, -1 its last layer (default: %(default)s)")
    add("--neighbourhood", type=int, metavar="N", help="characters averaged in on each side (default: %(default)s)")
    add("--sample", type=int, metavar="N", help=f"take N usages at random; the limit is {MAX_USAGES:,}")
    add("--seed", type=int, metavar="S", help="default: %(default)s")
    add("--device", help="cpu, cuda, cuda:N or mps (default: a CUDA GPU if there is one that works)")
    add("--labels", type=Path, metavar="FILE", help="a table with `text` and `label`, to score the clusters against")
    add("--examples", type=int, default=3, metavar="N", help="typical usages shown for a cluster (default: 3)")
    add("--plot", type=Path, metavar="FILE", help="draw the usages in a new .png, .svg or .pdf")
    add("--json", action="store_true", help="print a JSON line for each usage")
    parser.set_defaults(**vars(SenseConfig()))
    return parser


def _print_usages(senses: Senses, records: Sequence[Record]) -> None:
    rows: dict[int, list[int]] = {}
    for row, usage in enumerate(senses.usages):
        rows.setdefault(usage.index, []).append(row)
    for index, record in enumerate(records):
        if record.error:
            failed = {"text": record.text, "cluster": None, "line": record.line, "error": record.error}
            print(json.dumps(failed, ensure_ascii=False))
        for row in rows.get(index, []):
            usage = senses.usages[row].within(LONGEST_SIDE)
            found = {"text": usage.text, "cluster": senses.clusters[row], "line": record.line, "span": usage.span}
            found["typicality"] = round(senses.typicality[row], 4)
            found["point"] = [round(value, 4) for value in senses.points[row]]
            print(json.dumps(found | ({"label": senses.labels[row]} if senses.scores else {}), ensure_ascii=False))


def _print_clusters(senses: Senses, examples: int, chosen: bool) -> None:
    print(f"{senses.word}: usages {len(senses.usages):,}, clusters {senses.count}{' (chosen)' if chosen else ''}")
    for number in range(senses.count):
        labels = [label for label, own in zip(senses.labels, senses.clusters, strict=True) if own == number]
        counts = "".join(f"  {label} {count:,}" for label, count in Counter(filter(None, labels)).most_common())
        print(f"\ncluster {number} ({len(labels):,}){one_line(counts)}")
        for usage in senses.typical(number, examples):
            before, after = usage.sides()
            print(one_line(f"  {before}【{usage.surface}】{after}"))


def _print_scores(senses: Senses, file: TextIO) -> None:
    labelled = sum(map(bool, senses.labels))
    print(f"\n{labelled:,} of {len(senses.usages):,} usages have a label", file=file)
    print(f"{'vectors':12}{'method':8}{'entropy':>8}{'purity':>8}", file=file)
    for score in senses.scores:
        print(f"{score.vectors:12}{score.method:8}{score.entropy:8.3f}{score.purity:8.3f}", file=file)
