"""The user's text as sentences: weighted sources to draw from, and a held-out part of each."""

import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dajare_rl.data.pairs import is_held_out
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_records, read_table
from dajare_rl.japanese import clean, fault, sentence_spans
from dajare_rl.training.pretraining.config import PretrainConfig

MAX_CHARACTERS = 500
MIN_SENTENCES = 100
HELD_OUT_SENTENCES = 500
RAREST_HELD_OUT, COMMONEST_HELD_OUT = 500, 20
"""One sentence in so many. Between the two, the share is what gives about HELD_OUT_SENTENCES."""


@dataclass(frozen=True)
class Source:
    name: str
    weights: tuple[float, float]
    """Of each sentence, in the first phase and in the last."""
    sentences: list[str]
    """In the order of the text."""
    held_out: list[str]


@dataclass(frozen=True)
class Corpus:
    sources: list[Source]
    paraphrases: list[tuple[str, str]]

    @classmethod
    def read(cls, config: PretrainConfig) -> "Corpus":
        texts = {path: _read(path, config.column) for path in config.inputs}
        total = sum(map(len, texts.values()))
        if total < MIN_SENTENCES:
            raise DajareError(f"pretraining needs at least {MIN_SENTENCES} sentences, and the input has {total}")
        # One share for all files, so a sentence that stands in several is on the same side in each.
        one_in = min(max(total // HELD_OUT_SENTENCES, COMMONEST_HELD_OUT), RAREST_HELD_OUT)
        sources = []
        for path, sentences in texts.items():
            source = Source(str(path), config.inputs[path], [], [])
            for sentence in sentences:
                (source.held_out if is_held_out(sentence, one_in) else source.sentences).append(sentence)
            if not source.sentences:
                raise DajareError(f"{path} has too few different sentences: all of them fall in the held-out part")
            sources.append(source)
        return cls(sources, _read_paraphrases(config.paraphrases, one_in) if config.paraphrases else [])

    def __len__(self) -> int:
        return sum(len(source.sentences) for source in self.sources)

    def draw(self, rng: random.Random, phase: int, count: int = 1) -> list[str]:
        """A sentence drawn by weight, and those that follow it, up to `count` in all."""
        [source] = rng.choices(self.sources, [s.weights[phase] * len(s.sentences) for s in self.sources])
        start = rng.randrange(len(source.sentences))
        return source.sentences[start : start + count]

    def sample(self, rng: random.Random, most: int) -> Sequence[str]:
        """Training sentences in random order, whatever their weights."""
        everything = [sentence for source in self.sources for sentence in source.sentences]
        return rng.sample(everything, min(most, len(everything)))


def sentences_in(line: str) -> list[str]:
    text = clean(line)
    return [text[start:end] for start, end in sentence_spans(text)]


def _usable(sentence: str) -> bool:
    return fault(sentence, MAX_CHARACTERS) is None


def _read(path: Path, column: str | None) -> list[str]:
    files = sorted([*path.rglob("*.txt"), *path.rglob("*.txt.xz")]) if path.is_dir() else [path]
    if not files:
        raise DajareError(f"{path} holds no .txt or .txt.xz files")
    sentences: list[str] = []
    skipped = 0
    for file in files:
        for record in read_records(file, column):
            found = sentences_in(record.text)
            usable = [] if record.error else list(filter(_usable, found))
            sentences += usable
            skipped += len(found) - len(usable)
    if not sentences:
        raise DajareError(f"{path} holds no Japanese sentences of at most {MAX_CHARACTERS} characters")
    note = f"; skipped {skipped:,} that are damaged, not Japanese or over {MAX_CHARACTERS} characters"
    print(f"{path}: {len(sentences):,} sentences{note if skipped else ''}", file=sys.stderr)
    return sentences


def _read_paraphrases(path: Path, one_in: int) -> list[tuple[str, str]]:
    rows = [(clean(row["source"]), clean(row["target"])) for row in read_table(path, ["source", "target"])]
    pairs = [pair for pair in rows if all(_usable(text) and not is_held_out(text, one_in) for text in pair)]
    if not pairs:
        raise DajareError(f"{path} holds no pair of Japanese sentences to train on")
    print(f"{path}: {len(pairs):,} of {len(rows):,} pairs are usable and not held out", file=sys.stderr)
    return pairs
