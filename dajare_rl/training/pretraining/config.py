"""The settings of pretraining. They stand apart from the trainer so that `--help` loads no torch."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from dajare_rl.errors import DajareError, require, require_seed

LIMITS = {
    "vocabulary": (300, 250_000),  # the control tokens and the bytes take 263
    "layers": (1, 48),
    "width": (8, 2048),
    "positions": (64, 2048),
    "batch_size": (1, 4096),
    "workers": (0, 256),
}


@dataclass(frozen=True, kw_only=True)
class PretrainConfig:
    """Train a tokenizer and a base model on plain Japanese text. The default shape is the bundled model's."""

    input: list[Path] | Path
    """A text file or a folder of .txt files, or several as "[a.txt, b]". Lines are split into sentences."""
    output: Path
    """The folder for the model."""
    column: str | None = None
    """The column that holds the text, if the files are tables."""
    paraphrases: Path | None = None
    """A table with the columns source and target, whose two sentences mean the same."""
    weights: dict[str, tuple[float, float]] = field(default_factory=dict)
    """By input, how often a sentence is drawn in the first three quarters of the run and in the last. Else 1 and 1."""
    epochs: float = 3.0
    """The length of the run. An epoch is as many examples as the text has sentences."""
    steps: int | None = None
    """The length of the run in steps, which wins over epochs."""
    batch_size: int = 8
    """Rows in a step, each packed with examples. The default suits a CPU; the bundled model had 384 on a GPU."""
    learning_rate: float = 3e-3
    """The peak rate, of both Muon and AdamW."""
    vocabulary: int = 16_000
    """The most pieces that the tokenizer gets. A small text gives fewer."""
    layers: int = 8
    """Transformer blocks."""
    width: int = 384
    """The size of a hidden state."""
    heads: int = 6
    """Attention heads. They must divide the width."""
    positions: int = 256
    """Tokens in a row, and the most that the model can ever read."""
    dropout: float = 0.1
    """On what each attention and feed-forward layer adds."""
    save_every: int = 500
    """Steps between measuring perplexity and saving the model."""
    workers: int = 0
    """Processes that prepare batches, which a GPU needs to stay busy. They do not change the result."""
    seed: int = 42
    """Seeds the weights, the examples and the dropout."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        positive = ("epochs", "steps", "learning_rate", "heads", "save_every")
        require(self, "above 0 and below a billion", lambda value: value is None or 0 < value < 1e9, *positive)
        for name, (least, most) in LIMITS.items():
            require(self, f"from {least} to {most}", range(least, most + 1).__contains__, name)
        require(self, f"a multiple of heads ({self.heads})", lambda value: value % self.heads == 0, "width")
        require(self, "at least 0 and below 1", lambda value: 0 <= value < 1, "dropout")
        require(self, "one or more files or folders", bool, "input")
        require_seed(self.seed)
        for name, weights in self.weights.items():
            if Path(name) not in self.inputs:
                raise DajareError(f"weights names {name}, which is not in input; spell it as it stands there")
            if not (all(0 <= weight < math.inf for weight in weights) and any(weights)):
                raise DajareError(f"the weights of {name} must be 0 or more and not both 0, not {list(weights)}")
        if not all(map(any, zip(*self.inputs.values(), strict=True))):
            raise DajareError("in each of the two phases, some input needs a weight above 0")

    @property
    def inputs(self) -> dict[Path, tuple[float, float]]:
        """Each input with its weights."""
        weights = {Path(name): pair for name, pair in self.weights.items()}
        paths = [self.input] if isinstance(self.input, Path) else self.input
        return {path: weights.get(path, (1.0, 1.0)) for path in paths}
