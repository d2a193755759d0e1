"""The one loop for supervised training, with the batches and the schedule that most of its users share."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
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


def descend(
    loss_of: Callable[[Example], torch.Tensor],
    batches: Iterable[Example],
    clipped: Sequence[Sequence[torch.Tensor]],
    step: Callable[[int], object],
) -> Iterator[float]:
    """Yield each batch's loss. Each group in `clipped` is clipped by itself, and `step` is given the step's number."""
    for number, batch in enumerate(batches):
        loss = loss_of(batch)
        loss.backward()
        clip_gradients(clipped)
        step(number)
        for weights in chain(*clipped):
            weights.grad = None
        yield loss.item()


def clip_gradients(groups: Iterable[Iterable[torch.Tensor]], norm: float = 1.0) -> None:
    """Refuses gradients that are not finite, before a step could spoil the weights."""
    if not all(torch.nn.utils.clip_grad_norm_(group, norm).isfinite() for group in groups):
        raise DajareError("the gradient is not finite; lower the learning rate")


def linear_steps(optimizer: torch.optim.Optimizer, steps: int, warm_up: int) -> Callable[[int], object]:
    """A `step` whose rates rise to the optimiser's over `warm_up` steps, and then fall in a straight line to 0."""
    peaks = [group["lr"] for group in optimizer.param_groups]

    def step(number: int) -> None:
        for group, peak in zip(optimizer.param_groups, peaks, strict=True):
            group["lr"] = peak * min((number + 1) / max(1, warm_up), (steps - number) / max(1, steps - warm_up))
        optimizer.step()

    return step


def minimise(
    loss_of: Callable[[Example], torch.Tensor], batches: Sequence[Example], groups: Iterable[dict[str, Any]], name: str
) -> list[float]:
    """`descend` with AdamW. Each of its `groups` has `params` and a peak `lr`."""
    optimizer = torch.optim.AdamW(list(groups), weight_decay=0.0, fused=True)
    step = linear_steps(optimizer, len(batches), max(1, round(WARM_UP_SHARE * len(batches))))
    shown = tqdm(batches, desc=name, unit="step", mininterval=1)
    return list(descend(loss_of, shown, [group["params"] for group in optimizer.param_groups], step))
