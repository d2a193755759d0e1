"""The labelled texts that a detector learns from: the bundled ones, a corpus of ordinary sentences, and a user's."""

import random
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

from dajare_rl.assets import PROMPTS
from dajare_rl.classifier.checkpoint import BUNDLED
from dajare_rl.classifier.detector import MAX_CHARACTERS
from dajare_rl.classifier.training.config import ClassifierConfig
from dajare_rl.classifier.training.recipe import Example, is_audible, weighted_examples
from dajare_rl.data.labels import TEST_ONE_IN, load_labels
from dajare_rl.data.pairs import is_held_out, load_pairs
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_sentences, read_table
from dajare_rl.japanese import normalize, sentence_spans

T = TypeVar("T")

WRITTEN = BUNDLED / "written.tsv"
ORDINARY = BUNDLED / "ordinary.txt.xz"
SAMPLED = BUNDLED / "sampled.txt.xz"
VALIDATION_ONE_IN = 11
_CALIBRATION_ONE_IN = 4
_MINED_ONE_IN = 3
_LABELS = {"1": True, "true": True, "0": False, "false": False}


class Dataset(NamedTuple):
    train: list[Example]
    validation: list[Example]
    """Nothing synthetic is among these, or is made from them."""
    calibration: list[str]
    """Ordinary sentences on which to set the threshold."""
    counted: list[str]
    """The part of the corpus to count. The network trains on the rest, which is as new to the counts as users' text."""


def read_examples(path: Path) -> list[Example]:
    examples = []
    for row in read_table(path, ["text", "label"]):
        if row["label"].lower() not in _LABELS:
            raise DajareError(f"{path}, line {row['line']}: label must be 1 or 0, not {row['label']!r}")
        if not 0 < len(row["text"]) <= MAX_CHARACTERS:
            raise DajareError(f"{path}, line {row['line']}: text must have 1 to {MAX_CHARACTERS:,} characters")
        examples.append(Example(row["text"], _LABELS[row["label"].lower()]))
    return examples


def load_dataset(config: ClassifierConfig) -> Dataset:
    rng = random.Random(config.seed)
    own = read_examples(config.data) if config.data else []
    train, validation = _split(own, [example.text for example in own], VALIDATION_ONE_IN)
    calibration = read_sentences(config.calibration) if config.calibration else []
    corpus = _corpus(config, calibration)
    counted, mined = _split(corpus, corpus, _MINED_ONE_IN)
    mined += _exchanges(corpus, set(mined))
    if config.add_bundled or not config.data:
        bundled = _bundled(mined, rng)
        train, validation = train + bundled.train, validation + bundled.validation
        calibration = calibration or bundled.calibration
    else:
        train += [Example(text, False, is_mined=True) for text in mined]
    puns, others = ([example for example in train if example.is_pun == label] for label in (True, False))
    if not puns or not others:
        raise DajareError(f"{config.data} needs more rows labelled {int(not puns)}")
    if config.ratio == "balanced":
        size = min(len(puns), len(others))
        train = [example._replace(is_mined=False) for example in rng.sample(puns, size) + rng.sample(others, size)]
    return Dataset(
        rng.sample(train, min(len(train), config.max_examples or len(train))), validation, calibration, counted
    )


def _bundled(corpus: list[str], rng: random.Random) -> Dataset:
    pairs, written, ordinary = load_pairs(), read_examples(WRITTEN), read_sentences(PROMPTS) + read_sentences(ORDINARY)
    labels = load_labels()
    # No pun may be made from a tested sentence either, so it is not among the pairs or the ordinary text.
    tested = {_bare(label.pair.source) for label in labels if is_held_out(label.pair.source, TEST_ONE_IN)}
    labels = [label for label in labels if _bare(label.pair.source) not in tested]
    pairs = [pair for pair in pairs if _bare(pair.source) not in tested]
    ordinary = [text for text in ordinary if _bare(text) not in tested]
    pairs, held = _split(pairs, [pair.source for pair in pairs], VALIDATION_ONE_IN)
    written, validation = _split(written, [example.text for example in written], VALIDATION_ONE_IN)
    validation += [Example(pair.source, False) for pair in held] + [Example(p.pun, True) for p in held if is_audible(p)]
    ordinary, calibration = _split(ordinary, ordinary, _CALIBRATION_ONE_IN)
    train = weighted_examples(written, pairs, labels, ordinary, read_sentences(SAMPLED), corpus, rng)
    return Dataset(train, validation, calibration, [])


def _corpus(config: ClassifierConfig, calibration: Sequence[str]) -> list[str]:
    """Each sentence once, and none that the detector is to be calibrated or measured on."""
    texts = [*calibration, *(text for path in config.held_out for text in read_sentences(path))]
    held_out = {_bare(text[start:end]) for text in texts for start, end in [(0, len(text)), *sentence_spans(text)]}
    by_form = {_bare(text): text for path in config.corpus for text in read_sentences(path)}
    return [text for form, text in by_form.items() if form not in held_out]


def _exchanges(corpus: Sequence[str], mined: set[str]) -> list[str]:
    """Neighbouring lines as one text. In a chat they share a subject, and so they share many sounds."""
    neighbours = [(first, second) for first, second in pairwise(corpus) if first in mined and second in mined]
    joined = [first + "。" * (first[-1] not in "。!?！？") + second for first, second in neighbours[::2]]
    return [text for text in joined if len(text) <= MAX_CHARACTERS]


def _bare(text: str) -> str:
    return normalize(text).rstrip("。、,.!?…・ ")


def _split(items: Sequence[T], texts: Sequence[str], one_in: int) -> tuple[list[T], list[T]]:
    """The kept items and the held ones. A checksum decides, so a text keeps its side when the data grows."""
    sides: tuple[list[T], list[T]] = [], []
    for item, text in zip(items, texts, strict=True):
        sides[zlib.crc32(_bare(text).encode()) % one_in == 0].append(item)
    return sides
