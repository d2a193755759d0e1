"""Turn a network's logits into scores, and measure how well those agree with labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from dajare_rl.classifier.checkpoint import Checkpoint
from dajare_rl.classifier.detector import THRESHOLD, Detector, batches, sigmoid
from dajare_rl.classifier.training.examples import Dataset
from dajare_rl.classifier.training.recipe import Example
from dajare_rl.phonetics.transcript import Bools, Floats

_LEAST_TO_CALIBRATE = 20
"""Validation texts of each class. Two parameters fitted on fewer would do more harm than good."""
_MARGIN = 1e-3


def calibrate(checkpoint: Checkpoint, dataset: Dataset, false_alarms: float) -> Checkpoint:
    """Platt's scaling with the classes weighted equally. Calibration sentences, if any, then move the threshold."""
    labels, logits = _validation_logits(checkpoint, dataset.validation)
    judged = np.isfinite(logits)
    if np.bincount(labels[judged], minlength=2).min() >= _LEAST_TO_CALIBRATE:
        weights = len(labels) / 2 / np.bincount(labels)[labels[judged].astype(int)]
        platt = LogisticRegression().fit(logits[judged, None], labels[judged], weights)
        checkpoint = replace(checkpoint, slope=float(platt.coef_[0, 0]), intercept=float(platt.intercept_[0]))
    ordinary = _logits(checkpoint, dataset.calibration)
    # A threshold can only be set where enough of the sentences have a candidate.
    if len(ordinary) and np.isfinite(highest := np.quantile(ordinary, 1 - false_alarms, method="higher")):
        checkpoint = replace(checkpoint, intercept=checkpoint.intercept - float(highest) - _MARGIN)
    return checkpoint


def validate(checkpoint: Checkpoint, examples: Sequence[Example]) -> dict[str, float]:
    labels, logits = _validation_logits(checkpoint, examples)
    return classification_metrics(labels.tolist(), sigmoid(logits).tolist())


def classification_metrics(labels: Sequence[bool], scores: Sequence[float]) -> dict[str, float]:
    """Precision and F1 are those of a set with as many puns as others, so that sets of any ratio compare."""
    accepted = {
        label: [score >= THRESHOLD for own, score in zip(labels, scores, strict=True) if own == label]
        for label in (True, False)
    }
    recall, false_alarms = (sum(accepted[label]) / max(len(accepted[label]), 1) for label in (True, False))
    return {
        "precision": recall / (recall + false_alarms) if recall else 0.0,
        "recall": recall,
        "specificity": 1 - false_alarms,
        "f1": 2 * recall / (1 + recall + false_alarms),
    }


def _validation_logits(checkpoint: Checkpoint, examples: Sequence[Example]) -> tuple[Bools, Floats]:
    puns, others = ([example.text for example in examples if example.is_pun == label] for label in (True, False))
    for_puns = checkpoint.for_counted_puns()
    return np.arange(len(examples)) < len(puns), np.concatenate([_logits(for_puns, puns), _logits(checkpoint, others)])


def _logits(checkpoint: Checkpoint, texts: Sequence[str]) -> Floats:
    detector = Detector(checkpoint)
    return np.concatenate([np.zeros(0), *(detector.judge(batch)[1] for batch in batches(texts))])
