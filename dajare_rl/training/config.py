"""The settings of fine-tuning, DPO and the judge. They stand apart so that `--help` loads no torch."""

from dataclasses import dataclass, field
from pathlib import Path

from dajare_rl.assets import LABELS, PROMPTS
from dajare_rl.errors import require, require_seed


@dataclass(frozen=True, kw_only=True)
class FinetuneConfig:
    """Fine-tune a language model on pun pairs."""

    output: Path
    """The folder for the policy."""
    model: str = "base"
    """The model to start from: base, sft, ppo, a folder or a Hugging Face name."""
    pairs: list[Path] = field(default_factory=list)
    """Your own pun pairs, learned beside the bundled ones."""
    labels: list[Path] = field(default_factory=lambda: [LABELS])
    """Labelled rewrites. The good ones are learned too, which teaches where a phrase goes in other sentences."""
    rewrites: Path | None = None
    """A table of `source` and `pun`, as build-pairs writes, to learn in place of all those. It needs `plan: false`."""
    limit: int | None = None
    """Learn only this many examples, drawn at random."""
    plan: bool = True
    """Teach plan-then-write. False teaches the paper's `source[SEP]rewrite`."""
    lora_rank: int = 24
    """The adapter's rank, or 0 to train every weight."""
    epochs: float = 2.0
    """Passes over the examples."""
    batch_size: int = 32
    """Examples in a step."""
    learning_rate: float | None = None
    """The peak rate. The default is 1e-3 for an adapter, and the paper's 1e-5 when every weight is trained."""
    seed: int = 42
    """Seeds the adapter and the order of examples."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        require(self, "above 0", lambda v: v is None or v > 0, "limit", "epochs", "batch_size", "learning_rate")
        require(self, "0 or more", lambda value: value >= 0, "lora_rank")
        require(self, "false with rewrites, which name no phrase", lambda plan: not (plan and self.rewrites), "plan")
        require_seed(self.seed)


@dataclass(frozen=True, kw_only=True)
class DPOConfig:
    """Tune a fine-tuned policy by DPO, on a good and a bad labelled rewrite of the same sentence."""

    output: Path
    """The folder for the policy."""
    model: str = "sft"
    """The fine-tuned policy to start from: sft or a folder."""
    labels: list[Path] = field(default_factory=lambda: [LABELS])
    """Labelled rewrites: tables, or folders of them."""
    pairs: list[Path] = field(default_factory=list)
    """Your own pun pairs, if the labelled rewrites use them."""
    limit: int | None = 8000
    """Learn only this many preferences, drawn at random."""
    beta: float = 0.1
    """How firmly the policy is held to its start."""
    sft_weight: float = 1.0
    """Weight of the plain loss on the good rewrite, since DPO alone can make both rewrites less likely."""
    lora_rank: int = 24
    """The rank of a new adapter, or 0 to train every weight. A model that has an adapter keeps it."""
    epochs: float = 1.0
    """Passes over the preferences."""
    batch_size: int = 16
    """Preferences in a step."""
    learning_rate: float | None = None
    """The peak rate. The default is 2e-4 for an adapter, and 1e-6 when every weight is trained."""
    seed: int = 42
    """Seeds the draw and the order of preferences."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        positive = ("limit", "beta", "epochs", "batch_size", "learning_rate")
        require(self, "above 0", lambda value: value is None or value > 0, *positive)
        require(self, "0 or more", lambda value: value >= 0, "lora_rank", "sft_weight")
        require_seed(self.seed)


@dataclass(frozen=True, kw_only=True)
class JudgeConfig:
    """Train the judge that ranks puns and gives the quality reward."""

    output: Path
    """The folder for the judge."""
    labels: list[Path] = field(default_factory=lambda: [LABELS])
    """Labelled rewrites: tables, or folders of them."""
    pairs: list[Path] = field(default_factory=list)
    """Your own pun pairs, if the labelled rewrites use them."""
    model: str = "base"
    """The language model under the reader."""
    lora_rank: int = 16
    """The rank of the reader's adapter."""
    epochs: int = 2
    """Passes over the labels."""
    batch_size: int = 32
    """Rewrites in a step."""
    learning_rate: float = 5e-4
    """The peak rate."""
    seed: int = 42
    """Seeds the adapter and the order of batches."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        require(self, "above 0", lambda value: value > 0, "lora_rank", "epochs", "batch_size", "learning_rate")
        require_seed(self.seed)


@dataclass(frozen=True, kw_only=True)
class ProposeConfig:
    """Write a shuffled sheet of a policy's rewrites, with empty columns for the labels."""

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
    """How many of a sentence's top-ranked rewrites to list. Labels on them catch a policy that games the judge."""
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
