"""Opening a saved policy of either kind."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dajare_rl.errors import DajareError, first_line
from dajare_rl.generation.config import DecodingConfig, Scorer
from dajare_rl.generation.entries import Pun
from dajare_rl.generation.head import load_head
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.policy import Policy
from dajare_rl.models.bundled import Floats
from dajare_rl.models.folder import locate, read_settings
from dajare_rl.models.network import open_network

if TYPE_CHECKING:
    from dajare_rl.generation.free_policy import FreePolicy


def load_policy(
    model: str | Path, lexicon: Lexicon, first_impressions: Callable[[Sequence[Pun]], Floats], device: str | None = None
) -> "Policy | FreePolicy":
    """A saved policy, to be decoded as it was trained."""
    folder = Path(locate(model))
    try:
        decoding = DecodingConfig(**read_settings(folder).get("decoding", {}))
    except TypeError as error:
        raise DajareError(f"the decoding settings of {model} are damaged: {first_line(error)}") from error
    network = open_network(model, device)
    if decoding.plan:
        return Policy(network, load_head(folder), decoding, lexicon, first_impressions, bonus_scorer(decoding))
    from dajare_rl.generation.free_policy import FreePolicy

    return FreePolicy(network.model, network.format, decoding, bonus_scorer(decoding))


def bonus_scorer(decoding: DecodingConfig) -> Scorer | None:
    if not decoding.bonus:
        return None
    from dajare_rl.classifier import Detector

    return Detector.load(decoding.detector).score
