"""The judge's first impression: a logistic regression on named features, which takes no pass through a network."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dajare_rl.generation.entries import Pun
from dajare_rl.generation.hashing import hashes
from dajare_rl.models.bundled import Floats
from dajare_rl.reward.features import features

Keys = NDArray[np.uint32]


def feature_table(puns: Iterable[Pun]) -> tuple[NDArray[np.intp], Keys, Floats]:
    """Every feature of every pun, as three columns: the pun's index, the feature's hash, and its value."""
    keys, values = [], []
    for pun in puns:
        found = features(pun)
        keys.append(np.array(hashes(found), np.uint32))
        values.append(np.array(list(found.values()), np.float32))
    return np.repeat(np.arange(len(keys)), list(map(len, keys))), np.concatenate(keys), np.concatenate(values)


@dataclass(frozen=True)
class Regression:
    keys: Keys
    """The hashes of the features that have a weight, in ascending order."""
    weights: Floats

    @classmethod
    def of(cls, named: Mapping[str, float]) -> "Regression":
        keys = np.array(hashes(named), np.uint32)
        order = np.argsort(keys)
        return cls(keys[order], np.array(list(named.values()), np.float32)[order])

    def logits(self, puns: Sequence[Pun]) -> Floats:
        if not puns:
            return np.zeros(0, np.float32)
        rows, keys, values = feature_table(puns)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        terms = (self.keys[places] == keys) * self.weights[places] * values
        return np.bincount(rows, terms, len(puns)).astype(np.float32)
