"""Train the judge on labelled rewrites."""

import random
from collections.abc import Sequence
from dataclasses import replace

import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup, set_seed

from dajare_rl.data.labels import Label, load_labels
from dajare_rl.data.pairs import is_held_out, working_pairs
from dajare_rl.errors import DajareError
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.verify import Pun, verify
from dajare_rl.io.folders import claim, staged
from dajare_rl.models.devices import choose_device
from dajare_rl.models.language_model import LanguageModel, autocast, by_length
from dajare_rl.reward.judge import Judge, features, tally
from dajare_rl.reward.reader import OPINIONS, Reader
from dajare_rl.training.config import JudgeConfig

Labelled = list[tuple[Pun, Label]]
WEIGHING_ONE_IN = 9
TEST_ONE_IN = 19
"""Both are coprime, so the two checksum splits are independent."""


def verified(labels: Sequence[Label], lexicon: Lexicon) -> Labelled:
    """The labelled rewrites that the judge could be asked about."""
    plans = ([plan] if (plan := lexicon.plan_behind(label.pair)) else [] for label in labels)
    puns = verify((label.pair.source, label.pair.pun, own) for label, own in zip(labels, plans, strict=True))
    return [(pun, label) for pun, label in zip(puns, labels, strict=True) if pun]


def train_judge(config: JudgeConfig) -> dict[str, float]:
    """Save a judge, and return its AUC for "good" on sentences that no part of it was fitted to.

    The regression is fitted on sentences that neither the reader nor the records have seen, which calibrates it.
    """
    set_seed(config.seed)
    labelled = verified(load_labels(config.labels), Lexicon(working_pairs(config.pairs)))
    reading, weighing, test = _split(labelled)
    model, device = LanguageModel.load(config.model), choose_device(config.device)
    with claim(config.output):
        model.make_trainable(config.lora_rank, device)
        learner = Reader(model.causal_lm, model.format)
        _fit_reader(learner, reading, config)
        reader = Reader(model.frozen(device), model.format)
        reader.head = learner.head

        judge = _weigh(reader, reading, weighing)
        auc = roc_auc_score([label.good for _, label in test], judge.score([pun for pun, _ in test]))
        model.settings = {"labels": len(labelled), "test_labels": len(test), "test_auc": round(float(auc), 4)}
        with staged(config.output) as stage:
            model.save(stage)
            replace(judge, records=tally(labelled)).save_heads(stage)
    return model.settings


def _split(labelled: Labelled) -> tuple[Labelled, Labelled, Labelled]:
    """By sentence: the labels for the reader, for the regression, and for the test."""
    parts: tuple[Labelled, Labelled, Labelled] = ([], [], [])
    for pun, label in labelled:
        source = pun.edit.source
        parts[2 if is_held_out(source, TEST_ONE_IN) else is_held_out(source, WEIGHING_ONE_IN)].append((pun, label))
    if any(len({label.good for _, label in part}) < 2 for part in parts):
        raise DajareError(f"{len(labelled)} usable labels are too few; label rewrites of 200 sentences or more")
    return parts


def _weigh(reader: Reader, reading: Labelled, weighing: Labelled) -> Judge:
    """Order rewrites by the approval of both labellers, then scale the score to the rubric's chance of "good"."""
    puns, labels = zip(*weighing, strict=True)
    inputs = features(puns, reader.opinions([pun.edit for pun in puns]), tally(reading))
    # A share of approval is fitted as a yes and a no, weighted.
    shares = [label.approval for label in labels] + [1 - label.approval for label in labels]
    order = LogisticRegression(max_iter=1000).fit(
        inputs.repeat(2, 1).numpy(), [1] * len(puns) + [0] * len(puns), shares
    )
    scale = LogisticRegression().fit(order.decision_function(inputs.numpy())[:, None], [label.good for label in labels])
    weights, bias = scale.coef_[0] * order.coef_[0], scale.coef_[0] * order.intercept_ + scale.intercept_
    return Judge(reader, tally(reading + weighing), torch.tensor(weights).float(), torch.tensor(bias).float())


def _fit_reader(reader: Reader, labelled: Labelled, config: JudgeConfig) -> None:
    device, rng = reader.model.device, random.Random(config.seed)
    passages = [reader.passage(pun.edit) for pun, _ in labelled]
    targets = torch.tensor([[float(getattr(label, bit)) for bit in OPINIONS] for _, label in labelled], device=device)
    batches = []
    for _ in range(config.epochs):
        epoch = by_length([len(ids) + rng.uniform(0, 2) for ids, _, _ in passages], config.batch_size)
        batches += rng.sample(epoch, len(epoch))
    parameters = [parameter for parameter in reader.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, config.learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
    reader.train()
    for batch in tqdm(batches, desc="judge", unit="step"):
        with autocast(device):
            logits = reader([passages[index] for index in batch])
        torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[batch]).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    reader.eval()
