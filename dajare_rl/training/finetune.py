"""Supervised fine-tuning on pun pairs, with TRL. It makes the policy that PPO starts from."""

import os
import random
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from datasets import Dataset
from transformers import set_seed
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from dajare_rl.data.edits import Edit
from dajare_rl.data.labels import load_labels
from dajare_rl.data.pairs import load_pairs, split_pairs, working_pairs
from dajare_rl.generation.config import DecodingConfig
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.models.folder import claim, staged
from dajare_rl.models.language_model import LanguageModel, autocast, default_device, fast_dtype, unwrapped
from dajare_rl.models.prompt import PromptFormat
from dajare_rl.training.config import FinetuneConfig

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
            hidden = inner.base_model(input_ids=inputs["input_ids"][:, :-1], use_cache=False).last_hidden_state
            logits = inner.get_output_embeddings()(hidden[targets != IGNORED])
        loss = torch.nn.functional.cross_entropy(logits.float(), targets[targets != IGNORED])
        return (loss, {}) if return_outputs else loss


def finetune(config: FinetuneConfig) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    set_seed(config.seed)
    rng = random.Random(config.seed)
    lessons = _lessons(config)
    lessons = rng.sample(lessons, min(len(lessons), config.limit or len(lessons)))
    held_out = [(pair.edit, pair.cue) for pair in split_pairs(load_pairs())[1][: config.limit]]
    model = LanguageModel.load(config.model)
    claim(config.output)
    device = default_device()
    model.make_trainable(config.lora_rank, device)

    def examples(lessons: Sequence[Lesson]) -> Dataset:
        varied = [(_without_full_stop(edit) if rng.random() < BARE_SHARE else edit, cue) for edit, cue in lessons]
        rows = [example(model.format, edit, cue if config.plan else None) for edit, cue in varied]
        return Dataset.from_list([row for row in rows if len(row["input_ids"]) <= model.positions])

    # The trainer prints its logs, and stdout is kept for results.
    with TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        arguments = SFTConfig(
            output_dir=scratch, num_train_epochs=config.epochs, learning_rate=config.learning_rate, warmup_steps=0.03,
            per_device_train_batch_size=config.batch_size, per_device_eval_batch_size=config.batch_size,
            train_sampling_strategy="group_by_length", eval_strategy="epoch", logging_steps=100, save_strategy="no",
            use_cpu=device.type == "cpu", bf16=fast_dtype(device) == torch.bfloat16, activation_checkpointing=False,
            report_to="none", seed=config.seed, dataset_kwargs={"skip_prepare_dataset": True},
        )  # fmt: skip
        (SFTTrainer if device.type == "cuda" else CpuTrainer)(
            model=model.network, args=arguments, processing_class=model.format.tokenizer,
            train_dataset=examples(lessons), eval_dataset=examples(held_out),
        ).train()  # fmt: skip
    model.settings = {"decoding": asdict(DecodingConfig(plan=config.plan))}
    with staged(config.output) as stage:
        model.save(stage)
    return config.output


def _lessons(config: FinetuneConfig) -> list[Lesson]:
    pairs = working_pairs(config.pairs)
    lexicon = Lexicon(pairs)
    good = split_pairs([label.pair for label in load_labels(config.labels) if label.approval == 1])[0]
    carried = [(rewrite.edit, plan.cue) for rewrite in good if (plan := lexicon.plan_behind(rewrite))]
    return list(dict.fromkeys([(pair.edit, pair.cue) for pair in pairs] + carried))


def example(format: PromptFormat, edit: Edit, cue: str | None) -> dict[str, list[int]]:
    """One episode's ids, with no loss on the prompt."""
    prompt = format.prompt(edit.source, plan=cue is not None)
    completion = (() if cue is None else format.plan(cue)) + format.answer(edit.rewrite)
    return {"input_ids": [*prompt, *completion], "labels": [*[IGNORED] * len(prompt), *completion]}


def _without_full_stop(edit: Edit) -> Edit:
    if edit.after or edit.old or not edit.before.endswith("。"):
        return Edit(edit.before, edit.old, edit.new, edit.after.removesuffix("。"))
    return Edit(edit.before.removesuffix("。"), "", "。" + edit.new.removesuffix("。"), "")
