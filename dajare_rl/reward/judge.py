"""The learned judge: how likely a reader is to accept a verified pun.

A logistic regression weighs the reader network's opinions with what the labels say of the same phrase in other
sentences, because whether a pun works is largely a property of the pair.
"""

import json
import lzma
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save_file
from torch import Tensor

from dajare_rl.assets import JUDGE
from dajare_rl.data.edits import PUNCTUATION
from dajare_rl.data.labels import Label
from dajare_rl.errors import DajareError, first_line
from dajare_rl.generation.lexicon import Plan
from dajare_rl.generation.verify import Pun
from dajare_rl.models.language_model import LanguageModel, positions_of
from dajare_rl.reward.reader import Reader

HEADS, RECORDS = "heads.safetensors", "records.json.xz"
PHRASE_TOKENS = 64
Records = dict[str, list[float]]
"""How often the labels said yes and no, by a key from `_keys`."""


def _keys(plan: Plan) -> list[tuple[str, str]]:
    """What is remembered about a plan: a bit of the label, and what it is counted under."""
    subjects = [
        ("approval", f"{plan.anchor}/{plan.phrase}"),
        ("pun", f"{plan.anchor}/{plan.echo}"),
        ("pun", plan.anchor),
        ("natural", plan.phrase),
    ]
    return [(bit, f"{bit}:{subject}") for bit, subject in subjects]


def tally(labelled: Iterable[tuple[Pun, Label]]) -> Records:
    records: Records = {}
    for pun, label in labelled:
        for bit, key in _keys(pun.plan):
            yes, no = records.get(key, (0, 0))
            records[key] = [yes + getattr(label, bit), no + 1 - getattr(label, bit)]
    return records


def features(puns: Sequence[Pun], opinions: Tensor, records: Records) -> Tensor:
    """[puns, features]: the reader's opinions, the plan's record, and what can be measured of the echo."""
    rows = []
    for pun in puns:
        row = [float(pun.plan.fit == fit) for fit in (0, 1, 3)]
        for _, key in _keys(pun.plan):
            yes, no = records.get(key, (0, 0))
            row += [math.log((yes + 1) / (no + 1)), math.log1p(yes + no)]
        gap = max(pun.anchor[0] - pun.echo[1], pun.echo[0] - pun.anchor[1])
        closing = not pun.edit.after.strip(PUNCTUATION)
        row += [pun.strength, pun.strength > 0, math.log1p(gap), math.log(len(pun.edit.new))]
        rows.append([*row, closing, closing != pun.plan.cue.endswith("。")])
    return torch.cat([opinions, torch.tensor(rows)], 1)


@dataclass(frozen=True)
class Judge:
    reader: Reader
    records: Records
    weights: Tensor
    bias: Tensor

    @classmethod
    def load(cls, folder: Path | None, device: torch.device) -> "Judge":
        folder = folder or JUDGE
        try:
            heads = load((folder / HEADS).read_bytes())  # load_file would map the file, and change when it does
            records = json.loads(lzma.decompress((folder / RECORDS).read_bytes()))
        except (OSError, SafetensorError, lzma.LZMAError) as error:
            raise DajareError(f"{folder} holds no judge: {first_line(error)}") from error
        model = LanguageModel.load(folder)
        reader = Reader(model.frozen(device), model.format)
        reader.head.load_state_dict({name: heads[f"reader.{name}"] for name in ("weight", "bias")})
        return cls(reader, records, heads["weights"], heads["bias"])

    def save_heads(self, folder: Path) -> None:
        """Everything but the reader's adapter, which its language model saves."""
        head = {f"reader.{name}": tensor for name, tensor in self.reader.head.state_dict().items()}
        save_file(head | {"weights": self.weights, "bias": self.bias}, folder / HEADS)
        (folder / RECORDS).write_bytes(
            lzma.compress(json.dumps(self.records, ensure_ascii=False, sort_keys=True).encode())
        )

    def fits(self, source: str) -> bool:
        """Whether the reader's context holds this sentence with any stored phrase in it."""
        return len(self.reader.format.encode(source)) + PHRASE_TOKENS <= positions_of(self.reader.model)

    def score(self, puns: Sequence[Pun]) -> list[float]:
        """The probability that a reader finds each good."""
        if not puns:
            return []
        opinions = self.reader.opinions([pun.edit for pun in puns])
        return torch.sigmoid(features(puns, opinions, self.records) @ self.weights + self.bias).tolist()
