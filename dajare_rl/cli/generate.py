"""`dajare generate`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from dajare_rl.cli.records import batches, highlight, print_json, records_of, report, text_parser

if TYPE_CHECKING:
    from dajare_rl.rewriter import Result


def run(argv: Sequence[str]) -> int:
    parser = text_parser("generate", "Rewrite sentences into puns, best first.")
    parser.add_argument("-n", type=int, default=5, help="the most candidates for a sentence (default 5)")
    parser.add_argument(
        "--model", default="ppo", metavar="DIR", help="ppo (default), sft, a policy's or a run's folder"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="one seed gives one result (default 0)")
    parser.add_argument("--min-score", type=float, default=0.0, metavar="P", help="drop candidates that score less")
    parser.add_argument("--pairs", type=Path, action="append", default=[], metavar="FILE", help="your own pun pairs")
    parser.add_argument("--judge", type=Path, metavar="DIR", help="a judge from train-judge")
    arguments = parser.parse_args(argv)
    records = records_of(arguments)

    from dajare_rl.rewriter import Result, Rewriter

    rewriter = Rewriter.load(arguments.model, arguments.pairs, arguments.judge)
    failed = False
    for (record,) in batches(records, 1):
        result = Result(record.text, error=record.error)
        if not record.error:
            result = rewriter.generate(record.text, arguments.n, arguments.seed, arguments.min_score)
        if result.error:
            report(record, result.error, arguments)
            failed = True
        if arguments.json:
            fields = {"source": result.source, "candidates": [asdict(c) for c in result.candidates]}
            print_json(fields | ({"reason": result.reason} if result.reason else {}), result.error)
        elif arguments.input or not result.error:
            show(result)
    return int(failed and not arguments.input and not arguments.json)


def show(result: "Result") -> None:
    print(result.source)
    for rank, candidate in enumerate(result.candidates, 1):
        print(f"  {rank}. {candidate.score:.2f}  {highlight(candidate.text, candidate.spans)}")
    if not result.candidates:
        print(f"  no pun: {result.reason or result.error}")
