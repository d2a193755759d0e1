"""The policy's distribution over edits in torch, with gradients."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import PreTrainedModel

from dajare_rl.generation.choices import Choices
from dajare_rl.models.torch_network import token_logits, tree_states


def edit_log_probabilities(
    model: PreTrainedModel, head: Tensor, sentences: Sequence[Choices]
) -> tuple[list[Tensor], Tensor]:
    """Each sentence's log-probabilities, [puns], and the states at the ends of the prompts, [sentences, width]."""
    pairs = list(zip(sentences, tree_states(model, [choices.tree for choices in sentences]), strict=True))
    at_forks = torch.cat([states[choices.nodes] for choices, states in pairs])
    logits = token_logits(model, at_forks, [token for choices in sentences for token in choices.tokens])
    with torch.autocast(model.device.type, enabled=False):
        distributions = [
            choices.log_probabilities(own, head, lambda x: x.log_softmax(-1), lambda x: head.new_tensor(x))
            for choices, own in zip(sentences, logits.split([len(own.tokens) for own in sentences]), strict=True)
        ]
    return distributions, torch.stack([states[choices.prompt_end] for choices, states in pairs])
