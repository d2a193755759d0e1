"""The reward's parts and their weights, and the settings of the judge's training."""

import math
from dataclasses import dataclass, field, fields
from pathlib import Path

from dajare_rl.assets import LABELS
from dajare_rl.errors import require, require_seed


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
    """The judge's probability that the pun is usable, or 0 if the rewrite is no legal edit."""
    custom: list[CustomReward] = field(default_factory=list)
    """Your own functions."""
    detector: str | None = None
    """The detector behind `pun`: cpdn, simple-cpdn or a folder. The default is that of `dajare detect`."""
    encoder: str | None = None
    """The sentence-transformers model behind `similarity`. The default is the bundled token vectors."""
    judge: Path | None = None
    """The judge behind `quality`. The default is the bundled one."""

    @property
    def built_in(self) -> list[str]:
        """The names of the parts that have a weight here."""
        return [own.name for own in fields(self) if own.type is float]

    def __post_init__(self) -> None:
        require(self, "0 or more", lambda value: 0 <= value < math.inf, *self.built_in)


@dataclass(frozen=True, kw_only=True)
class JudgeConfig:
    """Train the judge that scores puns and gives the quality reward."""

    output: Path
    """The folder for the judge."""
    labels: list[Path] = field(default_factory=lambda: [LABELS])
    """Graded rewrites: tables, or folders of them."""
    pairs: list[Path] = field(default_factory=list)
    """Your own pun pairs, if the graded rewrites use them."""
    model: str = "base"
    """The language model under the reader."""
    lora_rank: int = 8
    """The rank of the reader's adapter."""
    read: int = 60_000
    """How many rewrites the reader learns from. The regression learns from all."""
    epochs: float = 1.0
    """The reader's passes over them."""
    batch_size: int = 12
    """Sentences in a step, each with its rewrites."""
    learning_rate: float = 1e-3
    """The peak rate."""
    seed: int = 42
    """Seeds the adapter and the order of batches."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        require(self, "above 0", lambda value: value > 0, "lora_rank", "read", "epochs", "batch_size", "learning_rate")
        require_seed(self.seed)
