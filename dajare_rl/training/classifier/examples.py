"""The labelled texts that a detector learns from: the bundled ones, and a user's."""

import lzma
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from dajare_rl.adversarial.noise import respell, restyle
from dajare_rl.classifier.detector import BUNDLED, MAX_CHARACTERS
from dajare_rl.data.pairs import is_held_out, load_pairs, split_pairs
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table
from dajare_rl.training.classifier.config import ClassifierConfig
from dajare_rl.training.classifier.synthesis import Synthesizer

WRITTEN = BUNDLED / "written.tsv"
SAMPLED = BUNDLED / "sampled.txt.xz"
VALIDATION_ONE_IN = 11
"""Prime to the pun pairs' own split, which uses the same checksum."""
_LABELS = {"1": True, "true": True, "0": False, "false": False}
_VOCABULARY_SENTENCES = 20_000


class Example(NamedTuple):
    text: str
    is_pun: bool


def read_examples(path: Path) -> list[Example]:
    examples = []
    for row in read_table(path, ["text", "label"]):
        if row["label"].lower() not in _LABELS:
            raise DajareError(f"{path}, line {row['line']}: label must be 1 or 0, not {row['label']!r}")
        if not 0 < len(row["text"]) <= MAX_CHARACTERS:
            raise DajareError(f"{path}, line {row['line']}: text must have 1 to {MAX_CHARACTERS:,} characters")
        examples.append(Example(row["text"], _LABELS[row["label"].lower()]))
    return examples


def load_examples(config: ClassifierConfig) -> tuple[list[Example], list[Example]]:
    """The training texts and the validation texts. Nothing synthetic is among the second, or is made from them."""
    rng = random.Random(config.seed)
    train, validation = _split(read_examples(config.data)) if config.data else ([], [])
    if config.add_bundled or not config.data:
        bundled = bundled_examples(rng)
        train, validation = train + bundled[0], validation + bundled[1]
    puns, others = ([example for example in train if example.is_pun == label] for label in (True, False))
    if not puns or not others:
        raise DajareError(f"{config.data} needs more rows labelled {int(not puns)}")
    if config.ratio == "balanced":
        size = min(len(puns), len(others))
        train = rng.sample(puns, size) + rng.sample(others, size)
    return rng.sample(train, min(len(train), config.max_examples or len(train))), validation


def bundled_examples(rng: random.Random) -> tuple[list[Example], list[Example]]:
    pairs = split_pairs(load_pairs())[0]
    written, validation = _split(read_examples(WRITTEN))
    # A pun and its plain sentence stay on one side.
    held = [pair for pair in pairs if is_held_out(pair.source, VALIDATION_ONE_IN)]
    pairs = [pair for pair in pairs if not is_held_out(pair.source, VALIDATION_ONE_IN)]
    validation += [Example(text, text != pair.source) for pair in held for text in (pair.pun, pair.source)]

    sampled = lzma.decompress(SAMPLED.read_bytes()).decode().splitlines()
    plain = list(dict.fromkeys(pair.source for pair in pairs))
    natural = written + [Example(pair.pun, True) for pair in pairs] + [Example(text, False) for text in plain + sampled]
    synthesizer = Synthesizer(plain + [text for text, _ in written] + rng.sample(sampled, _VOCABULARY_SENTENCES), rng)
    synthetic = [Example(synthesizer.join(pair.anchor, pair.phrase), True) for pair in rng.choices(pairs, k=4000)]
    recipes: list[tuple[Callable[[], str | None], bool, int]] = [
        (synthesizer.near_echo, True, 6000),
        (synthesizer.overlay, True, 40_000),
        (lambda: synthesizer.bent(rng.choice(pairs)), True, 8000),
        (synthesizer.repeat, False, 8000),
        (synthesizer.repeat_in_place, False, 10_000),
        (synthesizer.renamed, False, 10_000),
        (synthesizer.shared_root, False, 3000),
        (synthesizer.restated, False, 2000),
        (synthesizer.gibberish, False, 2000),
    ]
    for make, is_pun, tries in recipes:
        synthetic += [Example(text, is_pun) for _ in range(tries) if (text := make())]
    # Both classes are respelled and restyled alike, so that script, politeness and brackets say nothing of the class.
    varied = [
        Example(restyle(respell(text, rng, 0.2), rng), is_pun)
        for text, is_pun in written * 3 + rng.sample(natural, 8000)
    ]
    return natural + [Example(restyle(text, rng), is_pun) for text, is_pun in synthetic] + varied, validation


def _split(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    held = [is_held_out(example.text, VALIDATION_ONE_IN) for example in examples]
    train, validation = ([e for e, own in zip(examples, held, strict=True) if own == side] for side in (False, True))
    return train, validation
