"""How a policy is decoded. These settings are part of the policy and are saved with it."""

from dataclasses import dataclass
from typing import Literal

from dajare_rl.errors import require


@dataclass(frozen=True, kw_only=True)
class DecodingConfig:
    """Decoding."""

    plan: bool = True
    """Name a phrase that holds an echo before writing. False gives the paper's `source[SEP]rewrite`."""
    top_k: int = 40
    """How many tokens each step chooses from."""
    temperature: float = 1.0
    """Divides the logits in training rollouts."""
    max_new_tokens: int = 160
    """The most tokens in a plan and its rewrite."""
    bonus: float = 0.0
    """Weight of the detector's score of the text so far plus each candidate token. The paper uses 2."""
    detector: str | None = None
    """The detector behind `bonus`: cpdn, simple-cpdn or a folder. The default is that of `dajare detect`."""
    repeat: Literal["allow", "ban", "penalty"] = "allow"
    """What happens to a token that the rewrite already holds."""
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
