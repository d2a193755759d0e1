"""The settings of fine-tuning, DPO and `propose`. They stand apart so that `--help` loads no torch."""

from dataclasses import dataclass, field
from pathlib import Path

from dajare_rl.assets import LABELS, PROMPTS
from dajare_rl.errors import require, require_seed


@dataclass(frozen=True, kw_only=True)
class SupervisedConfig:
    output: Path
    """The folder for the policy."""
    model: str = "base"
    """The model to start from: base, sft, ppo, a folder or a Hugging Face name."""
    pairs: list[Path] = field(default_factory=list)
    """Your own pun pairs."""
    labels: list[Path] = field(default_factory=lambda: [LABELS])
    """Graded rewrites: tables, or folders of them."""
    judge: Path | None = None
    """The judge whose first impression the policy consults. The default is the bundled one."""
    limit: int | None = 8000
    """Learn only this many examples, drawn at random."""
    lora_rank: int = 24
    """The rank of a new adapter, or 0 to train every weight. A model that has an adapter keeps it."""
    epochs: float = 1.0
    """Passes over the examples."""
    batch_size: int = 16
    """Examples in a step."""
    learning_rate: float | None = None
    """The peak rate. With an adapter, or with every weight: 1e-3 or 1e-5 for finetune, and 2e-4 or 1e-6 for dpo."""
    seed: int = 42
    """Seeds the adapter, the draw and the order of examples."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        require(self, "above 0", lambda v: v is None or v > 0, "limit", "epochs", "batch_size", "learning_rate")
        require(self, "0 or more", lambda value: value >= 0, "lora_rank")
        require_seed(self.seed)


@dataclass(frozen=True, kw_only=True)
class FinetuneConfig(SupervisedConfig):
    """Fine-tune a language model on pun pairs and usable rewrites. An example is a sentence with its rewrites."""

    rewrites: Path | None = None
    """A table of `source` and `pun`, as build-pairs writes, to learn in place of those. It needs `plan: false`."""
    plan: bool = True
    """Teach it to write one of the dictionary's edits. False teaches `source[SEP]rewrite`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "false with rewrites, which name no phrase", lambda plan: not (plan and self.rewrites), "plan")


@dataclass(frozen=True, kw_only=True)
class DPOConfig(SupervisedConfig):
    """Tune a fine-tuned policy by DPO. An example is a usable and an unusable rewrite of the same sentence."""

    model: str = "sft"
    """The fine-tuned policy to start from: sft or a folder."""
    beta: float = 0.5
    """How firmly the policy is held to its start."""
    sft_weight: float = 0.1
    """Weight of the plain loss on the usable rewrite, since DPO alone can make both rewrites less likely."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "above 0", lambda value: value > 0, "beta")
        require(self, "0 or more", lambda value: value >= 0, "sft_weight")


@dataclass(frozen=True, kw_only=True)
class ProposeConfig:
    """Write a shuffled sheet of a policy's rewrites, with an empty column for the grades."""

    output: Path
    """The .tsv or .csv file to write."""
    model: str = "ppo"
    """The policy: sft, ppo or a folder."""
    prompts: Path = PROMPTS
    """Ordinary sentences to rewrite."""
    column: str | None = None
    """The column of `prompts` that holds them, if it is a table."""
    pairs: list[Path] = field(default_factory=list)
    """Your own pun pairs."""
    judge: Path | None = None
    """The judge that ranks the rewrites. The default is the bundled one."""
    sentences: int = 1000
    """How many sentences to draw."""
    best: int = 3
    """How many of a sentence's top-ranked rewrites to list. Grades of them catch a policy that games the judge."""
    others: int = 1
    """How many more to draw at random, so that phrases which the judge undervalues get a hearing."""
    seed: int = 42
    """Seeds the draw."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        require(self, "at least 1", lambda value: value >= 1, "sentences")
        require(self, "0 or more", lambda value: value >= 0, "best", "others")
        require_seed(self.seed)
