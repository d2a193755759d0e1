"""The networks as the trainer needs them: torch modules with `embed` and `forward`, fed by batches of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from dajare_rl.classifier import window_cpdn
from dajare_rl.classifier.checkpoint import Architecture
from dajare_rl.classifier.counts import Counts
from dajare_rl.classifier.cpdn import CPDN
from dajare_rl.classifier.detector import batches, view
from dajare_rl.classifier.features import DISTINCT, KNOWN_PUN, Arrays

_SCORING_BATCH = 256


class WindowCPDN(nn.Module):
    """Holds the default network's weights for autograd."""

    def __init__(self) -> None:
        super().__init__()
        self.values = nn.ParameterList(_initial(name, shape) for name, shape in window_cpdn.SHAPES.items())

    def weights(self) -> dict[str, Tensor]:
        return dict(zip(window_cpdn.SHAPES, self.values, strict=True))

    def embed(self, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        embeddings: Tensor = window_cpdn.embed(torch, self.weights(), batch)
        measurements = embeddings.shape[1] - batch["beats"].shape[1]
        return embeddings, nn.functional.pad(batch["beats"] > 0, (0, measurements), value=True)

    def forward(self, embeddings: Tensor, batch: Mapping[str, Tensor]) -> Tensor:
        logits: Tensor = window_cpdn.decide(torch, self.weights(), embeddings, batch)
        return logits


Network = WindowCPDN | CPDN


def build_network(architecture: Architecture) -> Network:
    return WindowCPDN() if architecture == "window-cpdn" else CPDN(simple=architecture == "simple-cpdn")


def export(network: Network) -> Arrays:
    weights = network.weights() if isinstance(network, WindowCPDN) else network.state_dict()
    return {name: value.detach().numpy() for name, value in weights.items()}


@dataclass(frozen=True)
class Rows:
    """The network's rows for some texts, text by text. A text with none always scores 0, and has nothing to teach."""

    arrays: dict[str, Tensor]
    texts: Tensor
    """The indices of the texts that have rows."""
    sizes: Tensor
    """How many each has."""

    @classmethod
    def of(cls, texts: Sequence[str], counts: Counts | None, plain_echoes: bool = False) -> "Rows":
        """With `plain_echoes`, superposed nouns and roots that are no known pun are left out."""
        parts, owners, start = [], [], 0
        for batch in list(batches(texts)) or [[]]:
            views = view(batch, counts)
            order = views.owners.argsort(kind="stable")
            if plain_echoes and counts:
                order = order[views.arrays["features"][order][:, [DISTINCT, KNOWN_PUN]].any(1)]
            parts.append({name: array[order] for name, array in views.arrays.items()})
            owners += (start + views.owners[order]).tolist()
            start += len(batch)
        arrays = {name: torch.from_numpy(np.concatenate([part[name] for part in parts])) for name in parts[0]}
        return cls(arrays, *torch.tensor(owners, dtype=torch.long).unique(return_counts=True))

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        """`texts` still counts within each part."""
        arrays = {name: torch.cat([part.arrays[name] for part in parts]) for name in parts[0].arrays}
        return cls(arrays, torch.cat([part.texts for part in parts]), torch.cat([part.sizes for part in parts]))

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def _starts(self) -> Tensor:
        return self.sizes.cumsum(0) - self.sizes

    def batch(self, chosen: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        """The rows of some of the texts, and for each row its place in `chosen`."""
        sizes = self.sizes[chosen]
        owners = torch.repeat_interleave(sizes)
        rows = self._starts[chosen][owners] + torch.arange(len(owners)) - (sizes.cumsum(0) - sizes)[owners]
        return {name: array[rows] for name, array in self.arrays.items()}, owners


@torch.no_grad()
def text_logits(network: Network, rows: Rows, chosen: Tensor) -> Tensor:
    parts = (rows.batch(some) for some in chosen.split(_SCORING_BATCH) if len(some))
    logits = [best_logits(network(network.embed(batch)[0], batch), owners) for batch, owners in parts]
    return torch.cat([torch.zeros(0), *logits])


def best_logits(logits: Tensor, owners: Tensor) -> Tensor:
    """Each text's highest logit. Labels belong to texts, and one row is enough to make a pun."""
    return logits.new_zeros(int(owners[-1]) + 1).scatter_reduce(0, owners, logits, "amax", include_self=False)


def _initial(name: str, shape: tuple[int, ...]) -> Tensor:
    if name.endswith(".bias"):
        return torch.zeros(shape)
    return torch.randn(shape) * (shape[0] ** -0.5 if name.endswith(".weight") else 0.05 if name == "words" else 0.3)
