"""The JSON answer to one record. The API and the commands' --json give the same fields."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from dajare_rl.io.records import Record

Answer = dict[str, Any]


def rewrite(record: Record, result: Any) -> Answer:
    """`result` is the rewriter's `Result`. A record with an error needs none."""
    if record.error:
        return {"source": record.text, "candidates": [], "error": record.error}
    return {name: value for name, value in asdict(result).items() if value is not None}


def rewrites(generate_many: Callable[[list[str]], Sequence[Any]], records: Sequence[Record]) -> list[Answer]:
    results = iter(generate_many([record.text for record in records if not record.error]))
    return [rewrite(record, None if record.error else next(results)) for record in records]


def too_long(text: str, longest: int) -> str | None:
    return f"the text is longer than the limit of {longest:,} characters" if len(text) > longest else None


def detections(detect: Callable[[list[str]], Sequence[Any]], records: Sequence[Record], longest: int) -> list[Answer]:
    """`detect` gives the detector's `Detection` for each text of at most `longest` characters."""
    errors = [record.error or too_long(record.text, longest) for record in records]
    found = detect(["" if error else record.text for record, error in zip(records, errors, strict=True)])
    return [
        vars(detection)
        | {"text": record.text, "score": round(detection.score, 4)}
        | ({"error": error} if error else {})
        for record, error, detection in zip(records, errors, found, strict=True)
    ]
