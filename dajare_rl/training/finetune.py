"""Supervised fine-tuning on pun pairs and usable rewrites. It makes the policy that PPO starts from."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import torch
from transformers import set_seed

from dajare_rl.data.edits import Edit
from dajare_rl.data.labels import load_labels
from dajare_rl.data.pairs import Pair, is_held_out, load_pairs
from dajare_rl.errors import DajareError
from dajare_rl.generation.config import DecodingConfig
from dajare_rl.io.folders import claim, require_empty
from dajare_rl.io.records import read_table
from dajare_rl.io.sheets import as_written
from dajare_rl.japanese import normalize
from dajare_rl.models.devices import lone_device
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.models.supervised import minimise, shuffled_batches
from dajare_rl.training.config import FinetuneConfig
from dajare_rl.training.likelihood import Learner, Rewrites

LEARNING_RATES = 1e-3, 1e-5


def finetune(config: FinetuneConfig) -> Path:
    require_empty(config.output)
    set_seed(config.seed)
    device, rng = lone_device(config.device), random.Random(config.seed)
    learner = Learner(LanguageModel.load(config.model), DecodingConfig(plan=config.plan), config)
    examples = list(islice(filter(None, _examples(config, learner, rng)), config.limit))
    if not examples:
        raise DajareError(f"no example fits in the context of {config.model}")

    def loss_of(batch: Sequence[Rewrites]) -> torch.Tensor:
        return -torch.stack([own.mean() for own in learner.log_probabilities(batch)]).mean()

    with claim(config.output):
        batches = shuffled_batches(examples, lambda own: len(own.source) / 2, config.batch_size, config.epochs, rng)
        minimise(loss_of, batches, learner.start(device, LEARNING_RATES), "finetune")
        return learner.save()


def _examples(config: FinetuneConfig, learner: Learner, rng: random.Random) -> Iterator[Rewrites | None]:
    """Sentences with their rewrites, in the order in which `limit` keeps them: the user's pairs, grades, our pairs."""
    if config.rewrites:
        edits = [_edit(config.rewrites, row) for row in read_table(config.rewrites, ["source", "pun"])]
        yield from (learner.free_rewrites([edit]) for edit in rng.sample(edits, len(edits)))
        return
    yield from map(learner.rewrites, by_sentence(load_pairs(config.pairs), rng))
    # A three-bit label cannot say that a rewrite is usable, and good is the best that it offers.
    graded = [label.pair for label in load_labels(config.labels) if label.grade.chance_usable]
    yield from map(learner.rewrites, by_sentence([pair for pair in graded if not is_held_out(pair.source)], rng))
    yield from map(learner.rewrites, by_sentence([pair for pair in load_pairs() if not is_held_out(pair.source)], rng))


def by_sentence(pairs: Sequence[Pair], rng: random.Random) -> list[list[Pair]]:
    groups = defaultdict(list)
    for pair in pairs:
        groups[pair.source].append(pair)
    return rng.sample(list(groups.values()), len(groups))


def _edit(path: Path, row: dict[str, str]) -> Edit:
    if not (row["source"] and row["pun"]):
        raise DajareError(f"{path}, line {row['line']}: needs both a source and a pun")
    return Edit.between(normalize(as_written(row["source"])), normalize(as_written(row["pun"])))
