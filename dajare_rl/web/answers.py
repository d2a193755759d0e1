"""The JSON answer to one record. The API and the commands' --json give the same fields."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from dajare_rl.classifier import MAX_CHARACTERS, Detector
from dajare_rl.data.files import Record

if TYPE_CHECKING:
    from dajare_rl.rewriter import Rewriter

Answer = dict[str, Any]


def rewrites(rewriter: "Rewriter", record: Record, n: int, seed: int, min_score: float) -> Answer:
    if record.error:
        return {"source": record.text, "candidates": [], "error": record.error}
    result = rewriter.generate(record.text, n, seed, min_score)
    return {name: value for name, value in asdict(result).items() if value is not None}


def detections(detector: Detector, records: Sequence[Record]) -> list[Answer]:
    too_long = f"the text is longer than the limit of {MAX_CHARACTERS:,} characters"
    errors = [record.error or (too_long if len(record.text) > MAX_CHARACTERS else None) for record in records]
    found = detector.detect(["" if error else record.text for record, error in zip(records, errors, strict=True)])
    return [
        vars(detection)
        | {"text": record.text, "score": round(detection.score, 4)}
        | ({"error": error} if error else {})
        for record, error, detection in zip(records, errors, found, strict=True)
    ]
