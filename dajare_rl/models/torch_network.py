"""Token trees through any transformers model."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel

from dajare_rl.models.bundled import Floats
from dajare_rl.models.devices import choose_device
from dajare_rl.models.language_model import (
    LanguageModel,
    candidate_logits,
    hidden_states,
    positions_of,
)
from dajare_rl.models.prompt import PromptFormat
from dajare_rl.models.trees import TokenTree, attention_mask

READS_TREES = frozenset({"gpt2", "gpt_neox", "gpt_neox_japanese", "llama"})
"""These take any attention mask and any positions. Others may not: ALiBi and recurrent layers go by the row's order."""


def tree_states(model: PreTrainedModel, trees: Sequence[TokenTree]) -> list[torch.Tensor]:
    """The last layer's output for each tree, [nodes, width]."""
    if model.config.model_type not in READS_TREES:
        return [_branch_by_branch(model, tree) for tree in trees]
    ids, positions = (
        pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(model.device)
        for rows in ([tree.tokens for tree in trees], [tree.positions for tree in trees])
    )
    mask = torch.from_numpy(attention_mask(trees)).to(model.device, model.get_output_embeddings().weight.dtype)
    output = model.base_model(input_ids=ids, position_ids=positions, attention_mask=mask, use_cache=False)
    return [states[: len(tree)] for states, tree in zip(output.last_hidden_state.unbind(), trees, strict=True)]


def _branch_by_branch(model: PreTrainedModel, tree: TokenTree) -> torch.Tensor:
    branches = tree.branches()
    hidden = hidden_states(model, [tuple(tree.tokens[node] for node in branch) for branch in branches])
    row_of = {node: row for row, branch in enumerate(branches) for node in branch}
    return hidden[[row_of[node] for node in range(len(tree))], tree.positions]


def token_logits(model: PreTrainedModel, states: torch.Tensor, tokens: Sequence[int]) -> torch.Tensor:
    """The logit of one token after each state."""
    return candidate_logits(model, states, torch.tensor(tokens, dtype=torch.long, device=states.device)[:, None])[:, 0]


class TorchNetwork:
    def __init__(self, model: PreTrainedModel, format: PromptFormat) -> None:
        self.model, self.format, self.positions = model, format, positions_of(model)

    @classmethod
    def load(cls, model: str | Path, device: str | None) -> "TorchNetwork":
        loaded = LanguageModel.load(model)
        return cls(loaded.frozen(choose_device(device)), loaded.format)

    @torch.no_grad()
    def states(self, tree: TokenTree) -> Floats:
        return tree_states(self.model, [tree])[0].float().cpu().numpy()

    @torch.no_grad()
    def logits(self, states: Floats, tokens: Sequence[int]) -> Floats:
        return token_logits(self.model, torch.from_numpy(states).to(self.model.device), tokens).cpu().numpy()
