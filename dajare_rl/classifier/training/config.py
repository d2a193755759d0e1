"""Settings for training a detector."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from dajare_rl.adversarial.vat import VATConfig
from dajare_rl.classifier.checkpoint import Architecture
from dajare_rl.errors import DajareError, require, require_seed

Ratio = Literal["natural", "balanced"]


@dataclass(frozen=True, kw_only=True)
class ClassifierConfig:
    """The bundled detector was trained with these defaults and a corpus, as docs/detector.md shows."""

    output: Path = Path("runs/detector")
    """The folder to write. It must be new or empty."""
    architecture: Architecture = "window-cpdn"
    """The default, which judges what the aligner finds, or one of the PPO paper's networks over the whole reading."""
    ratio: Ratio = "natural"
    """Train on the classes as they come, or cut the larger one down to the size of the smaller."""
    data: Path | None = None
    """Your own table, with the columns text and label (1 for a pun, 0 for none), in place of the bundled data."""
    add_bundled: bool = False
    """Train on the bundled data as well as on `data`."""
    corpus: list[Path] = field(default_factory=list)
    """Files of ordinary sentences. Two thirds are counted in place of the bundled counts, and the rest are mined."""
    held_out: list[Path] = field(default_factory=list)
    """Files of texts to keep out of the corpus, such as those that you will measure on."""
    calibration: Path | None = None
    """Ordinary sentences on which to set the threshold. The bundled data has its own."""
    false_alarms: float = 0.02
    """The share of the calibration sentences that may pass for puns."""
    mined: int = 15_000
    """The hardest ordinary sentences that a round trains on, beside as many random ones."""
    unlabelled: Path | None = None
    """Sentences with no labels, which only the adversarial loss uses."""
    max_examples: int | None = None
    """Train on a random sample of this many texts."""
    epochs: int = 7
    """Passes over the training texts, each a round of mining."""
    batch_size: int = 256
    """Texts in one step."""
    learning_rate: float = 4e-3
    """AdamW's peak rate, which warms up and then falls to zero."""
    weight_decay: float = 0.1
    """AdamW's weight decay."""
    vat: VATConfig = field(default_factory=VATConfig)
    """Virtual adversarial training."""
    seed: int = 0
    """Fixes the synthetic data, the initial weights and the order of the batches."""

    def __post_init__(self) -> None:
        for name, choices in (("architecture", get_args(Architecture)), ("ratio", get_args(Ratio))):
            require(self, f"one of {', '.join(choices)}", choices.__contains__, name)
        require(self, "positive", lambda value: 0 < value < float("inf"), "epochs", "batch_size", "learning_rate")
        require(self, "at least 2", lambda value: value is None or value >= 2, "max_examples")
        require(self, "from 0 to 1", lambda value: 0 <= value <= 1, "weight_decay")
        require(self, "between 0 and 1", lambda value: 0 < value < 1, "false_alarms")
        require(self, "at least 1", lambda value: value >= 1, "mined")
        require_seed(self.seed)
        if self.unlabelled and self.vat.form == "none":
            raise DajareError("unlabelled text is used only by VAT, and vat.form is none")
