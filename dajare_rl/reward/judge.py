"""The learned judge: how likely it is that the speaker could say a pun as it stands.

Its logit is a regression's first impression, corrected by a reader: an adapter on a language model, with a linear head.
"""

import json
import lzma
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from dajare_rl.assets import JUDGE
from dajare_rl.blas import one_blas_thread
from dajare_rl.errors import DajareError, first_line
from dajare_rl.generation.entries import Pun
from dajare_rl.models.bundled import Floats
from dajare_rl.models.network import Network, open_network
from dajare_rl.reward.reader import PHRASE_TOKENS, TOKENS_AFTER, Passages
from dajare_rl.reward.regression import Regression

HEADS = "heads.safetensors"
RECORDS_OF_FORMAT_1 = "records.json.xz"
GOOD_TO_USABLE = -3.0
"""A judge of format 1 gave the logit of "good". This shift brings its mean to the rate of "usable"."""


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


@dataclass(frozen=True)
class Judge:
    network: Network
    regression: Regression
    head: Floats
    """The weights of the reader's pooled states, then that of the first impression, then the bias."""

    @classmethod
    def load(cls, folder: str | Path | None = None, device: str | None = None) -> "Judge":
        folder = Path(folder or JUDGE)
        try:
            tensors = load((folder / HEADS).read_bytes())
            if "keys" in tensors:
                regression, head = Regression(tensors["keys"], tensors["weights"].astype(np.float32)), tensors["head"]
            else:
                records = json.loads(lzma.decompress((folder / RECORDS_OF_FORMAT_1).read_bytes()))
                regression, head = _from_format_1(tensors, records)
        except (OSError, SafetensorError, lzma.LZMAError, KeyError, ValueError) as error:
            raise DajareError(f"{folder} holds no judge: {first_line(error)}") from error
        return cls(open_network(folder, device), regression, head)

    def save_heads(self, folder: Path) -> None:
        """Everything but the reader's adapter, which its language model saves."""
        tensors: dict[str, Any] = {"keys": self.regression.keys, "weights": self.regression.weights.astype(np.float16)}
        (folder / HEADS).write_bytes(save(tensors | {"head": self.head}))

    def fits(self, source: str) -> bool:
        """Whether the reader's context holds this sentence with any phrase in it."""
        return len(self.network.format.encode(source)) + PHRASE_TOKENS + TOKENS_AFTER < self.network.positions

    def first_impressions(self, puns: Sequence[Pun]) -> Floats:
        return self.regression.logits(puns)

    def logits(self, puns: Sequence[Pun]) -> Floats:
        """The puns of one sentence share one pass through the reader."""
        by_source = defaultdict(list)
        for index, pun in enumerate(puns):
            by_source[pun.edit.source].append(index)
        logits: Floats = self.head[-2] * self.first_impressions(puns) + self.head[-1]
        for indices in by_source.values():
            passages = Passages.of(self.network.format, [puns[index].edit for index in indices])
            states = self.network.states(passages.tree)
            with one_blas_thread():
                logits[indices] += (passages.pooling @ states).reshape(len(indices), -1) @ self.head[:-2]
        return logits

    def score(self, puns: Sequence[Pun]) -> list[float]:
        return [sigmoid(logit) for logit in self.logits(puns).tolist()]


def _from_format_1(tensors: dict[str, Any], records: dict[str, list[float]]) -> tuple[Regression, Floats]:
    """Format 1 weighed three outputs of its reader, counts of labels, and a few measurements, in a fixed order."""
    opinions, fits, counts, (strength, heard, gap, length, closing, _) = np.split(tensors["weights"], [3, 6, 14])
    named = {f"fit={fit}": weight for fit, weight in zip((0, 1, 3), fits, strict=True)}
    named |= {"gap": gap, "share of the anchor": strength / 2, "characters": length, "slot=closing": closing}
    for key, (yes, no) in records.items():
        label, _, subject = key.partition(":")
        kind = {"approval": 0, "natural": 3}.get(label, 1 if "/" in subject else 2)
        name = ("entry", "echo", "anchor", "phrase")[kind]
        named[f"{name}={subject}"] = counts[2 * kind : 2 * kind + 2] @ (
            np.log((yes + 1) / (no + 1)),
            np.log1p(yes + no),
        )
    bias = opinions @ tensors["reader.bias"] + tensors["bias"].item() + heard + length * math.log(6) + GOOD_TO_USABLE
    return Regression.of(named), np.array([*opinions @ tensors["reader.weight"], 1, bias], np.float32)
