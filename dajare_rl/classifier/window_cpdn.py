"""The default network: a small CPDN over one candidate's window, with its words and measurements beside it.

It is written once, in the operations that NumPy and torch share, and `xp` is either module. Training runs it on
torch; detection runs it on NumPy, and so starts without torch's import time.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from dajare_rl.classifier.features import BEAT_IDS, FEATURES, ROLE_IDS, WINDOW, WORD_IDS, WORDS

Array = Any

WIDTH = 16
_HEADS = 4
_HEAD_WIDTH = 8
_KERNEL = 3
_FILTERS = 12
_POOLED = (WINDOW - _KERNEL + 1) // 2
_FEATURE_TOKENS = 8
_HIDDEN = 96

SHAPES = {
    "beats": (BEAT_IDS, WIDTH),
    "roles": (ROLE_IDS, WIDTH),
    "words": (WORD_IDS, WIDTH),
    "features.weight": (FEATURES, _FEATURE_TOKENS * WIDTH),
    "features.bias": (_FEATURE_TOKENS * WIDTH,),
    "heads.weight": (WIDTH, _HEADS * _HEAD_WIDTH),
    "heads.bias": (_HEADS * _HEAD_WIDTH,),
    "convolution.weight": (_KERNEL**2 * (_HEADS + 2), _FILTERS),
    "convolution.bias": (_FILTERS,),
    "hidden.weight": (_POOLED**2 * _FILTERS + (_FEATURE_TOKENS + WORDS) * WIDTH, _HIDDEN),
    "hidden.bias": (_HIDDEN,),
    "output.weight": (_HIDDEN, 1),
    "output.bias": (1,),
}


def embed(xp: ModuleType, weights: Mapping[str, Array], batch: Mapping[str, Array]) -> Array:
    """(N, tokens, WIDTH): the beats, the features and the words. Features become tokens so that VAT perturbs them."""
    beats = _rows(weights["beats"], batch["beats"]) + _rows(weights["roles"], batch["roles"])
    features = _linear(weights, "features", batch["features"]).reshape(-1, _FEATURE_TOKENS, WIDTH)
    sound, tag, word = (_rows(weights["words"], batch["words"][..., n]) for n in range(3))
    return xp.concatenate([beats, features, sound + tag + word], 1)


def decide(xp: ModuleType, weights: Mapping[str, Array], embeddings: Array, batch: Mapping[str, Array]) -> Array:
    """One logit for each candidate."""
    count = len(embeddings)
    heads = xp.tanh(_linear(weights, "heads", embeddings[:, : 2 * WINDOW])) * (batch["beats"] > 0)[..., None]
    heads = heads.reshape(count, 2 * WINDOW, _HEADS, _HEAD_WIDTH).swapaxes(1, 2)
    similarity = heads[:, :, :WINDOW] @ heads[:, :, WINDOW:].swapaxes(2, 3) / _HEAD_WIDTH**0.5

    # The image is (channel, row, column, N). With the candidates last, NumPy copies patches in long runs.
    image = xp.concatenate([similarity, xp.moveaxis(batch["path"], 3, 1)], 1)
    image = xp.moveaxis(image, 0, 3).flatten().reshape(-1, WINDOW, WINDOW, count)
    size = 2 * _POOLED
    patches = xp.concatenate([image[:, i : i + size, j : j + size] for i in range(_KERNEL) for j in range(_KERNEL)])
    maps = (weights["convolution.weight"].T @ patches.reshape(len(patches), -1)).reshape(-1, size, size, count)
    maps = xp.maximum(maps[:, ::2], maps[:, 1::2])
    maps = xp.maximum(maps[:, :, ::2], maps[:, :, 1::2]).reshape(_FILTERS, -1, count)
    maps = maps.swapaxes(0, 2) + weights["convolution.bias"]

    joined = xp.concatenate([maps.reshape(count, -1), embeddings[:, 2 * WINDOW :].reshape(count, -1)], -1)
    hidden = _linear(weights, "hidden", joined.clip(min=0)).clip(min=0)
    return _linear(weights, "output", hidden)[:, 0]


def _rows(table: Array, ids: Array) -> Array:
    # In NumPy, indexing is several times slower than `take`.
    return table.take(ids, 0) if isinstance(table, np.ndarray) else table[ids]


def _linear(weights: Mapping[str, Array], name: str, x: Array) -> Array:
    # NumPy only calls BLAS once if the input has two dimensions.
    flat = x.reshape(-1, x.shape[-1]) @ weights[f"{name}.weight"] + weights[f"{name}.bias"]
    return flat.reshape(*x.shape[:-1], -1)
