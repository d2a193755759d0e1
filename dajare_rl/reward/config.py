"""The reward's parts and their weights."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from dajare_rl.assets import SENTENCE_ENCODER
from dajare_rl.errors import require


@dataclass(frozen=True, kw_only=True)
class CustomReward:
    function: str
    """`file.py:name` or `module:name`, called as name(sources, rewrites) and giving a number for each rewrite."""
    weight: float = 1.0
    """What it is multiplied by."""

    def __post_init__(self) -> None:
        require(self, "a finite number", math.isfinite, "weight")


@dataclass(frozen=True, kw_only=True)
class RewardConfig:
    """The reward: a weighted sum of parts that each run from 0 to 1. A part of weight 0 is not loaded."""

    pun: float = 0.25
    """The detector's score of the rewrite, less that of the source."""
    similarity: float = 0.25
    """The cosine of the sentence embeddings, times the share of content words kept."""
    length: float = 0.1
    """1 for a rewrite about as long as its source, falling as it grows or shrinks."""
    quality: float = 1.0
    """The judge's probability that a reader accepts the pun, or 0 if the rewrite fails verification."""
    custom: list[CustomReward] = field(default_factory=list)
    """Your own functions."""
    detector: str | None = None
    """The detector behind `pun`: cpdn, simple-cpdn or a folder. The default is that of `dajare detect`."""
    encoder: str = SENTENCE_ENCODER
    """The sentence-transformers model behind `similarity`."""
    judge: Path | None = None
    """The judge behind `quality`. The default is the bundled one."""

    def __post_init__(self) -> None:
        require(self, "0 or more", lambda value: 0 <= value < math.inf, "pun", "similarity", "length", "quality")
