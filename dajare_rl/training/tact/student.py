"""The network of `dajare_rl.japanese.tact`, in torch and for batches."""

import math
from collections.abc import Sequence

import torch
from torch.nn import Parameter
from torch.nn.functional import dropout
from torch.nn.utils.rnn import pad_sequence

from dajare_rl.japanese.tact import BUCKETS, TOPICS, embeddings, run_ids, token_ids

WIDTH, FILTERS, DROPOUT = 96, 256, 0.1
Encoded = tuple[torch.Tensor, torch.Tensor]


def encode(passage: str) -> Encoded:
    return torch.tensor(token_ids(passage)), torch.from_numpy(run_ids([passage])[0])


class Student(torch.nn.Module):
    """Its parameters have the names and shapes that `Tact` reads."""

    def __init__(self) -> None:
        super().__init__()
        self.table = torch.from_numpy(embeddings()).float()
        self.projection = Parameter(_initial(self.table.shape[1], WIDTH) / self.table.std())
        self.filters, self.filter_bias = Parameter(_initial(3 * WIDTH, FILTERS)), Parameter(torch.zeros(FILTERS))
        self.output = Parameter(_initial(FILTERS, 1 + len(TOPICS)) / 10)
        self.output_bias = Parameter(torch.zeros(1 + len(TOPICS)))
        self.runs = Parameter(torch.zeros(BUCKETS))

    def forward(self, batch: Sequence[Encoded]) -> torch.Tensor:
        """[passages, 1 + topics], as `Tact.logits`."""
        ids, runs = (pad_sequence(list(own), batch_first=True, padding_value=-1) for own in zip(*batch, strict=True))
        tokens = dropout(self.table[ids], DROPOUT, self.training) @ self.projection
        windows = torch.cat([tokens[:, :-2], tokens[:, 1:-1], tokens[:, 2:]], 2)
        matches = (windows @ self.filters).masked_fill(ids[:, 2:, None] < 0, -torch.inf)
        logits = (matches.amax(1) + self.filter_bias).relu() @ self.output + self.output_bias
        from_runs = (self.runs[runs] * (runs >= 0)).sum(1, keepdim=True)
        return torch.cat([logits[:, :1] + from_runs, logits[:, 1:]], 1)


def _initial(inputs: int, outputs: int) -> torch.Tensor:
    return torch.randn(inputs, outputs) / (2 * math.sqrt(inputs))
