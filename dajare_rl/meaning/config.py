"""The settings of distillation. They stand apart so that `--help` loads no torch."""

from dataclasses import dataclass, field
from pathlib import Path

from dajare_rl.assets import SENTENCE_ENCODER
from dajare_rl.errors import require, require_seed


@dataclass(frozen=True, kw_only=True)
class DistillationConfig:
    """Distil a sentence encoder into the token vectors that the judge and the similarity reward use."""

    output: Path
    """The .safetensors file to write."""
    teacher: str = SENTENCE_ENCODER
    """A sentence-transformers model."""
    corpus: list[Path] = field(default_factory=list)
    """Files of sentences to learn from, beside the bundled prompts and pun pairs."""
    sentences: int = 30_000
    """How many sentences to draw."""
    width: int = 64
    """How many of the teacher's principal components to keep."""
    seed: int = 42
    """Seeds the draw and the order of batches."""

    def __post_init__(self) -> None:
        require(self, "at least 1", lambda value: value >= 1, "width")
        require(self, "at least 100", lambda value: value >= 100, "sentences")
        require_seed(self.seed)
