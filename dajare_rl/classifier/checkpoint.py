"""A detector on disk: a folder with detector.json, float16 weights and, for the default network, count tables."""

import json
import math
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args
from zipfile import BadZipFile

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from dajare_rl.assets import ASSETS
from dajare_rl.classifier.counts import Counts
from dajare_rl.classifier.features import Arrays
from dajare_rl.classifier.migration import upgrade
from dajare_rl.errors import DajareError, first_line

Architecture = Literal["window-cpdn", "cpdn", "simple-cpdn"]

BUNDLED = ASSETS / "detector"
FORMAT_VERSION = 3
"""Raised whenever the networks or their inputs change. `migration` converts the default network of older formats."""
SETTINGS = "detector.json"
WEIGHTS = "weights.safetensors"
COUNTS = "counts.npz"
_SIGNS_OF_DAMAGE = OSError, EOFError, ValueError, LookupError, TypeError, SafetensorError, BadZipFile, zlib.error


@dataclass(frozen=True)
class Checkpoint:
    architecture: Architecture
    weights: Arrays
    slope: float = 1.0
    """The score is sigmoid(slope * logit + intercept)."""
    intercept: float = 0.0
    counts: Counts | None = None
    """For the default network."""

    def for_counted_puns(self) -> "Checkpoint":
        """The detector as it must judge a pun that it has counted."""
        return replace(self, counts=self.counts and self.counts.for_counted_puns())

    def save(self, folder: Path) -> None:
        halves = {name: np.ascontiguousarray(w, np.float16) for name, w in self.weights.items()}
        (folder / WEIGHTS).write_bytes(save(halves))
        if self.counts:
            self.counts.save(folder / COUNTS)
        settings = {"format_version": FORMAT_VERSION, "architecture": self.architecture}
        calibration = {"slope": self.slope, "intercept": self.intercept}
        (folder / SETTINGS).write_text(json.dumps(settings | calibration, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        if not (folder / SETTINGS).is_file() or not (folder / WEIGHTS).is_file():
            raise DajareError(f"{folder} is not a detector: it needs {SETTINGS} and {WEIGHTS}")
        try:
            return cls._read(folder)
        except DajareError:
            raise
        except _SIGNS_OF_DAMAGE as error:
            raise DajareError(f"the detector in {folder} is damaged: {first_line(error)}") from error

    @classmethod
    def _read(cls, folder: Path) -> "Checkpoint":
        settings = json.loads((folder / SETTINGS).read_text(encoding="utf-8"))
        version, architecture = settings["format_version"], settings["architecture"]
        if version not in range(1, FORMAT_VERSION + 1):
            raise DajareError(f"the detector in {folder} has format {version}; upgrade dajare-rl to open it")
        if architecture not in get_args(Architecture):
            raise DajareError(f"the detector in {folder} has an unknown architecture, {architecture!r}")
        slope, intercept = float(settings["slope"]), float(settings["intercept"])
        weights = {name: w.astype(np.float32) for name, w in load_file(folder / WEIGHTS).items()}
        if not math.isfinite(slope + intercept) or not all(np.isfinite(w).all() for w in weights.values()):
            raise ValueError("some numbers are not finite")
        if architecture != "window-cpdn":
            return cls(architecture, weights, slope, intercept)
        if version < FORMAT_VERSION:
            return cls(architecture, upgrade(weights), slope, intercept, Counts.load(BUNDLED / COUNTS))
        return cls(architecture, weights, slope, intercept, Counts.load(folder / COUNTS))
