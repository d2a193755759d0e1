"""How well scores agree with labels."""

from collections.abc import Sequence

from dajare_rl.classifier.detector import THRESHOLD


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
