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


def echo_list(word: str, found: Sequence[Any]) -> Answer:
    """`found` is what `Rewriter.echoes` gives."""
    return {"word": word, "echoes": list(map(asdict, found))}


def too_long(text: str, longest: int) -> str | None:
    return f"the text is longer than the limit of {longest:,} characters" if len(text) > longest else None


def detections(
    detect: Callable[[list[str]], Sequence[Any]],
    topics: Callable[[list[str]], Sequence[str | None]],
    records: Sequence[Record],
    longest: int,
) -> list[Answer]:
    """`detect` gives the `Detection` of each text of at most `longest` characters, and `topics` its grave topic."""
    texts, errors = _answerable(records, longest)
    return [
        vars(detection)
        | {"text": record.text, "score": round(detection.score, 4), "sensitive": topic is not None}
        | ({"error": error} if error else {})
        for record, error, detection, topic in zip(records, errors, detect(texts), topics(texts), strict=True)
    ]


def ratings(rate: Callable[[list[str]], Sequence[float]], records: Sequence[Record], longest: int) -> list[Answer]:
    """`rate` gives the quality of each text of at most `longest` characters."""
    texts, errors = _answerable(records, longest)
    return [
        {"text": record.text, "quality": round(quality, 4)} | ({"error": error} if error else {})
        for record, error, quality in zip(records, errors, rate(texts), strict=True)
    ]


def _answerable(records: Sequence[Record], longest: int) -> tuple[list[str], list[str | None]]:
    """Each record's text, which is empty if it has an error, and each record's error."""
    errors = [record.error or too_long(record.text, longest) for record in records]
    return ["" if error else record.text for record, error in zip(records, errors, strict=True)], errors
