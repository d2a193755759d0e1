"""A detector on disk: a folder with detector.json and float16 weights."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from dajare_rl.classifier.windows import Arrays
from dajare_rl.errors import DajareError, first_line

Architecture = Literal["window-cpdn", "cpdn", "simple-cpdn"]

FORMAT_VERSION = 2
"""Raised whenever the networks or their inputs change. Format 2 added features and kinds of candidate."""
SETTINGS = "detector.json"
WEIGHTS = "weights.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    architecture: Architecture
    weights: Arrays
    slope: float = 1.0
    """The score is sigmoid(slope * logit + intercept)."""
    intercept: float = 0.0

    def save(self, folder: Path) -> None:
        halves = {name: np.ascontiguousarray(w, np.float16) for name, w in self.weights.items()}
        (folder / WEIGHTS).write_bytes(save(halves))
        settings = {"format_version": FORMAT_VERSION, "architecture": self.architecture}
        calibration = {"slope": self.slope, "intercept": self.intercept}
        (folder / SETTINGS).write_text(json.dumps(settings | calibration, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        try:
            settings = json.loads((folder / SETTINGS).read_text(encoding="utf-8"))
            version, architecture = settings["format_version"], settings["architecture"]
            slope, intercept = float(settings["slope"]), float(settings["intercept"])
            weights = {name: w.astype(np.float32) for name, w in load_file(folder / WEIGHTS).items()}
        except (FileNotFoundError, NotADirectoryError) as error:
            raise DajareError(f"{folder} is not a detector: it needs {SETTINGS} and {WEIGHTS}") from error
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise DajareError(f"the detector in {folder} is damaged: {first_line(error)}") from error
        if version not in range(1, FORMAT_VERSION + 1):
            raise DajareError(f"the detector in {folder} has format {version}; upgrade dajare-rl to open it")
        if architecture not in get_args(Architecture):
            raise DajareError(f"the detector in {folder} has an unknown architecture, {architecture!r}")
        if not math.isfinite(slope + intercept) or not all(np.isfinite(w).all() for w in weights.values()):
            raise DajareError(f"the detector in {folder} is damaged: some numbers are not finite")
        return cls(architecture, weights, slope, intercept)
