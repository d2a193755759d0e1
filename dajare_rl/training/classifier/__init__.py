"""Training of the pun detector, behind `dajare train-classifier`."""

from dajare_rl.training.classifier.config import ClassifierConfig
from dajare_rl.training.classifier.trainer import train_classifier

__all__ = ["ClassifierConfig", "train_classifier"]
