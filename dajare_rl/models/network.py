"""A language model as inference needs it, on whichever runtime suits it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from dajare_rl.models.bundled import Floats, OnnxNetwork
from dajare_rl.models.folder import locate, read_settings
from dajare_rl.models.prompt import PromptFormat
from dajare_rl.models.trees import TokenTree

if TYPE_CHECKING:
    from transformers import PreTrainedModel

_LORA_VARIANTS = ("use_dora", "use_rslora", "lora_bias", "rank_pattern", "alpha_pattern", "modules_to_save")


class Network(Protocol):
    format: PromptFormat
    positions: int
    """The most tokens that a sequence can hold."""

    @property
    def model(self) -> "PreTrainedModel":
        """The same network as a transformers model."""

    def states(self, tree: TokenTree) -> Floats:
        """The last layer's output, [nodes, width]."""

    def logits(self, states: Floats, tokens: Sequence[int]) -> Floats:
        """The logit of one token after each state."""


def open_network(model: str | Path, device: str | None = None) -> Network:
    """A plain adapter on the bundled base runs on ONNX Runtime, unless a GPU is named. All else runs on torch."""
    folder = Path(locate(model))
    if device in (None, "cpu") and read_settings(folder).get("base") == "base" and _is_plain_lora(folder):
        return OnnxNetwork(folder)
    from dajare_rl.models.torch_network import TorchNetwork

    return TorchNetwork.load(model, device)


def _is_plain_lora(folder: Path) -> bool:
    try:
        config = json.loads((folder / "adapter_config.json").read_bytes())
        return config["peft_type"] == "LORA" and not any(config.get(variant) for variant in _LORA_VARIANTS)
    except (OSError, ValueError, KeyError, TypeError):
        return False  # The other loader names the fault.
