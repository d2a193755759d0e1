"""`dajare generate`."""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from dajare_rl.cli.controls import add_control_options, controls_in
from dajare_rl.cli.records import Printer, batches_of, highlight, one_line, text_parser
from dajare_rl.errors import require

BATCH_SIZE = 64
COLUMNS = ("source", "rank", "text", "anchor", "echo", "score", "reason", "error", "form")


def add_rewriter_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="ppo", metavar="DIR", help="ppo (default), sft, a policy's or a run's folder"
    )
    parser.add_argument("--pairs", type=Path, action="append", default=[], metavar="FILE", help="your own pun pairs")
    parser.add_argument("--judge", type=Path, metavar="DIR", help="a judge from train-judge")
    parser.add_argument(
        "--device", help="cpu, cuda, cuda:N or mps (default: the CPU for the bundled base, else a GPU if there is one)"
    )


def run(argv: Sequence[str]) -> int:
    parser = text_parser("generate", "Rewrite sentences into puns, best first.", "puns that stand alone, on this topic")
    parser.add_argument("-n", type=int, default=5, help="the most candidates for a sentence (default 5)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="one seed gives one result (default 0)")
    parser.add_argument("--min-score", type=float, default=0.0, metavar="P", help="drop candidates that score less")
    add_rewriter_options(parser)
    add_control_options(parser)
    arguments = parser.parse_args(argv)
    require(arguments, "at least 1", lambda n: n >= 1, "n")
    require(arguments, "from 0 to 1", lambda score: 0 <= score <= 1, "min_score")
    arguments.text = arguments.text if arguments.about is None else arguments.about
    controls, batches = controls_in(arguments), batches_of(arguments)

    from dajare_rl.generation.results import Result
    from dajare_rl.io.answers import rewrites
    from dajare_rl.rewriter import Rewriter

    rewriter = Rewriter.load(arguments.model, arguments.pairs, arguments.judge, arguments.device)
    options = {"n": arguments.n, "seed": arguments.seed, "min_score": arguments.min_score} | controls

    def generate(texts: list[str]) -> list[Result]:
        if arguments.about is None:
            return rewriter.generate_many(texts, **options)
        return [rewriter.about(text, **options) for text in texts]

    return Printer(arguments, show, COLUMNS, rows).answer_all(batches, partial(rewrites, generate), BATCH_SIZE)


def show(answer: dict[str, Any]) -> str:
    lines = [
        f"  {rank}. {candidate['score']:.2f}  {highlight(candidate['text'], candidate['spans'])}"
        for rank, candidate in enumerate(answer["candidates"], 1)
    ]
    if not lines:
        why = answer.get("reason") or answer["error"]
        lines = [f"  {why}" if why.startswith("no pun") else f"  no pun: {why}"]
    return "\n".join(map(one_line, [answer["source"], *lines]))


def rows(answer: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if not answer["candidates"]:
        yield answer
    for rank, candidate in enumerate(answer["candidates"], 1):
        yield {"source": answer["source"], "rank": rank} | candidate
