"""A share of the sentences, such as the usable rate, with intervals that hold for a few grades as well as for many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dajare_rl.evaluation.metrics import Estimate

Z = 1.959964
"""For 95%."""


@dataclass(frozen=True)
class Share:
    """A sentence with no answer counts against it. The graded answers stand for all the answers."""

    answered: Sequence[bool]
    verdicts: Sequence[bool | None]
    """For each sentence, or None where it has no answer or the answer has no grade."""

    @cached_property
    def graded(self) -> int:
        return sum(verdict is not None for verdict in self.verdicts)

    @cached_property
    def size(self) -> float:
        """How many sentences the grades are worth: all of them, if every answer has one."""
        return len(self.answered) * (self.graded / sum(self.answered) if any(self.answered) else 1)

    @cached_property
    def estimate(self) -> Estimate:
        """With Wilson's interval."""
        if not self.size:
            return Estimate()
        share, spread = sum(filter(None, self.verdicts)) / self.size, Z**2 / self.size
        middle, half = share + spread / 2, math.sqrt(spread * max(0.0, share * (1 - share)) + spread**2 / 4)
        low, high = (middle - half) / (1 + spread), (middle + half) / (1 + spread)
        return Estimate(share, (min(share, max(0.0, low)), max(share, min(1.0, high))))

    def minus(self, other: "Share") -> Estimate:
        """The paired difference, with Newcombe's interval: the two Wilson intervals, joined by their correlation."""
        first, second = self.estimate, other.estimate
        if first.value is None or second.value is None or not (first.interval and second.interval):
            return Estimate()
        correlation, difference = self._correlation(other), first.value - second.value

        def joined(a: float, b: float) -> float:
            return math.sqrt(max(0.0, a**2 - 2 * correlation * a * b + b**2))

        below = joined(first.value - first.interval[0], second.interval[1] - second.value)
        above = joined(first.interval[1] - first.value, second.value - second.interval[0])
        return Estimate(difference, (difference - below, difference + above))

    def _correlation(self, other: "Share") -> float:
        """Phi with Newcombe's continuity correction. It counts only as far as the two were graded on like sentences."""
        pairs = [(a, b) for a, b in zip(self._known(), other._known(), strict=True) if a is not None and b is not None]
        both, first, second, neither = (pairs.count((a, b)) for a in (True, False) for b in (True, False))
        margins = (both + first) * (second + neither) * (both + second) * (first + neither)
        top: float = both * neither - first * second
        top = max(0.0, top - len(pairs) / 2) if top > 0 else top
        overlap = math.sqrt(self.size * other.size) / len(self.answered)
        return overlap * top / math.sqrt(margins) if margins else 0.0

    def _known(self) -> list[bool | None]:
        return [verdict if answered else False for answered, verdict in zip(self.answered, self.verdicts, strict=True)]
