"""How a policy is decoded. These settings are part of the policy and are saved with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from dajare_rl.errors import require

Scorer = Callable[[Sequence[str]], Sequence[float]]
"""From texts to their pun scores."""


@dataclass(frozen=True, kw_only=True)
class DecodingConfig:
    """Decoding."""

    plan: bool = True
    """Write one of the dictionary's legal edits. False writes the whole rewrite freely, as `source[SEP]rewrite`."""
    top_k: int = 40
    """How many edits a plan chooses from, or how many tokens each step of a free rewrite does."""
    temperature: float = 1.0
    """Divides the logits in training rollouts."""
    max_new_tokens: int = 160
    """The most tokens in a free rewrite."""
    bonus: float = 0.0
    """Weight of the detector's score of each edit, or of a free rewrite so far with each candidate token."""
    detector: str | None = None
    """The detector behind `bonus`: cpdn, simple-cpdn or a folder. The default is that of `dajare detect`."""
    repeat: Literal["allow", "ban", "penalty"] = "allow"
    """What happens to a token that a free rewrite already holds."""
    repeat_penalty: float = 0.5
    """What `repeat: penalty` takes off such a token's logit, in place of the bonus."""

    def __post_init__(self) -> None:
        require(self, "at least 1", lambda value: value >= 1, "top_k", "max_new_tokens")
        require(self, "above 0", lambda value: value > 0, "temperature")
        require(self, "0 or more", lambda value: value >= 0, "bonus", "repeat_penalty")
        require(
            self,
            "allow or penalty with plan, as an echo repeats tokens",
            lambda r: r != "ban" or not self.plan,
            "repeat",
        )
