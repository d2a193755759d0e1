"""The PPO paper's Convolutional Pun Decision Network, which sees the reading and nothing else.

The surviving text leaves out the input and how heads make channels. Here the input is the morae of the reading, and
each head gives a matrix of cosine similarity between positions, in which a repeated sound is a diagonal streak.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from dajare_rl.classifier.features import Arrays
from dajare_rl.phonetics.kana import morae

LENGTH = 40
"""Morae in one view. A longer reading is seen in views that overlap by half, and the highest logit counts."""
_EMBEDDING = 64
_HEADS = 8
_CONVOLUTIONS = ((2, 8), (4, 8), (8, 4), (8, 4), (8, 2), (8, 2))
"""Channels for each head, and kernel size."""
_KANA = [chr(code) for code in range(ord("ァ"), ord("ヺ") + 1)] + ["ー"]
_GLIDES = [kana + small for kana in "キギシジチニヒビピミリフテデウ" for small in "ャュョァィェォ"]
_IDS = {mora: n for n, mora in enumerate(_KANA + _GLIDES, 1)}


def encode_readings(readings: Sequence[str]) -> tuple[Arrays, list[int]]:
    """`morae` (N, LENGTH) with 0 for padding, and for each row the index of its reading."""
    rows, owners = [], []
    for n, reading in enumerate(readings):
        ids = [_IDS.get(mora) or _IDS[mora[0]] for mora in morae(reading)]
        for start in range(0, max(len(ids) - LENGTH // 2, min(len(ids), 1)), LENGTH // 2):
            rows.append((ids[start : start + LENGTH] + [0] * LENGTH)[:LENGTH])
            owners.append(n)
    return {"morae": np.array(rows, np.int64).reshape(-1, LENGTH)}, owners


class CPDN(nn.Module):
    """With `simple`, this is Simple-CPDN: one similarity matrix, taken straight from the embeddings."""

    def __init__(self, simple: bool) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(_IDS) + 1, _EMBEDDING, padding_idx=0)
        self.heads = nn.ModuleList([nn.Identity()] if simple else [_head() for _ in range(_HEADS)])
        layers: list[nn.Module] = []
        channels = len(self.heads)
        for multiple, kernel in _CONVOLUTIONS:
            # `same` padding, written out because torch warns about it for even kernels.
            before, after = (kernel - 1) // 2, kernel // 2
            layers += [nn.ZeroPad2d((before, after, before, after))]
            layers += [nn.Conv2d(channels, multiple * len(self.heads), kernel)]
            layers += [nn.MaxPool2d(2, ceil_mode=True), nn.LeakyReLU(0.1)]
            channels = multiple * len(self.heads)
        layers += [nn.Flatten(), nn.Linear(channels, 1024), nn.ReLU(), nn.Linear(1024, 128), nn.ReLU()]
        self.layers = nn.Sequential(*layers, nn.Linear(128, 1))
        for layer in self.layers:
            # With torch's default the signal fades over nine layers, and Simple-CPDN never starts to learn.
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight)

    def embed(self, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Embeddings (N, LENGTH, 64), and which of them are real."""
        return self.embedding(batch["morae"]), batch["morae"] > 0

    def forward(self, embeddings: Tensor, batch: Mapping[str, Tensor]) -> Tensor:
        heads = nn.functional.normalize(torch.stack([head(embeddings) for head in self.heads], 1), dim=-1)
        heads = heads * (batch["morae"] > 0)[:, None, :, None]
        # The diagonal is always 1 and the lower half mirrors the upper, so only the upper half is evidence.
        similarity = (heads @ heads.mT).triu(1).contiguous(memory_format=torch.channels_last)
        logits: Tensor = self.layers(similarity)[:, 0]
        return logits


def _head() -> nn.Module:
    widths = (_EMBEDDING, 48, 32, 16)
    linears = [nn.Linear(a, b, bias=False) for a, b in pairwise(widths)]
    return nn.Sequential(linears[0], nn.Tanh(), linears[1], nn.Tanh(), linears[2])
