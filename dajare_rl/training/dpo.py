"""Direct preference optimisation, with TRL. A baseline: it learns from the labels with no judge and no rollouts."""

import random
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import set_seed
from trl.trainer import dpo_config, dpo_trainer

from dajare_rl.data.labels import Label, load_labels
from dajare_rl.data.pairs import is_held_out, working_pairs
from dajare_rl.errors import DajareError
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.io.folders import claim, staged
from dajare_rl.models.language_model import LanguageModel, positions_of
from dajare_rl.training.config import DPOConfig
from dajare_rl.training.trl_run import trl_arguments, trl_device

Written = tuple[str, str]
"""A plan's cue, and the rewrite."""


class IdsTrainer(dpo_trainer.DPOTrainer):
    """Takes token ids. TRL would tokenise text, and a control token cannot be written in it safely."""

    def _prepare_dataset(self, dataset: Any, processing_class: Any, args: Any, dataset_name: str) -> Any:
        return dataset


def preferences(labels: Iterable[Label], lexicon: Lexicon, rng: random.Random) -> list[tuple[str, Written, Written]]:
    """Each good rewrite with its source and one of the source's bad rewrites. One that a reader doubted is neither."""
    sides: dict[str, tuple[list[Written], list[Written]]] = defaultdict(lambda: ([], []))
    for label in labels:
        if not label.doubted and not is_held_out(label.pair.source) and (plan := lexicon.plan_behind(label.pair)):
            sides[label.pair.source][not label.good].append((plan.cue, label.pair.pun))
    return [
        (source, chosen, rng.choice(worse))
        for source, (good, bad) in sides.items()
        for chosen in good
        if (worse := [written for written in bad if written != chosen])
    ]


def dpo(config: DPOConfig) -> Path:
    device = trl_device(config)
    set_seed(config.seed)
    rng = random.Random(config.seed)
    found = preferences(load_labels(config.labels), Lexicon(working_pairs(config.pairs)), rng)
    model = LanguageModel.load(config.model)
    if "decoding" not in model.settings:
        raise DajareError(f"{config.model} has not learned the prompt format; run dajare finetune on it first")
    format, plan, rows = model.format, model.settings["decoding"]["plan"], []
    for source, *sides in rng.sample(found, min(len(found), config.limit or len(found))):
        prompt = list(format.prompt(source, plan=plan))
        chosen, rejected = (list(format.completion(cue if plan else None, text)) for cue, text in sides)
        if len(prompt) + max(len(chosen), len(rejected)) <= positions_of(model.causal_lm):
            rows.append({"prompt_ids": prompt, "chosen_ids": chosen, "rejected_ids": rejected})
    if not rows:
        raise DajareError("DPO needs a sentence with both a good and a bad labelled rewrite, and there is none")
    with claim(config.output):
        model.make_trainable(config.lora_rank, device)
        with trl_arguments(
            dpo_config.DPOConfig, config, (2e-4, 1e-6), device, beta=config.beta, loss_type=["sigmoid", "sft"],
            loss_weights=[1.0, config.sft_weight], max_length=None, pad_to_multiple_of=None,
        ) as arguments:  # fmt: skip
            IdsTrainer(
                model=model.network, ref_model=model.frozen(device), args=arguments, processing_class=format.tokenizer,
                train_dataset=Dataset.from_list(rows),
            ).train()  # fmt: skip
        with staged(config.output) as stage:
            model.save(stage)
    return config.output
