"""Give any pun a quality from 0 to 1, with no source sentence to compare it to."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load

from dajare_rl.assets import RATER
from dajare_rl.classifier.detector import THRESHOLD, Detector, batches, sigmoid
from dajare_rl.classifier.features import FEATURES, Arrays
from dajare_rl.classifier.fluency import MEASURES, STATE_WIDTH, Fluency
from dajare_rl.errors import DajareError, first_line
from dajare_rl.phonetics.transcript import Floats

MAX_RATED_CHARACTERS = 500
WEIGHTS = "rater.safetensors"
INPUTS = FEATURES + MEASURES + STATE_WIDTH
_SHAPES = {"mean": (INPUTS,), "scale": (INPUTS,), "weight": (INPUTS, 2), "bias": (2,)}
"""The two outputs are the mark from 1 to 5, and the logit that the text makes sense."""
_FURTHEST = 4
"""Standard deviations. A linear model must not reward an input for being unlike all that it was fitted on."""
_MIDDLE_MARK, _STEEPNESS = 2.8, 1.2


class Evidence(NamedTuple):
    inputs: Floats
    """(N, INPUTS): the detector's features of each text's best candidate, and then `Fluency.measure`."""
    scores: Floats
    """The detector's. A text that scores 0 has inputs of 0."""


class Rater:
    """The quality is a predicted mark, which falls to 0 for a text that is no pun or makes no sense.

    A rater holds no state, so threads can share one.
    """

    def __init__(self, weights: Arrays) -> None:
        self._weights, self._detector, self._fluency = weights, Detector.load(), Fluency()

    @classmethod
    def load(cls, path: str | Path | None = None) -> "Rater":
        """The bundled rater, or a folder that `train_rater` wrote."""
        folder = Path(path or RATER)
        if not (folder / WEIGHTS).is_file():
            raise DajareError(f"{folder} is not a rater: it needs {WEIGHTS}")
        try:
            weights = load((folder / WEIGHTS).read_bytes())
        except (OSError, SafetensorError) as error:
            raise DajareError(f"the rater in {folder} is damaged: {first_line(error)}") from error
        shapes = {name: weight.shape for name, weight in weights.items()}
        if shapes != _SHAPES or not all(np.isfinite(weight).all() for weight in weights.values()):
            raise DajareError(f"the rater in {folder} is damaged, or is of another version; train it again")
        return cls(weights)

    def rate(self, texts: Sequence[str]) -> list[float]:
        return [quality for batch in batches(texts, MAX_RATED_CHARACTERS) for quality in self._rate(batch)]

    def _rate(self, texts: Sequence[str]) -> list[float]:
        weights, (inputs, scores) = self._weights, gather(texts, self._detector, self._fluency)
        mark, sense = (standardise(inputs, weights["mean"], weights["scale"]) @ weights["weight"] + weights["bias"]).T
        return list((sigmoid(_STEEPNESS * (mark - _MIDDLE_MARK)) * _gate(scores) * _gate(sigmoid(sense))).tolist())


def gather(texts: Sequence[str], detector: Detector, fluency: Fluency) -> Evidence:
    views, logits, best = detector.judge(texts)
    heard = np.flatnonzero(np.isfinite(logits)).tolist()
    inputs = np.zeros((len(texts), INPUTS))
    inputs[heard] = np.hstack([views.arrays["features"][best[heard]], fluency.measure([texts[n] for n in heard])])
    return Evidence(inputs, sigmoid(logits))


def standardise(inputs: Floats, mean: Floats, scale: Floats) -> Floats:
    return ((inputs - mean) / scale).clip(-_FURTHEST, _FURTHEST)


def _gate(chances: Floats) -> Floats:
    """1 for what is likelier than not, and falling fast below that."""
    return np.minimum(chances / THRESHOLD, 1) ** 2
