"""Adversarial regularisation: the task's loss again, on word vectors moved the way that raises it most.

A word may move in any direction (the standard basis), or only in the span of the directions to its substitutes.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from dajare_rl.adversarial.ascent import SENTENCE, replayed, root_mean_square, slope, unit

_RIDGE = 1e-4
"""Keeps the projection defined when a substitute comes twice, or is the word itself."""


def regularized_loss(
    loss_of: Callable[[Tensor], Tensor], embeddings: Tensor, mask: Tensor, substitutes: Tensor | None, epsilon: float
) -> Tensor:
    """The mean of the loss on `embeddings` (batch, tokens, width) and on their perturbed copy.

    `substitutes` (batch, tokens, k, width) are the vectors that each word may move towards, or None for any direction.
    Each sentence moves by an L2 length of `epsilon` times the embeddings' root mean square.
    """
    shift = torch.zeros_like(embeddings, requires_grad=True)
    clean = replayed(loss_of)(embeddings + shift)
    gradient = slope(clean, shift, mask, keep_graph=True)
    if substitutes is not None:
        gradient = project(gradient, (substitutes - embeddings[:, :, None]).detach())
    worst = epsilon * root_mean_square(embeddings, mask) * unit(gradient, 2, SENTENCE)
    return (clean + loss_of(embeddings + worst)) / 2


def project(gradient: Tensor, directions: Tensor) -> Tensor:
    """The part of each word's gradient (batch, tokens, width) in the span of its directions (batch, tokens, k, width).

    Of all moves of one length within that span, this one raises the loss fastest. The directions are far from
    orthogonal, so adding up their dot products with the gradient would not find it.
    """
    basis = torch.nn.functional.normalize(directions, dim=-1)
    gram = basis @ basis.mT + _RIDGE * torch.eye(basis.shape[2], device=basis.device)
    coefficients: Tensor = torch.linalg.solve(gram, basis @ gradient[..., None])
    return (coefficients.mT @ basis)[:, :, 0]
