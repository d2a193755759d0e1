"""Entailment pairs: a premise, a hypothesis, and whether the first implies or contradicts the second."""

import random
from dataclasses import dataclass
from pathlib import Path

from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table
from dajare_rl.io.text import read_text
from dajare_rl.japanese import normalize
from dajare_rl.meaning.encoder.config import EncoderConfig

LABELS = ("entailment", "neutral", "contradiction")
JAPANESE_LABELS = dict(zip(("含意", "中立", "矛盾"), LABELS, strict=True))
COLUMNS = (
    ("premise", "hypothesis", "label"),
    ("sentence1", "sentence2", "label"),  # JGLUE's JNLI
    ("sentence_a_ja", "sentence_b_ja", "entailment_label_ja"),  # JSICK
)
MAX_CHARACTERS = 1000
MIN_PAIRS = 10
HEADER_CHARACTERS = 5000


@dataclass(frozen=True, slots=True)
class Entailment:
    premise: str
    hypothesis: str
    label: int
    """An index into LABELS."""


def read_entailments(path: Path) -> list[Entailment]:
    # A pipe can be read only once, so it has to use our own column names.
    head = read_text(path)[:HEADER_CHARACTERS].lower() if path.is_file() else ""
    columns = next((names for names in COLUMNS if all(name in head for name in names)), COLUMNS[0])
    pairs = []
    for row in read_table(path, columns):
        try:
            pairs.append(_parse(*(row[name] for name in columns)))
        except DajareError as error:
            raise DajareError(f"{path}, line {row['line']}: {error}") from error
    return pairs


def load_split(config: EncoderConfig) -> tuple[list[Entailment], list[Entailment]]:
    """The training pairs and the validation pairs."""
    pairs = read_entailments(config.pairs)
    if len(pairs) < MIN_PAIRS:
        raise DajareError(f"training needs at least {MIN_PAIRS} pairs, and {config.pairs} has {len(pairs)}")
    if len({pair.label for pair in pairs}) == 1:
        raise DajareError(f"every pair of {config.pairs} is labelled {LABELS[pairs[0].label]}; add other labels")
    if config.validation:
        return pairs, read_entailments(config.validation)
    random.Random(config.seed).shuffle(pairs)
    return pairs[len(pairs) // 10 :], pairs[: len(pairs) // 10]


def _parse(premise: str, hypothesis: str, label: str) -> Entailment:
    for name, text in (("premise", premise), ("hypothesis", hypothesis)):
        if not text:
            raise DajareError(f"the {name} is empty")
        if len(text) > MAX_CHARACTERS:
            raise DajareError(f"the {name} is longer than {MAX_CHARACTERS} characters")
    # Numbers are refused: data sets disagree on which is which.
    name = JAPANESE_LABELS.get(label, normalize(label).lower())
    if name not in LABELS:
        raise DajareError(f"the label must be entailment, neutral or contradiction, not {label[:40]!r}")
    return Entailment(premise, hypothesis, LABELS.index(name))
