"""PPO's formulas. Steps of all episodes lie end to end, so there is no padding to mask."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import torch
from torch import Tensor


def gae(rewards: Tensor, values: Tensor, lengths: Sequence[int], gamma: float, lam: float) -> Tensor:
    """Generalised advantage estimates, [steps], for episodes of the given lengths. The value past an end is 0."""
    reward, value, advantages = rewards.tolist(), values.tolist(), [0.0] * len(rewards)
    end = 0
    for length in lengths:
        end += length
        advantage = next_value = 0.0
        for step in reversed(range(end - length, end)):
            delta = reward[step] + gamma * next_value - value[step]
            advantages[step] = advantage = delta + gamma * lam * advantage
            next_value = value[step]
    return rewards.new_tensor(advantages)


def against_siblings(scores: Sequence[float], groups: Sequence[Hashable]) -> list[float]:
    """Each score less the mean of the others in its group, or of the rest of the batch if it is alone in its group."""
    members = defaultdict(list)
    for score, group in zip(scores, groups, strict=True):
        members[group].append(score)
    rivals = [members[group] if len(members[group]) > 1 else scores for group in groups]
    return [score - (sum(own) - score) / max(1, len(own) - 1) for score, own in zip(scores, rivals, strict=True)]


def policy_loss(log_ratio: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """The clipped surrogate loss of each step."""
    ratio = log_ratio.exp()
    return torch.maximum(-advantages * ratio, -advantages * ratio.clamp(1 - clip, 1 + clip))


def value_loss(values: Tensor, old_values: Tensor, returns: Tensor, clip: float) -> Tensor:
    """Half the squared error of each step, with no credit for moving further than `clip`."""
    clipped = old_values + (values - old_values).clamp(-clip, clip)
    return 0.5 * torch.maximum((values - returns) ** 2, (clipped - returns) ** 2)


def entropy(log_probabilities: Tensor) -> Tensor:
    """[steps, k] to [steps]."""
    return -(log_probabilities.exp() * log_probabilities).sum(-1)


def kl_divergence(log_probabilities: Tensor, reference: Tensor) -> Tensor:
    """The exact KL over each step's candidates, [steps, k] to [steps]. A sampled log-ratio could go negative."""
    return (log_probabilities.exp() * (log_probabilities - reference)).sum(-1)
