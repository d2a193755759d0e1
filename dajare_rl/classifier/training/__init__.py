"""Training of the pun detector, behind `dajare train-classifier`."""

from dajare_rl.classifier.training.config import ClassifierConfig
from dajare_rl.classifier.training.trainer import train_classifier

__all__ = ["ClassifierConfig", "train_classifier"]
