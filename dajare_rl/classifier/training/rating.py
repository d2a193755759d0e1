"""Fit the rater's two linear heads: the mark of a pun, and whether a text makes sense."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from sklearn.linear_model import LogisticRegression, Ridge

from dajare_rl.classifier.checkpoint import BUNDLED, Checkpoint
from dajare_rl.classifier.detector import Detector, batches
from dajare_rl.classifier.features import FEATURES
from dajare_rl.classifier.fluency import MEASURES, STATE_WIDTH, Fluency
from dajare_rl.classifier.rater import MAX_RATED_CHARACTERS, WEIGHTS, WORDING, Evidence, gather, standardise
from dajare_rl.classifier.training.examples import WRITTEN
from dajare_rl.classifier.training.synthesis import Synthesizer
from dajare_rl.data.pairs import digit
from dajare_rl.errors import DajareError, require_seed
from dajare_rl.io.folders import claim, staged
from dajare_rl.io.records import read_table
from dajare_rl.phonetics.transcript import Floats

_MARKS = ("1", "2", "3", "4", "5")
_LEAST_MARKED = 50
_RIDGE, _LOGISTIC_C = 3000, 0.02
_EMPHASIS = np.repeat([1, 3, 0.5], [FEATURES, WORDING + MEASURES, STATE_WIDTH])
"""Scaling an input up frees its weight from the penalty. The few measures are trusted most, the states least."""
_LEAST_SCALE = 0.05


@dataclass(frozen=True, kw_only=True)
class RaterConfig:
    """The bundled rater was trained with these defaults."""

    output: Path = Path("runs/rater")
    """The folder to write. It must be new or empty."""
    data: Path | None = None
    """Your own table, with the columns text and mark (1 to 5, or empty), in place of the bundled marks."""
    seed: int = 0
    """Fixes the nonsense that is made from the puns."""

    def __post_init__(self) -> None:
        require_seed(self.seed)


def train_rater(config: RaterConfig) -> Path:
    """Train as the config says, and return the folder, which `Rater.load` reads."""
    with claim(config.output):
        marked = read_marks(config.data or WRITTEN)
        checkpoint, fluency = Checkpoint.load(BUNDLED), Fluency()
        if not config.data:  # the detector has counted the bundled puns, and a new entry would not find itself there
            checkpoint = checkpoint.for_counted_puns()
        detector, texts = Detector(checkpoint), list(marked)
        puns, logits = _gather(texts, detector, fluency)
        puns, marks = puns[np.isfinite(logits)], np.array(list(marked.values()))[np.isfinite(logits)]
        if len(puns) < _LEAST_MARKED:
            raise DajareError(f"{config.data} needs {_LEAST_MARKED} marked puns with an echo, and has {len(puns)}")
        make = Synthesizer(texts, [], random.Random(config.seed))
        nonsense, logits = _gather([make.nonsense(text)[:MAX_RATED_CHARACTERS] for text in texts], detector, fluency)
        with staged(config.output) as stage:
            (stage / WEIGHTS).write_bytes(save(_fit(puns, marks, nonsense[np.isfinite(logits)])))
    return config.output


def read_marks(path: Path) -> dict[str, int]:
    marks = {}
    for row in read_table(path, ["text", "mark"]):
        if not (mark := digit(row["mark"])):
            continue
        if mark not in _MARKS:
            raise DajareError(f"{path}, line {row['line']}: mark must be from 1 to 5, not {row['mark']!r}")
        if not 0 < len(row["text"]) <= MAX_RATED_CHARACTERS:
            raise DajareError(f"{path}, line {row['line']}: text must have 1 to {MAX_RATED_CHARACTERS} characters")
        marks[row["text"]] = int(mark)
    return marks


def _gather(texts: Sequence[str], detector: Detector, fluency: Fluency) -> Evidence:
    parts = [gather(batch, detector, fluency) for batch in list(batches(texts)) or [[]]]
    return Evidence._make(map(np.concatenate, zip(*parts, strict=True)))


def _fit(puns: Floats, marks: Floats, nonsense: Floats) -> dict[str, Floats]:
    mean, scale = puns.mean(0), puns.std(0) + _LEAST_SCALE
    good, bad = (standardise(inputs, mean, scale) * _EMPHASIS for inputs in (puns, nonsense))
    mark = Ridge(_RIDGE).fit(good, marks)
    # A poor pun is still a sentence, and only a sure heap of words should lose its mark, so the puns weigh more.
    sense = LogisticRegression(C=_LOGISTIC_C, class_weight={True: 3, False: 1}, max_iter=1000)
    sense.fit(np.vstack([good, bad]), np.arange(len(good) + len(bad)) < len(good))
    weight = np.column_stack([mark.coef_, sense.coef_[0]]) * _EMPHASIS[:, None]
    return {"mean": mean, "scale": scale, "weight": weight, "bias": np.array([mark.intercept_, sense.intercept_[0]])}
