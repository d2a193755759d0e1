"""The pretraining run: tokenizer, model, steps, held-out perplexity and what is kept on disk."""

import copy
import json
import math
import multiprocessing
import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from random import Random
from statistics import fmean
from typing import Any

import torch
import yaml
from torch.utils.data import DataLoader
from tqdm import tqdm
from transformers import GPT2Config, GPT2LMHeadModel
from transformers.utils import logging

from dajare_rl.errors import DajareError
from dajare_rl.io.folders import claim, staged
from dajare_rl.models.dense import use_onednn
from dajare_rl.models.devices import choose_device
from dajare_rl.models.language_model import LanguageModel, autocast
from dajare_rl.models.prompt import PromptFormat
from dajare_rl.models.supervised import descend
from dajare_rl.training.pretraining.batches import IGNORED, Batches, Examples, pack, plain
from dajare_rl.training.pretraining.config import PretrainConfig
from dajare_rl.training.pretraining.corpus import Corpus
from dajare_rl.training.pretraining.optimizer import Optimizer, rate_share
from dajare_rl.training.pretraining.phrases import split_phrases
from dajare_rl.training.pretraining.rewrites import Slots
from dajare_rl.training.pretraining.tokenizer import train_tokenizer

SURVEYED_SENTENCES = 700_000
"""The most that the tokenizer and the slots are learned from. The rest are split into phrases only when drawn."""
MEASURED_SENTENCES = 1000
"""The most of a source that a perplexity is measured on."""
CONFIG, METRICS = "pretrain.yaml", "metrics.jsonl"


def pretrain(config: PretrainConfig) -> dict[str, Any]:
    """Train into `config.output`, and return the last line of the metrics."""
    if config.workers and "fork" not in multiprocessing.get_all_start_methods():
        raise DajareError("workers need a system that can fork; set --workers 0")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # its threads do not survive the workers' fork
    logging.disable_progress_bar()
    with claim(config.output):
        return Trainer(config, _prepare(config)).run()


def _prepare(config: PretrainConfig) -> Examples:
    corpus, slots = Corpus.read(config), Slots()
    parts: Counter[str] = Counter()
    for sentence in tqdm(corpus.sample(Random(config.seed), SURVEYED_SENTENCES), "phrases", disable=None):
        slots.add(phrases := split_phrases(sentence))
        parts.update(part for phrase in phrases for part in (phrase.content, phrase.suffix))
    tokenizer = train_tokenizer(parts, config.vocabulary, config.positions)
    if len(tokenizer) < config.vocabulary:
        print(f"The text gives a vocabulary of {len(tokenizer):,}, not {config.vocabulary:,}.", file=sys.stderr)
    return Examples(corpus, slots, PromptFormat(tokenizer))


def token_losses(model: GPT2LMHeadModel, batch: torch.Tensor) -> torch.Tensor:
    """The loss of each labelled token of a packed batch."""
    ids, positions, labels = batch.to(model.device)
    labelled = labels != IGNORED
    with autocast(model.device):
        # Given a cache or an attention mask, transformers would let the examples in a row see each other.
        hidden = model.transformer(input_ids=ids, position_ids=positions, use_cache=False).last_hidden_state
        logits = model.lm_head(hidden[labelled])
    return torch.nn.functional.cross_entropy(logits.float(), labels[labelled], reduction="none")


@torch.no_grad()
def perplexity(model: GPT2LMHeadModel, format: PromptFormat, sentences: Sequence[str], rows: int) -> float:
    """Per token, with the end of the sentence as one."""
    batches = pack((plain(format, text) for text in sentences), rows, model.config.n_positions)
    return torch.cat([token_losses(model, batch) for batch in batches]).double().mean().exp().item()


class Trainer:
    def __init__(self, config: PretrainConfig, examples: Examples) -> None:
        self.config, self.examples, self.format = config, examples, examples.format
        torch.manual_seed(config.seed)
        shape = GPT2Config(
            vocab_size=len(self.format.tokenizer), n_positions=config.positions, n_embd=config.width,
            n_layer=config.layers, n_head=config.heads, activation_function="gelu_pytorch_tanh",
            resid_pdrop=config.dropout, attn_pdrop=0.0, embd_pdrop=0.0,
            bos_token_id=self.format.start[0], eos_token_id=self.format.eos, pad_token_id=self.format.pad,
        )  # fmt: skip
        self.model = GPT2LMHeadModel(shape)
        use_onednn(self.model)
        LanguageModel(self.model, self.format, str(config.output)).make_trainable(0, choose_device(config.device))
        self.steps = config.steps or self._steps_in(config.epochs)
        self.metrics: list[dict[str, Any]] = []

    def _steps_in(self, epochs: float) -> int:
        config = self.config
        sample = islice(self.examples.stream(Random(config.seed), phase=0), 500)
        length = fmean(min(len(prompt + completion), config.positions) for prompt, completion in sample)
        return math.ceil(epochs * len(self.examples.corpus) * length / (config.batch_size * config.positions))

    def run(self) -> dict[str, Any]:
        config, optimizer = self.config, Optimizer(self.model)
        batches = Batches(self.examples, self.steps, config.batch_size, config.positions, config.seed)
        start_method = "fork" if config.workers else None
        loader = DataLoader(batches, batch_size=None, num_workers=config.workers, multiprocessing_context=start_method)
        print(f"Training {self.model.num_parameters():,} parameters for {self.steps:,} steps.", file=sys.stderr)
        steps = descend(
            lambda batch: token_losses(self.model.train(), batch).mean(),
            tqdm(loader, "pretraining", unit="step", disable=None),
            [list(self.model.parameters())],
            lambda number: optimizer.step(config.learning_rate * rate_share(number, self.steps)),
        )
        done, losses = 0, []
        try:
            for done, loss in enumerate(steps, 1):
                losses.append(loss)
                if done % config.save_every == 0 or done == self.steps:
                    self.metrics.append({"step": done, "loss": round(fmean(losses), 4)} | self._perplexities())
                    self._save(done)
                    tqdm.write(json.dumps(self.metrics[-1], ensure_ascii=False), sys.stderr)
                    losses.clear()
        except KeyboardInterrupt:
            if not done:
                raise
            self._save(done)
            raise KeyboardInterrupt(f"{config.output} holds the model of step {done} of {self.steps}") from None
        return self.metrics[-1]

    def _perplexities(self) -> dict[str, dict[str, float]]:
        """Of each source. The gap between the two figures shows how much is being learned by heart."""
        found: dict[str, dict[str, float]] = {"held_out_perplexity": {}, "training_perplexity": {}}
        for source in self.examples.corpus.sources:
            for figures, sentences in zip(found.values(), (source.held_out, source.sentences), strict=True):
                if sentences:
                    spread = sentences[:: math.ceil(len(sentences) / MEASURED_SENTENCES)]
                    figure = perplexity(self.model.eval(), self.format, spread, self.config.batch_size)
                    figures[source.name] = round(figure, 1)
        return found

    def _save(self, step: int) -> None:
        half = copy.deepcopy(self.model).to("cpu", torch.float16)
        if not all(weights.isfinite().all() for weights in half.parameters()):
            raise DajareError(f"the weights have outgrown float16 at step {step}; lower the learning rate")
        settings = json.loads(json.dumps(asdict(self.config), default=str))
        del settings["output"]
        record = {"pretraining": {"step": step, "steps": self.steps}}
        with staged(self.config.output) as stage:
            LanguageModel(half, self.format, str(self.config.output), record).save(stage)
            (stage / CONFIG).write_text(yaml.safe_dump(settings, allow_unicode=True, sort_keys=False), encoding="utf-8")
            lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in self.metrics]
            (stage / METRICS).write_text("".join(lines), encoding="utf-8")
