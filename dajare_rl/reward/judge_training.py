"""Train the judge on graded rewrites: first the regression, then the reader on what the regression gets wrong."""

import random
import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_matrix
from scipy.sparse.linalg import norm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from tqdm import tqdm
from transformers import set_seed

from dajare_rl.data.labels import TEST_ONE_IN, Grade, load_labels
from dajare_rl.data.pairs import is_held_out
from dajare_rl.errors import DajareError
from dajare_rl.generation.entries import Pun
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.io.folders import claim, require_empty, staged
from dajare_rl.models.bundled import Floats
from dajare_rl.models.devices import lone_device
from dajare_rl.models.language_model import LanguageModel, autocast, positions_of
from dajare_rl.models.supervised import minimise, shuffled_batches
from dajare_rl.models.torch_network import TorchNetwork, tree_states
from dajare_rl.reward.config import JudgeConfig
from dajare_rl.reward.judge import Judge
from dajare_rl.reward.reader import PHRASE_TOKENS, TOKENS_AFTER, Passages
from dajare_rl.reward.regression import Regression, feature_table

Graded = list[tuple[Pun, Grade]]
MOST_TESTED = 4000
FOLDS = 4
INVERSE_PENALTY = 0.45
GOOD_CREDIT = 0.15
"""Filler is nearer to usable than nonsense is, and there is much more of it to learn from."""
MOST_WEIGHTS = 400_000
"""A fifth of the features that the bundled grades give. Fitted again on these, the regression ranks as well."""


def train_judge(config: JudgeConfig) -> dict[str, float]:
    """Save a judge, and return its AUC on sentences that no part of it was fitted to."""
    require_empty(config.output)
    set_seed(config.seed)
    device, lexicon = lone_device(config.device), Lexicon.load(config.pairs)
    labels, model = load_labels(config.labels), LanguageModel.load(config.model)
    room = positions_of(model.causal_lm) - PHRASE_TOKENS - TOKENS_AFTER
    labels = [label for label in labels if len(model.format.encode(label.pair.source)) < room]
    labels.sort(key=lambda label: label.pair.source)
    graded = [(lexicon.pun_behind(label.pair), label.grade) for label in labels]
    train, test = ([own for own in graded if is_held_out(own[0].edit.source, TEST_ONE_IN) == side] for side in (0, 1))
    # Three-bit labels do not say what is usable, so with those alone the test is of what is good.
    tested = "usable" if any(grade.usable for _, grade in test) else "good"
    test = [own for own in test if getattr(own[1], tested) is not None]
    test = random.Random(config.seed).sample(test, min(len(test), MOST_TESTED))
    if len({getattr(grade, tested) for _, grade in test}) < 2 or len({grade.good for _, grade in train}) < 2:
        raise DajareError(f"{len(graded)} grades are too few; grade rewrites of 200 sentences or more")
    with claim(config.output):
        regression, impressions = _fit_regression(train)
        model.make_trainable(config.lora_rank, device)
        head = _fit_reader(model, train, impressions, config)
        judge = Judge(TorchNetwork(model.frozen(device), model.format), regression, head)
        puns, truth = [pun for pun, _ in test], [getattr(grade, tested) for _, grade in test]
        model.settings = {
            "labels": len(graded),
            "test_labels": len(test),
            "test_auc": round(float(roc_auc_score(truth, judge.logits(puns))), 4),
            "first_impression_auc": round(float(roc_auc_score(truth, judge.first_impressions(puns))), 4),
        }
        with staged(config.output) as stage:
            model.save(stage)
            judge.save_heads(stage)
    return model.settings


def _fit_regression(graded: Graded) -> tuple[Regression, Floats]:
    """The regression, and each pun's logit from one that was fitted without the pun's sentence."""
    rows, keys, values = feature_table(pun for pun, _ in tqdm(graded, desc="features", unit="rewrite", mininterval=1))
    known, columns, counts = np.unique(keys, return_inverse=True, return_counts=True)
    inputs = csr_matrix((values, (rows, columns)), dtype=np.float64)[:, counts > 1]
    credit = np.array([max(grade.chance_usable, GOOD_CREDIT * grade.good) for _, grade in graded])
    folds = np.array([zlib.crc32(pun.edit.source.encode()) % FOLDS for pun, _ in graded])

    def fitted(inputs: csr_matrix, chosen: np.ndarray) -> np.ndarray:
        # A target between 0 and 1 is fitted as a yes and a no, weighted.
        yes, no = np.flatnonzero(chosen & (credit > 0)), np.flatnonzero(chosen & (credit < 1))
        # With more features than rewrites, the dual problem is the quicker way to the same weights.
        model = LogisticRegression(C=INVERSE_PENALTY, solver="liblinear", dual=True, fit_intercept=False, max_iter=1000)
        model.fit(inputs[np.r_[yes, no]], np.arange(len(yes) + len(no)) < len(yes), np.r_[credit[yes], 1 - credit[no]])
        weights: np.ndarray = model.coef_[0]
        return weights

    impressions = np.zeros(len(graded), np.float32)
    for fold in np.unique(folds):
        impressions[folds == fold] = inputs[folds == fold] @ fitted(inputs, folds != fold)
    influence = np.abs(fitted(inputs, folds >= 0)) * norm(inputs, axis=0)
    kept = np.sort(np.argsort(-influence)[:MOST_WEIGHTS])
    return Regression(known[counts > 1][kept], fitted(inputs[:, kept], folds >= 0).astype(np.float32)), impressions


def _fit_reader(model: LanguageModel, graded: Graded, impressions: Floats, config: JudgeConfig) -> Floats:
    """The judge's head. The reader studies the rewrites of the best first impression, as it will be shown those."""
    by_source = defaultdict(list)
    for index in np.argsort(-impressions)[: config.read].tolist():
        by_source[graded[index][0].edit.source].append(index)
    sentences = [
        (Passages.of(model.format, [graded[index][0].edit for index in own]), own) for own in by_source.values()
    ]
    network = model.causal_lm
    targets = torch.tensor([(grade.chance_usable, grade.good) for _, grade in graded], device=network.device)
    first = torch.from_numpy(impressions).to(network.device)
    # The second output, for "good", is only there to teach the reader what nonsense looks like.
    pooled_weights = torch.zeros(2 * network.get_output_embeddings().weight.shape[1], 2, device=network.device)
    line = torch.tensor([[1.0, 1.0], [0.0, 2.0]], device=network.device)

    def loss_of(batch: Sequence[tuple[Passages, list[int]]]) -> torch.Tensor:
        with autocast(network.device):
            states = tree_states(network, [passages.tree for passages, _ in batch])
        pooled = [
            torch.from_numpy(passages.pooling).to(own.device) @ own.float()
            for (passages, _), own in zip(batch, states, strict=True)
        ]
        indices = [index for _, own in batch for index in own]
        logits = torch.cat(pooled).reshape(len(indices), -1) @ pooled_weights + first[indices, None] * line[0] + line[1]
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[indices])

    rng = random.Random(config.seed)
    batches = shuffled_batches(sentences, lambda own: len(own[0].tree), config.batch_size, config.epochs, rng)
    groups = [
        {"params": [own for own in network.parameters() if own.requires_grad], "lr": config.learning_rate},
        {"params": [pooled_weights.requires_grad_()], "lr": config.learning_rate},
        {"params": [line.requires_grad_()], "lr": 10 * config.learning_rate},
    ]
    minimise(loss_of, batches, groups, "judge")
    return torch.cat([pooled_weights[:, 0], line[:, 0]]).detach().cpu().numpy()
