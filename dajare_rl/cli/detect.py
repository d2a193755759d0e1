"""`dajare detect`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from dajare_rl.cli.records import Printer, batches_of, highlight, one_line, text_parser

BATCH_SIZE = 2048
COLUMNS = ("text", "is_pun", "score", "marked", "reading", "error", "sensitive")


def run(argv: Sequence[str]) -> int:
    parser = text_parser("detect", "Tell whether sentences are puns, and show the echo.")
    parser.add_argument("--model", metavar="DIR", help="cpdn, simple-cpdn, or a folder from train-classifier")
    parser.add_argument(
        "--two-senses", action="store_true", help="also accept one spelling in two senses; downloads an encoder"
    )
    arguments = parser.parse_args(argv)
    batches = batches_of(arguments)

    from dajare_rl.classifier import MAX_CHARACTERS, Detector
    from dajare_rl.io.answers import detections
    from dajare_rl.japanese import sensitive_topics

    kind = Detector
    if arguments.two_senses:
        from dajare_rl.classifier.two_senses import TwoSenseDetector

        kind = TwoSenseDetector
    detector = kind.load(arguments.model)
    answer = partial(detections, detector.detect, sensitive_topics, longest=MAX_CHARACTERS)
    return Printer(arguments, show, COLUMNS, rows).answer_all(batches, answer, BATCH_SIZE)


def show(answer: dict[str, Any]) -> str:
    if "error" in answer:
        return f"error\t\t{answer['error']}\t"
    verdict, marked = "pun" if answer["is_pun"] else "no pun", highlight(answer["text"], answer["spans"])
    line = f"{verdict}\t{answer['score']:.2f}\t{one_line(marked)}\t{answer['reading']}"
    return f"{line}\tsensitive" if answer["sensitive"] else line


def rows(answer: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "error" in answer:
        yield {"text": answer["text"], "error": answer["error"]}
    else:
        yield answer | {"marked": highlight(answer["text"], answer["spans"])}
