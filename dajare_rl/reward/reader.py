"""The judge's reader: an adapter and a linear head on a language model, which read a rewrite with its edit marked."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from dajare_rl.data.edits import Edit
from dajare_rl.errors import DajareError
from dajare_rl.models.language_model import by_length, hidden_states, positions_of
from dajare_rl.models.prompt import Ids, PromptFormat

OPINIONS = ("approval", "pun", "natural")
BATCH_SIZE = 32
Passage = tuple[Ids, int, int]
"""A rewrite's ids, and where its edit starts and ends among them."""


class Reader(nn.Module):
    def __init__(self, model: PreTrainedModel, format: PromptFormat) -> None:
        super().__init__()
        self.model, self.format = model, format
        self.head = nn.Linear(2 * model.get_output_embeddings().weight.shape[1], len(OPINIONS), device=model.device)

    def passage(self, edit: Edit) -> Passage:
        before = self.format.start + self.format.encode(edit.before)
        through = before + self.format.encode(edit.new)
        ids = (*through, *self.format.encode(edit.after), self.format.eos)
        if len(ids) > positions_of(self.model):
            raise DajareError(f"the rewrite that starts {edit.rewrite[:20]!r} is too long for the judge")
        return ids, len(before), len(through)

    def forward(self, passages: Sequence[Passage]) -> Tensor:
        """Logits, [rewrites, opinions], from the mean state on the edit and the mean state after it."""
        hidden = hidden_states(self.model, [ids for ids, _, _ in passages]).float()
        bounds = torch.tensor([(start, end, len(ids)) for ids, start, end in passages], device=hidden.device)
        positions = torch.arange(hidden.shape[1], device=hidden.device)
        inside = ((positions >= bounds[:, :2, None]) & (positions < bounds[:, 1:, None])).float()
        logits: Tensor = self.head((inside / inside.sum(2, keepdim=True) @ hidden).flatten(1))
        return logits.float()

    @torch.no_grad()
    def opinions(self, edits: Sequence[Edit]) -> Tensor:
        passages = [self.passage(edit) for edit in edits]
        logits = torch.empty(len(edits), len(OPINIONS))
        for batch in by_length([len(ids) for ids, _, _ in passages], BATCH_SIZE):
            logits[batch] = self([passages[index] for index in batch]).cpu()
        return logits
