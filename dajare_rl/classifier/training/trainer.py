"""Train a detector, calibrate it and write it to a folder."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from dajare_rl.adversarial.vat import vat_loss
from dajare_rl.classifier.checkpoint import BUNDLED, COUNTS, Checkpoint
from dajare_rl.classifier.counts import Counts
from dajare_rl.classifier.training.calibration import calibrate, validate
from dajare_rl.classifier.training.config import ClassifierConfig
from dajare_rl.classifier.training.counting import count_ordinary, count_puns
from dajare_rl.classifier.training.examples import Dataset, load_dataset
from dajare_rl.classifier.training.networks import Network, Rows, best_logits, build_network, export, text_logits
from dajare_rl.errors import DajareError
from dajare_rl.io.folders import claim, staged
from dajare_rl.io.records import read_sentences
from dajare_rl.models.supervised import minimise

_VAT_ONE_IN = 4
"""VAT runs the network three more times, so it gets this share of a batch, and as many unlabelled texts."""


class Prepared(NamedTuple):
    """A dataset as the network's rows. The texts are numbered through `rows`."""

    counts: Counts | None
    rows: Rows
    labels: Tensor
    weights: Tensor
    always: Tensor
    """The texts of every round."""
    pool: Tensor
    """The ordinary texts to mine."""
    unlabelled: Tensor
    """The texts that VAT draws from: the pool, and those with no label."""


def train_classifier(config: ClassifierConfig) -> Path:
    """Train as the config says, and return the folder, which `Detector.load` reads."""
    with claim(config.output):
        unlabelled = read_sentences(config.unlabelled) if config.unlabelled else []
        dataset = load_dataset(config)
        checkpoint = calibrate(fit(config, prepare(config, dataset, unlabelled)), dataset, config.false_alarms)
        with staged(config.output) as stage:
            checkpoint.save(stage)
            report = {
                "config": asdict(config),
                "training_texts": len(dataset.train),
                "validation_texts": len(dataset.validation),
                "validation": validate(Checkpoint.load(stage), dataset.validation),
            }
            text = json.dumps(report, indent=2, ensure_ascii=False, default=str)
            (stage / "training.json").write_text(text + "\n", encoding="utf-8")
    return config.output


def prepare(config: ClassifierConfig, dataset: Dataset, unlabelled: Sequence[str] = ()) -> Prepared:
    counts = _count(dataset) if config.architecture == "window-cpdn" else None
    parts, examples = [], []
    kind = attrgetter("is_pun", "is_plain_echo", "is_retold")
    for (is_pun, is_plain_echo, is_retold), group in groupby(sorted(dataset.train, key=kind), kind):
        own = list(group)
        seen = counts.for_counted_puns() if counts and is_pun and not is_retold else counts
        parts.append(Rows.of([example.text for example in own], seen, is_plain_echo))
        examples += [own[n] for n in parts[-1].texts.tolist()]
    if len({example.is_pun for example in examples}) < 2:
        raise DajareError(
            "too few Japanese rows of each class have a sound that comes twice; add rows or set add_bundled"
        )
    rows = Rows.joined([*parts, Rows.of(unlabelled, counts)])
    labels, weights, is_mined = torch.tensor([(e.is_pun, e.weight, e.is_mined) for e in examples]).float().T
    always, pool = (torch.nonzero(is_mined == side)[:, 0] for side in (0, 1))
    unlabelled_texts = torch.cat([pool, torch.arange(len(examples), len(rows))])
    return Prepared(counts, rows, labels, weights / weights.mean(), always, pool, unlabelled_texts)


def fit(config: ClassifierConfig, data: Prepared) -> Checkpoint:
    """The trained network, not yet calibrated."""
    torch.manual_seed(config.seed)
    network = build_network(config.architecture)
    steps = config.epochs * math.ceil((len(data.always) + min(len(data.pool), 2 * config.mined)) / config.batch_size)
    # Mining looks at the network as it then is, so each batch is drawn only when its step comes.
    batches = _batches(config, data, network)

    def loss_of(_step: int) -> Tensor:
        chosen = next(batches)
        batch, owners = data.rows.batch(chosen)
        logits = best_logits(network(network.embed(batch)[0], batch), owners)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, data.labels[chosen], data.weights[chosen])
        if config.vat.form == "none":
            return loss
        texts = chosen[: math.ceil(len(chosen) / _VAT_ONE_IN)]
        if len(data.unlabelled):
            texts = torch.cat([texts, data.unlabelled[torch.randint(len(data.unlabelled), texts.shape)]])
        batch = data.rows.batch(texts)[0]
        return loss + vat_loss(partial(network, batch=batch), *network.embed(batch), config.vat)

    group = {"params": list(network.parameters()), "lr": config.learning_rate, "weight_decay": config.weight_decay}
    minimise(loss_of, range(steps), [group], "detector")
    return Checkpoint(config.architecture, export(network), counts=data.counts)


def _batches(config: ClassifierConfig, data: Prepared, network: Network) -> Iterator[Tensor]:
    """Each epoch is a round of mining. From the second on, half of the pool's share is what now scores highest."""
    for epoch in range(config.epochs):
        mined = data.pool[torch.randperm(len(data.pool))[: 2 * config.mined]]
        if epoch and len(mined) < len(data.pool):
            mined[: config.mined] = data.pool[text_logits(network, data.rows, data.pool).topk(config.mined).indices]
        texts = torch.cat([data.always, mined])
        yield from texts[torch.randperm(len(texts))].split(config.batch_size)


def _count(dataset: Dataset) -> Counts:
    """Without a corpus, ordinary text is as the bundled detector counted it."""
    ordinary = count_ordinary(dataset.counted) if dataset.counted else Counts.load(BUNDLED / COUNTS).ordinary
    puns = [example.text for example in dataset.train + dataset.validation if example.is_pun and not example.is_variant]
    return Counts(ordinary, count_puns(puns, ordinary))
