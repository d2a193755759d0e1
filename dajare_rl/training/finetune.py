"""Supervised fine-tuning on pun pairs, with TRL. It makes the policy that PPO starts from."""

import random
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from transformers import set_seed
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from dajare_rl.data.edits import Edit
from dajare_rl.data.labels import load_labels
from dajare_rl.data.pairs import load_pairs, split_pairs, working_pairs
from dajare_rl.errors import DajareError
from dajare_rl.generation.config import DecodingConfig
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.io.folders import claim, staged
from dajare_rl.io.records import read_table
from dajare_rl.io.sheets import as_written
from dajare_rl.japanese import normalize
from dajare_rl.models.language_model import LanguageModel, all_logits, autocast, positions_of, unwrapped
from dajare_rl.models.prompt import PromptFormat
from dajare_rl.training.config import FinetuneConfig
from dajare_rl.training.trl_run import trl_arguments, trl_device

Lesson = tuple[Edit, str]
"""A rewrite, and the cue of its plan."""
IGNORED = -100
BARE_SHARE = 0.2
"""The share of examples that lose their full stop, as many sentences that people type have none."""


class CpuTrainer(SFTTrainer):
    """The same loss as TRL's, whose fused head is written for a GPU and doubles the time of a step on a CPU."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        inner = unwrapped(model)
        targets = inputs["labels"][:, 1:]
        with autocast(inner.device):
            fed = {name: inputs[name][:, :-1] for name in ("input_ids", "attention_mask")}
            hidden = inner.base_model(**fed, use_cache=False).last_hidden_state
            logits = all_logits(inner, hidden[targets != IGNORED])
        loss = torch.nn.functional.cross_entropy(logits, targets[targets != IGNORED])
        return (loss, {}) if return_outputs else loss


def finetune(config: FinetuneConfig) -> Path:
    device = trl_device(config)
    set_seed(config.seed)
    rng = random.Random(config.seed)
    lessons = _lessons(config)
    lessons = rng.sample(lessons, min(len(lessons), config.limit or len(lessons)))
    held_out = [(pair.edit, pair.cue) for pair in split_pairs(load_pairs())[1][: config.limit]]
    model = LanguageModel.load(config.model)
    with claim(config.output):
        model.make_trainable(config.lora_rank, device)

        def examples(lessons: Sequence[Lesson]) -> Dataset:
            varied = [(_without_full_stop(edit) if rng.random() < BARE_SHARE else edit, cue) for edit, cue in lessons]
            rows = [example(model.format, edit, cue if config.plan else None) for edit, cue in varied]
            if not (rows := [row for row in rows if len(row["input_ids"]) <= positions_of(model.causal_lm)]):
                raise DajareError(f"no example fits in the context of {config.model}")
            return Dataset.from_list(rows)

        with trl_arguments(
            SFTConfig, config, (1e-3, 1e-5), device, train_sampling_strategy="group_by_length", eval_strategy="epoch",
            dataset_kwargs={"skip_prepare_dataset": True},
        ) as arguments:  # fmt: skip
            (SFTTrainer if device.type == "cuda" else CpuTrainer)(
                model=model.network, args=arguments, processing_class=model.format.tokenizer,
                train_dataset=examples(lessons), eval_dataset=examples(held_out),
            ).train()  # fmt: skip
        model.settings = {"decoding": asdict(DecodingConfig(plan=config.plan))}
        with staged(config.output) as stage:
            model.save(stage)
    return config.output


def _lessons(config: FinetuneConfig) -> list[Lesson]:
    if config.rewrites:
        return [(_rewrite(config.rewrites, row), "") for row in read_table(config.rewrites, ["source", "pun"])]
    pairs = working_pairs(config.pairs)
    lexicon = Lexicon(pairs)
    good = split_pairs([label.pair for label in load_labels(config.labels) if label.approval == 1])[0]
    carried = [(rewrite.edit, plan.cue) for rewrite in good if (plan := lexicon.plan_behind(rewrite))]
    return list(dict.fromkeys([(pair.edit, pair.cue) for pair in pairs] + carried))


def _rewrite(path: Path, row: dict[str, str]) -> Edit:
    if not (row["source"] and row["pun"]):
        raise DajareError(f"{path}, line {row['line']}: needs both a source and a pun")
    return Edit.between(normalize(as_written(row["source"])), normalize(as_written(row["pun"])))


def example(format: PromptFormat, edit: Edit, cue: str | None) -> dict[str, list[int]]:
    """One episode's ids, with no loss on the prompt."""
    prompt = format.prompt(edit.source, plan=cue is not None)
    completion = format.completion(cue, edit.rewrite)
    return {"input_ids": [*prompt, *completion], "labels": [*[IGNORED] * len(prompt), *completion]}


def _without_full_stop(edit: Edit) -> Edit:
    if edit.after or edit.old or not edit.before.endswith("。"):
        return Edit(edit.before, edit.old, edit.new, edit.after.removesuffix("。"))
    return Edit(edit.before.removesuffix("。"), "", "。" + edit.new.removesuffix("。"), "")
