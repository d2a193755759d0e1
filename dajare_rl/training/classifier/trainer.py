"""Train a detector, calibrate it and write it to a folder."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from tqdm import tqdm

from dajare_rl.adversarial.vat import vat_loss
from dajare_rl.classifier import Detector
from dajare_rl.classifier.checkpoint import Checkpoint
from dajare_rl.errors import DajareError
from dajare_rl.io.folders import claim, staged
from dajare_rl.io.records import read_sentences
from dajare_rl.training.classifier.config import ClassifierConfig
from dajare_rl.training.classifier.examples import Example, load_examples
from dajare_rl.training.classifier.metrics import classification_metrics
from dajare_rl.training.classifier.networks import Network, Rows, best_logits, build_network, export

_WARM_UP = 0.1
_LEAST_TO_CALIBRATE = 20
"""Validation texts of each class. Two parameters fitted on fewer would do more harm than good."""


def train_classifier(config: ClassifierConfig) -> Path:
    """Train as the config says, and return the folder, which `Detector.load` reads."""
    with claim(config.output):
        unlabelled = read_sentences(config.unlabelled) if config.unlabelled else []
        train, validation = load_examples(config)
        checkpoint = fit(config, train, validation, unlabelled)
        with staged(config.output) as stage:
            checkpoint.save(stage)
            scores = Detector.load(stage).score([example.text for example in validation])
            report = {
                "config": asdict(config),
                "training_texts": len(train),
                "validation_texts": len(validation),
                "validation": classification_metrics([example.is_pun for example in validation], scores),
            }
            text = json.dumps(report, indent=2, ensure_ascii=False, default=str)
            (stage / "training.json").write_text(text + "\n", encoding="utf-8")
    return config.output


def fit(
    config: ClassifierConfig, train: Sequence[Example], validation: Sequence[Example], unlabelled: Sequence[str] = ()
) -> Checkpoint:
    torch.manual_seed(config.seed)
    rows = Rows([example.text for example in train], config.architecture)
    labels = torch.tensor([float(example.is_pun) for example in train])[rows.texts]
    if len(labels.unique()) < 2:
        raise DajareError(
            "too few Japanese rows of each class have a sound that comes twice; add rows or set add_bundled"
        )
    extra = Rows(unlabelled, config.architecture)
    network = build_network(config.architecture)
    optimizer = torch.optim.AdamW(network.parameters(), config.learning_rate, weight_decay=config.weight_decay)
    steps = config.epochs * math.ceil(len(rows) / config.batch_size)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )
    batches = (chosen for _ in range(config.epochs) for chosen in torch.randperm(len(rows)).split(config.batch_size))
    for chosen in tqdm(batches, total=steps, desc="detector", disable=None):
        batch, owners = rows.batch(chosen)
        logits = best_logits(network(network.embed(batch)[0], batch), owners)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, labels[chosen])
        if config.vat.form != "none":
            if len(extra):
                more = extra.batch(torch.randint(len(extra), (len(chosen),)))[0]
                batch = {name: torch.cat([batch[name], more[name]]) for name in batch}
            loss = loss + vat_loss(partial(network, batch=batch), *network.embed(batch), config.vat)
        if not loss.isfinite():
            raise DajareError("training diverged; lower learning_rate")
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return Checkpoint(config.architecture, export(network), *_calibrate(network, validation, config))


@torch.no_grad()
def _calibrate(network: Network, validation: Sequence[Example], config: ClassifierConfig) -> tuple[float, float]:
    """Platt's slope and intercept, with the classes weighted equally, so that the training ratio sets no threshold."""
    rows = Rows([example.text for example in validation], config.architecture)
    every_label = torch.tensor([example.is_pun for example in validation], dtype=torch.long)
    labels = every_label[rows.texts]
    if labels.bincount(minlength=2).min() < _LEAST_TO_CALIBRATE:
        return 1.0, 0.0
    logits: list[Tensor] = []
    for chosen in torch.arange(len(rows)).split(config.batch_size):
        batch, owners = rows.batch(chosen)
        logits.append(best_logits(network(network.embed(batch)[0], batch), owners))
    weights = len(every_label) / 2 / every_label.bincount()[labels]
    platt = LogisticRegression().fit(torch.cat(logits)[:, None].numpy(), labels.numpy(), weights.numpy())
    return float(platt.coef_[0, 0]), float(platt.intercept_[0])
