"""Direct preference optimisation. A baseline: it learns from the grades themselves, with no reward and no rollouts."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import torch
from transformers import set_seed

from dajare_rl.data.labels import Label, load_labels
from dajare_rl.data.pairs import Pair, is_held_out
from dajare_rl.errors import DajareError
from dajare_rl.generation.config import DecodingConfig
from dajare_rl.io.folders import claim, require_empty
from dajare_rl.models.devices import lone_device
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.models.supervised import minimise, shuffled_batches
from dajare_rl.training.config import DPOConfig
from dajare_rl.training.likelihood import Learner, Rewrites

LEARNING_RATES = 2e-4, 1e-6


def preferences(labels: Iterable[Label], rng: random.Random) -> list[tuple[Pair, Pair]]:
    """Each usable rewrite, with one of the same sentence that is not. Of three-bit labels, each good one."""
    by_source: dict[str, tuple[list[Pair], list[Pair]]] = defaultdict(lambda: ([], []))
    for label in labels:
        if not is_held_out(label.pair.source):
            by_source[label.pair.source][not label.grade.chance_usable].append(label.pair)
    return [
        (chosen, rng.choice(worse))
        for better, rest in by_source.values()
        for chosen in better
        if (worse := [pair for pair in rest if pair.pun != chosen.pun])
    ]


def dpo_loss(policy: torch.Tensor, reference: torch.Tensor, beta: float, sft_weight: float) -> torch.Tensor:
    """The mean loss, from log-probabilities of the shape [preferences, 2]: the chosen rewrite's, then the other's."""
    gains = policy - reference
    return (-torch.nn.functional.logsigmoid(beta * (gains[:, 0] - gains[:, 1])) - sft_weight * policy[:, 0]).mean()


def dpo(config: DPOConfig) -> Path:
    require_empty(config.output)
    set_seed(config.seed)
    device, rng = lone_device(config.device), random.Random(config.seed)
    found, model = preferences(load_labels(config.labels), rng), LanguageModel.load(config.model)
    if "decoding" not in model.settings:
        raise DajareError(f"{config.model} has not learned the prompt format; run dajare finetune on it first")
    learner = Learner(model, DecodingConfig(**model.settings["decoding"]), config)
    written = map(learner.rewrites, rng.sample(found, len(found)))
    examples = list(islice((own for own in written if own and len(own.edits) == 2), config.limit))
    if not examples:
        raise DajareError("DPO needs a sentence with both a usable and an unusable graded rewrite, and there is none")
    with claim(config.output):
        groups = learner.start(device, LEARNING_RATES)
        reference = learner.frozen()

        def loss_of(batch: Sequence[Rewrites]) -> torch.Tensor:
            with torch.no_grad():
                before = torch.stack(reference.log_probabilities(batch))
            return dpo_loss(torch.stack(learner.log_probabilities(batch)), before, config.beta, config.sft_weight)

        batches = shuffled_batches(examples, lambda own: len(own.source) / 2, config.batch_size, config.epochs, rng)
        minimise(loss_of, batches, groups, "dpo")
        return learner.save()
