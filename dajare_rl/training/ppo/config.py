"""The settings of a PPO run."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from dajare_rl.assets import PROMPTS
from dajare_rl.errors import DajareError, require, require_seed
from dajare_rl.generation.config import DecodingConfig
from dajare_rl.reward.config import RewardConfig

RUNS = Path("runs")
CONFIG = "config.yaml"


@dataclass(frozen=True, kw_only=True)
class PPOConfig:
    """The algorithm."""

    episodes: int = 8192
    """Episodes in the whole run, rounded up to whole updates."""
    batch_size: int = 256
    """Episodes in an update, over all processes."""
    samples_per_prompt: int = 8
    """Episodes that share one sentence."""
    compare_samples: bool = True
    """Score an episode against any other samples of its sentence, so that easy and hard sentences weigh alike."""
    epochs: int = 1
    """Passes over each batch."""
    minibatches: int = 2
    """Optimiser steps in a pass."""
    micro_batch_size: int = 16
    """Sequences in one forward pass, of which a sentence's edits are one. It sets the memory, not the gradient."""
    lora_rank: int = 24
    """The rank of a new adapter, or 0 to train every weight. A model that has an adapter keeps it."""
    optimizer: Literal["adam", "radam"] = "adam"
    """Adam, or RAdam as in configs/paper.yaml."""
    learning_rate: float = 5e-4
    """The policy's rate, which falls in a straight line to 0."""
    head_learning_rate: float = 0.2
    """The rate of the head that weighs an edit's traits, which falls likewise."""
    value_learning_rate: float = 1e-3
    """The value head's rate, which falls likewise."""
    value_width: int = 256
    """The value head's hidden layer."""
    gamma: float = 1.0
    """The discount."""
    gae_lambda: float = 1.0
    """GAE's trade between bias and variance. A free rewrite is paid some 30 tokens after its first choice."""
    clip: float = 0.2
    """How far the probability ratio, and the value, may move on one batch."""
    value_weight: float = 0.5
    """Weight of the value loss."""
    entropy_weight: float = 0.0
    """Weight of the entropy bonus."""
    kl_weight: float = 0.03
    """What a nat of divergence from the starting policy costs in reward."""
    max_grad_norm: float = 1.0
    """The gradient is scaled down to this norm."""

    @property
    def updates(self) -> int:
        return math.ceil(self.episodes / self.batch_size)

    def __post_init__(self) -> None:
        counts = ("episodes", "batch_size", "samples_per_prompt", "epochs", "minibatches", "micro_batch_size")
        require(self, "at least 1", lambda value: value >= 1, *counts, "value_width")
        require(
            self, "above 0", lambda value: value > 0, "learning_rate", "value_learning_rate", "clip", "max_grad_norm"
        )
        require(
            self,
            "0 or more",
            lambda value: value >= 0,
            "lora_rank",
            "head_learning_rate",
            "value_weight",
            "entropy_weight",
            "kl_weight",
        )
        require(self, "from 0 to 1", lambda value: 0 <= value <= 1, "gamma", "gae_lambda")
        require(self, "at most batch_size", lambda value: value <= self.batch_size, "minibatches")


@dataclass(frozen=True, kw_only=True)
class ValidationConfig:
    """Validation and checkpoints."""

    every: int = 2048
    """Episodes between validations. Each one saves a checkpoint, and the policy if it is the best so far."""
    sentences: int = 128
    """Prompts kept out of training for validation, at most a fifth of them."""

    def __post_init__(self) -> None:
        require(self, "at least 1", lambda value: value >= 1, "every", "sentences")


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """Train a policy by PPO."""

    output: Path | None = None
    """The run's folder. The default is a new one under runs/."""
    model: str = "sft"
    """The starting policy: base, sft, ppo, a folder or a Hugging Face name."""
    prompts: Path = PROMPTS
    """Ordinary sentences to practise on."""
    column: str | None = None
    """The column of `prompts` that holds them, if it is a table."""
    pairs: list[Path] = field(default_factory=list)
    """Your own pun pairs, searched for echoes beside the bundled ones."""
    seed: int = 42
    """Seeds everything: one seed gives one run."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""
    threads: int | None = None
    """CPU threads for each process. The default shares out the cores, within any OMP_NUM_THREADS of yours."""
    tensorboard: bool = False
    """Also log to TensorBoard, in the run's folder."""
    ppo: PPOConfig = field(default_factory=PPOConfig)
    decoding: DecodingConfig = field(default_factory=DecodingConfig)
    reward: RewardConfig = field(default_factory=RewardConfig)
    validation: ValidationConfig = field(default_factory=ValidationConfig)

    def __post_init__(self) -> None:
        require_seed(self.seed)
        require(self, "at least 1", lambda value: value is None or value >= 1, "threads")


def new_run_path() -> Path:
    return RUNS / datetime.now().strftime("ppo-%Y%m%d-%H%M%S")


def run_to_resume(output: Path | None) -> Path:
    """The folder `output`, or else the latest under runs/."""
    found = [output / CONFIG] if output else sorted(RUNS.glob(f"ppo-*/{CONFIG}"))
    if not found or not found[-1].is_file():
        raise DajareError(f"there is no run to resume in {output or RUNS}")
    return found[-1].parent
