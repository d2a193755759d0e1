"""A small bundled sentence encoder: the mean of one vector for each token, distilled from a larger encoder."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from dajare_rl.assets import TOKEN_VECTORS
from dajare_rl.models.bundled import bundled_format

Vector = NDArray[np.float32]


class TokenVectors:
    def __init__(self, path: Path = TOKEN_VECTORS) -> None:
        self.table = load(path.read_bytes())["vectors"].astype(np.float32)
        self.vector = lru_cache(maxsize=1 << 15)(self._vector)

    def _vector(self, text: str) -> Vector:
        """Of length 1, or all zero for a text with no token."""
        total: Vector = self.table[list(bundled_format().encode(text))].sum(0)
        return total / max(float(np.linalg.norm(total)), 1e-9)

    def cosines(self, firsts: Sequence[str], seconds: Sequence[str]) -> list[float]:
        return [float(self.vector(a) @ self.vector(b)) for a, b in zip(firsts, seconds, strict=True)]


@cache
def bundled_vectors() -> TokenVectors:
    return TokenVectors()
