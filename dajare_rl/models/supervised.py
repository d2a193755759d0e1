"""The one loop for supervised training: AdamW, a warm-up and a linear decay, and clipped gradients."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import torch
from tqdm import tqdm

from dajare_rl.errors import DajareError

Example = TypeVar("Example")
WARM_UP_SHARE = 0.05


def shuffled_batches(
    examples: Sequence[Example], length: Callable[[Example], float], size: int, epochs: float, rng: random.Random
) -> list[list[Example]]:
    """Batches of like length, which waste little on padding. The jitter gives each epoch other batches."""
    batches: list[list[Example]] = []
    wanted = max(1, round(epochs * -(-len(examples) // size)))
    while examples and len(batches) < wanted:
        order = sorted(examples, key=lambda example: length(example) + rng.uniform(0, 2))
        epoch = [order[start : start + size] for start in range(0, len(order), size)]
        batches += rng.sample(epoch, len(epoch))
    return batches[:wanted]


def minimise(
    loss_of: Callable[[Example], torch.Tensor],
    batches: Sequence[Example],
    groups: Iterable[dict[str, Any]],
    name: str,
    max_grad_norm: float = 1.0,
) -> list[float]:
    """Take a step for each batch, and return the losses. `groups` are AdamW's, each with `params` and a peak `lr`."""
    optimizer = torch.optim.AdamW(list(groups), weight_decay=0.0, fused=True)
    warm_up = max(1, round(WARM_UP_SHARE * len(batches)))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warm_up, (len(batches) - step) / max(1, len(batches) - warm_up))
    )
    losses = []
    for batch in tqdm(batches, desc=name, unit="step", mininterval=1):
        loss = loss_of(batch)
        loss.backward()
        norms = [torch.nn.utils.clip_grad_norm_(group["params"], max_grad_norm) for group in optimizer.param_groups]
        if not all(norm.isfinite() for norm in norms):
            raise DajareError("the gradient is not finite; lower the learning rate")
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(loss.item())
    return losses
