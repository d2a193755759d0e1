"""A step up a loss, taken on embeddings (batch, tokens, width). `vat` and `bases` both build on it."""

from collections.abc import Callable

import torch
from torch import Tensor

SENTENCE = (1, 2)
TOKEN = (2,)


def replayed(function: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
    """`function`, leaving the random state as it was.

    The next pass then draws the same dropout. Otherwise the ascent would chase dropout noise.
    """

    def replay(x: Tensor) -> Tensor:
        with torch.random.fork_rng([x.device] if x.is_cuda else []):
            return function(x)

    return replay


def root_mean_square(embeddings: Tensor, mask: Tensor) -> float:
    """The typical coordinate of the real tokens. Sizes are multiples of it, so that they suit any model."""
    return float(embeddings.detach()[mask.bool()].float().square().mean().sqrt())


def slope(loss: Tensor, shift: Tensor, mask: Tensor, keep_graph: bool = False) -> Tensor:
    """The gradient of the summed loss at `shift`, zero on padding. No weight's gradient is touched."""
    (gradient,) = torch.autograd.grad(loss.sum(), shift, retain_graph=keep_graph)
    return gradient * mask.bool()[..., None]


def unit(vectors: Tensor, order: float, over: tuple[int, ...]) -> Tensor:
    """Scaled to a norm of 1 over the dimensions `over`. Zero stays zero."""
    # A confident model's gradient is so small that its square would underflow.
    scaled = divide(vectors, vectors.abs().amax(over, keepdim=True))
    return divide(scaled, torch.linalg.vector_norm(scaled, order, over, keepdim=True))


def divide(numerator: Tensor, denominator: Tensor) -> Tensor:
    return numerator / denominator.clamp(min=torch.finfo(denominator.dtype).tiny)
