"""`dajare detect`."""

from collections.abc import Sequence
from pathlib import Path

from dajare_rl.cli.records import batches, highlight, print_json, records_of, report, text_parser

BATCH_SIZE = 2048


def run(argv: Sequence[str]) -> int:
    parser = text_parser("detect", "Tell whether sentences are puns, and show the echo.")
    parser.add_argument("--model", type=Path, metavar="DIR", help="a detector from train-classifier")
    arguments = parser.parse_args(argv)
    records = records_of(arguments)

    from dajare_rl.classifier import MAX_CHARACTERS, Detector

    detector = Detector.load(arguments.model)
    too_long = f"the text is longer than the limit of {MAX_CHARACTERS:,} characters"
    errors: list[str | None] = []
    for batch in batches(records, BATCH_SIZE):
        errors = [record.error or (too_long if len(record.text) > MAX_CHARACTERS else None) for record in batch]
        detections = detector.detect(["" if error else r.text for r, error in zip(batch, errors, strict=True)])
        for record, error, found in zip(batch, errors, detections, strict=True):
            if error:
                report(record, error, arguments)
            if arguments.json:
                print_json(vars(found) | {"text": record.text, "score": round(found.score, 4)}, error)
            elif error is None:
                verdict = "pun" if found.is_pun else "no pun"
                print(f"{verdict}\t{found.score:.2f}\t{highlight(record.text, found.spans)}\t{found.reading}")
            elif arguments.input:
                print(f"error\t\t{error}\t")
    return int(any(errors) and not arguments.input and not arguments.json)
