"""Give any pun a quality from 0 to 1, with no source sentence to compare it to."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load

from dajare_rl.assets import RATER
from dajare_rl.classifier.counts import CountTable, bigram_codes, word_codes
from dajare_rl.classifier.detector import THRESHOLD, Detector, batches, sigmoid
from dajare_rl.classifier.features import FEATURES, Arrays
from dajare_rl.classifier.fluency import MEASURES, STATE_WIDTH, Fluency
from dajare_rl.errors import DajareError, first_line
from dajare_rl.phonetics.transcript import Floats, Transcript
from dajare_rl.phonetics.word_codes import Is

MAX_RATED_CHARACTERS = 500
WEIGHTS = "rater.safetensors"
WORDING = 11
INPUTS = FEATURES + WORDING + MEASURES + STATE_WIDTH
_SHAPES = {"mean": (INPUTS,), "scale": (INPUTS,), "weight": (INPUTS, 2), "bias": (2,)}
"""The two outputs are the mark from 1 to 5, and the logit that the text makes sense."""
_FURTHEST = 4
"""Standard deviations. A linear model must not reward an input for being unlike all that it was fitted on."""
_MIDDLE_MARK, _STEEPNESS = 2.8, 1.2
_MARK_PER_LOGIT, _USUAL_LOGIT, _HIGHEST_LOGIT = 0.08, 4, 9
"""A pun that the detector is surer of is easier to hear. This cannot be fitted on puns that it was trained on."""
_COMMON_LEVEL = 3
_GLOSS = re.compile("[(（].+[)）]")


class Evidence(NamedTuple):
    inputs: Floats
    """(N, INPUTS): the detector's features of each text's best candidate, `_wording` and `Fluency.measure`."""
    logits: Floats
    """The detector's. A text with no candidate has -inf, and inputs of 0."""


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
        weights, (inputs, logits) = self._weights, gather(texts, self._detector, self._fluency)
        mark, sense = (standardise(inputs, weights["mean"], weights["scale"]) @ weights["weight"] + weights["bias"]).T
        mark += _MARK_PER_LOGIT * (np.minimum(logits, _HIGHEST_LOGIT) - _USUAL_LOGIT)
        return list((sigmoid(_STEEPNESS * (mark - _MIDDLE_MARK)) * _gate(logits) * _gate(sense)).tolist())


def gather(texts: Sequence[str], detector: Detector, fluency: Fluency) -> Evidence:
    views, logits, best = detector.judge(texts)
    heard = np.flatnonzero(np.isfinite(logits)).tolist()
    inputs = np.zeros((len(texts), INPUTS))
    assert detector.checkpoint.counts
    wording = _wording(views.transcript, detector.checkpoint.counts.ordinary)[heard]
    surprise = fluency.measure([texts[n] for n in heard])
    inputs[heard] = np.hstack([views.arrays["features"][best[heard]], wording, surprise])
    return Evidence(inputs, logits)


def _wording(transcript: Transcript, ordinary: CountTable) -> Floats:
    """(N, WORDING): whether each text is a sentence of words that people use, or needs non-words and a gloss."""
    words = np.arange(transcript.edges[len(transcript.texts)])
    words = words[(transcript.words["beats"][words] > 0) & ~transcript.has(words, Is.EDGE)]
    alone, in_company = (ordinary.levels(codes(transcript, words)) for codes in (word_codes, bigram_codes))
    in_hiragana = ~transcript.has(words, Is.KANJI | Is.KATAKANA)

    def total(values: np.ndarray) -> Floats:
        return np.bincount(transcript.line_of[words], values, len(transcript.texts)).astype(float)

    size = np.maximum(total(np.ones(len(words))), 1)
    columns = [
        [_GLOSS.search(text) is not None for text in transcript.texts],
        total(~transcript.has(words, Is.KNOWN)) > 0,
        total(transcript.has(words, Is.VERB | Is.ADJECTIVE)) > 0,
        *(np.minimum(total(transcript.has(words, trait)), 2) for trait in (Is.NAME, Is.CASE_MARKER)),
        np.minimum(total(in_hiragana & (alone < _COMMON_LEVEL)), 2),
        np.log1p(total(in_hiragana & (in_company == 0))),
        np.log1p(total(in_company > _COMMON_LEVEL)),
        *(total(values) / size for values in (alone, in_company, in_company == 0)),
    ]
    return np.array(columns, float).T


def standardise(inputs: Floats, mean: Floats, scale: Floats) -> Floats:
    return ((inputs - mean) / scale).clip(-_FURTHEST, _FURTHEST)


def _gate(logits: Floats) -> Floats:
    """1 for what is likelier than not, and falling fast below that."""
    return np.minimum(sigmoid(logits) / THRESHOLD, 1) ** 2
