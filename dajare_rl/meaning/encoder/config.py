"""Settings for training a sentence encoder. They stand apart from the trainer so that `--help` loads no torch."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from dajare_rl.assets import SENTENCE_ENCODER
from dajare_rl.errors import require, require_seed

Architecture = Literal["bilstm", "transformer"]
Basis = Literal["none", "neighbours", "language-model", "standard"]
MAX_SUBSTITUTES = 50
MAX_HIDDEN_SIZE = 4096


@dataclass(frozen=True)
class Recipe:
    model: str
    epochs: int
    learning_rate: float


RECIPES = {
    "bilstm": Recipe("base", 4, 2e-3),
    "transformer": Recipe(SENTENCE_ENCODER, 1, 5e-5),
}


@dataclass(frozen=True, kw_only=True)
class EncoderConfig:
    """Train a sentence encoder on entailment pairs, and save it as a sentence-transformers model."""

    pairs: Path
    """A table with the columns premise, hypothesis and label (entailment, neutral or contradiction)."""
    output: Path
    """The folder for the encoder. It must be new or empty."""
    validation: Path | None = None
    """Pairs to measure accuracy on. The default holds out a tenth of `pairs`."""
    architecture: Architecture = "bilstm"
    """InferSent's BiLSTM with max pooling, or a pretrained transformer to fine-tune."""
    model: str | None = None
    """The model that lends the BiLSTM its word vectors (base), or the transformer (multilingual MiniLM)."""
    hidden_size: int = 128
    """The BiLSTM's width in each direction."""
    basis: Basis = "none"
    """Where a word may be pushed: nowhere, towards its neighbours, towards a language model's guesses, or anywhere."""
    epsilon: float = 0.1
    """The L2 length of a sentence's perturbation, in units of the word vectors' root mean square."""
    substitutes: int = 10
    """k, the number of neighbours or guesses for each word."""
    language_model: str = "base"
    """The causal language model that guesses: base, a folder or a Hugging Face name."""
    cosine_weight: float = 0.0
    """The weight of a further loss, which ranks entailed pairs above the others by cosine."""
    epochs: int | None = None
    """Passes over the pairs. The default is 4 for the BiLSTM and 1 for a transformer."""
    batch_size: int = 32
    """Pairs in a step."""
    learning_rate: float | None = None
    """The encoder's peak rate. The default is 2e-3 for the BiLSTM and 5e-5 for a transformer."""
    seed: int = 0
    """Fixes the held-out pairs, the initial weights and the order of the batches."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        for name, choices in (("architecture", get_args(Architecture)), ("basis", get_args(Basis))):
            require(self, f"one of {', '.join(choices)}", choices.__contains__, name)
        positive = ("epsilon", "epochs", "batch_size", "learning_rate")
        require(self, "above 0", lambda value: value is None or 0 < value < math.inf, *positive)
        require(self, "0 or more", lambda value: 0 <= value < math.inf, "cosine_weight")
        require(self, f"from 1 to {MAX_SUBSTITUTES}", lambda value: 1 <= value <= MAX_SUBSTITUTES, "substitutes")
        require(self, f"from 1 to {MAX_HIDDEN_SIZE}", lambda value: 1 <= value <= MAX_HIDDEN_SIZE, "hidden_size")
        require_seed(self.seed)

    @property
    def recipe(self) -> Recipe:
        """The settings whose defaults depend on the architecture."""
        usual = RECIPES[self.architecture]
        return Recipe(self.model or usual.model, self.epochs or usual.epochs, self.learning_rate or usual.learning_rate)
