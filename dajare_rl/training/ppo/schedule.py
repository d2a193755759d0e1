"""The learning rate of each update, also in a run whose length was changed on resuming."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """The rate falls in a straight line from its peak to 0 at the end of the run."""

    updates: int
    changed_at: int = 0
    """The first update after the run was given this length, or 0 if it always had it."""
    share_then: float = 1.0
    """The share of the peak that this update would have had before."""

    @property
    def transition(self) -> int:
        """The updates over which the rate goes from where it stood to the new line: a quarter of those left."""
        return max(2, math.ceil((self.updates - self.changed_at) / 4))

    def share(self, update: int) -> float:
        """The share of the peak rate for an update, counted from 0."""
        line = 1 - update / self.updates
        arrived = min(1.0, (update - self.changed_at + 1) / self.transition) if self.changed_at else 1.0
        return arrived * line + (1 - arrived) * self.share_then

    def resized(self, updates: int, done: int) -> "Schedule":
        """A finished run stands at a rate of 0, and a jump to the new line would undo what annealing had settled."""
        if updates == self.updates:
            return self
        return Schedule(updates, done, self.share(done) if done < self.updates else 0.0)
