"""Examples in the three formats, and their packing into rows.

<s>sentence</s>                          half of them
<s>source[CLS]keyword[SEP]target</s>     most of the rest
<s>source[SEP]target</s>
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch.utils.data import Dataset

from dajare_rl.models.prompt import Ids, PromptFormat
from dajare_rl.training.pretraining import rewrites
from dajare_rl.training.pretraining.corpus import Corpus
from dajare_rl.training.pretraining.phrases import split_phrases
from dajare_rl.training.pretraining.rewrites import Rewrite, Slots

FORMATS = {"sentence": 49.8, "passage": 0.2, "planned": 44, "unplanned": 6}
REWRITES = {"modifier": 50, "clause": 30, "swap": 11, "next sentence": 5, "paraphrase": 4}
PASSAGE_SENTENCES = 20
"""Passages are what teaches the late positions."""
BARE_SHARE = 0.25
"""The share of examples that lose their full stop."""
LONG_PHRASES, LONG_SKIPPED = 8, 0.7
"""A sentence of more phrases than this is mostly passed over for rewriting, as those that people pun on are short."""
TRIES = 50
"""A text may have no sentence that suits a kind of rewrite. The example is then a plain sentence."""
LAST_PHASE = 0.75
IGNORED = -100


class Example(NamedTuple):
    prompt: Ids
    """It carries no loss."""
    completion: Ids


def plain(format: PromptFormat, text: str) -> Example:
    return Example(format.start, format.answer(text))


@dataclass(frozen=True)
class Examples:
    corpus: Corpus
    slots: Slots
    format: PromptFormat

    def stream(self, rng: Random, phase: int) -> Iterator[Example]:
        while True:
            [kind] = rng.choices(list(FORMATS), list(FORMATS.values()))
            stop = "。" if rng.random() < BARE_SHARE else ""
            if kind in ("planned", "unplanned") and (rewrite := self.rewrite(rng, phase)):
                prompt = self.format.prompt(rewrite.source.removesuffix(stop), plan=kind == "planned")
                plan = self.format.plan(rewrite.keyword) if kind == "planned" else ()
                yield Example(prompt, plan + self.format.answer(rewrite.target.removesuffix(stop)))
            else:
                sentences = self.corpus.draw(rng, phase, PASSAGE_SENTENCES if kind == "passage" else 1)
                yield plain(self.format, "".join(sentences).removesuffix(stop))

    def rewrite(self, rng: Random, phase: int) -> Rewrite | None:
        kinds = [kind for kind in REWRITES if kind != "paraphrase" or self.corpus.paraphrases]
        [kind] = rng.choices(kinds, [REWRITES[kind] for kind in kinds])
        attempts = (self._attempt(kind, rng, phase) for _ in range(TRIES))
        return next((rewrite for rewrite in attempts if rewrite and rewrite.is_usable), None)

    def _attempt(self, kind: str, rng: Random, phase: int) -> Rewrite | None:
        if kind == "paraphrase":
            source, target = rng.choice(self.corpus.paraphrases)
            return rewrites.paraphrase(source, split_phrases(target), rng)
        phrases, *following = map(split_phrases, self.corpus.draw(rng, phase, 2 if kind == "next sentence" else 1))
        if kind == "next sentence":
            return rewrites.drop_next_sentence(phrases, following[0], rng) if following else None
        if len(phrases) > LONG_PHRASES and rng.random() < LONG_SKIPPED:
            return None
        makers = {"modifier": rewrites.drop_modifier, "clause": rewrites.drop_last_clause}
        return makers.get(kind, self.slots.swap_phrase)(phrases, rng)


def pack(examples: Iterable[Example], rows: int, length: int) -> Iterator[torch.Tensor]:
    """Batches of [3, rows, length]: ids, positions and next-token labels. An example is cut to fit one row.

    Positions start again at each example. transformers takes that as the mark of a packed row, and keeps attention
    inside each example. The rest of a row is not [PAD], at which transformers would ask for a mask, but id 0.
    """
    blank = np.tile(np.array([0, 0, IGNORED], np.int64)[:, None, None], (1, rows, length))
    batch, row, start = blank.copy(), 0, 0
    for prompt, completion in examples:
        ids = (prompt + completion)[:length]
        if start + len(ids) > length:
            row, start = row + 1, 0
        if row == rows:
            yield torch.from_numpy(batch)
            batch, row = blank.copy(), 0
        end = start + len(ids)
        batch[:2, row, start:end] = ids, range(len(ids))
        batch[2, row, start + len(prompt) - 1 : end - 1] = ids[len(prompt) :]
        start = end
    yield torch.from_numpy(batch[:, : row + 1])


@dataclass(frozen=True)
class Batches(Dataset[torch.Tensor]):
    """A batch follows from the seed and its step alone, so any number of workers make the same run."""

    examples: Examples
    steps: int
    rows: int
    length: int
    seed: int

    def __len__(self) -> int:
        return self.steps

    def __getitem__(self, step: int) -> torch.Tensor:
        stream = self.examples.stream(Random(f"{self.seed}/{step}"), phase=int(step >= LAST_PHASE * self.steps))
        return next(pack(stream, self.rows, self.length))
