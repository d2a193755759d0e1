"""The settings of `train-tact`. They stand apart so that `--help` loads no torch."""

from dataclasses import dataclass, field
from pathlib import Path

from dajare_rl.assets import PROMPTS, TACT
from dajare_rl.errors import require, require_seed


@dataclass(frozen=True, kw_only=True)
class TactConfig:
    """Train the network that tells whether a sentence is too grave for a joke."""

    output: Path
    """The .safetensors file to write."""
    examples: Path = TACT / "examples"
    """A folder with a .txt file of sentences for each grave topic, and light.txt and ordinary.txt."""
    corpus: list[Path] = field(default_factory=lambda: [PROMPTS])
    """Files of unlabelled, mostly ordinary sentences."""
    sentences: int = 25_000
    """How many the teacher labels of each kind: drawn from the corpus, its gravest, and spliced from examples."""
    epochs: float = 6.0
    """The student's passes over them."""
    caution: float = 1.4
    """Added to the logit of being grave. More declines more."""
    seed: int = 42
    """Seeds the weights, the draws and the order of batches."""

    def __post_init__(self) -> None:
        require(self, "above 0", lambda value: value > 0, "sentences", "epochs")
        require(self, "at least one file", bool, "corpus")
        require_seed(self.seed)
