"""The bundled GPT-2, with or without an adapter, on ONNX Runtime. It answers before torch would have been imported."""

import json
import os
import sys
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import tokenizers
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, load_file

from dajare_rl.assets import MODELS, TRUNK_GRAPH
from dajare_rl.errors import DajareError, first_line
from dajare_rl.models.prompt import PromptFormat
from dajare_rl.models.trees import TokenTree, attention_mask

if TYPE_CHECKING:
    from transformers import PreTrainedModel

VOCABULARY_SIZE, POSITIONS = 16_000, 256
EMBEDDINGS = "transformer.wte.weight"
Floats = NDArray[np.float32]


class BundledTokenizer:
    """The part of a transformers tokenizer that `PromptFormat` uses, without importing transformers."""

    name_or_path, all_special_tokens = "base", ("<unk>", "<s>", "</s>", "[PAD]", "[CLS]", "[SEP]")
    unk_token_id, bos_token_id, eos_token_id, pad_token_id, cls_token_id, sep_token_id = all_special_ids = range(6)

    def __init__(self) -> None:
        self.init_kwargs: dict[str, Any] = {}
        self._backend = tokenizers.Tokenizer.from_file(str(MODELS["base"] / "tokenizer.json"))

    def encode(self, text: str, **_: bool) -> list[int]:
        return list(self._backend.encode(text, add_special_tokens=False).ids)

    def decode(self, ids: list[int], **_: bool) -> str:
        return str(self._backend.decode(ids, skip_special_tokens=True))


@cache
def bundled_format() -> PromptFormat:
    return PromptFormat(BundledTokenizer())


@cache
def _base_weights() -> dict[str, NDArray[np.float16]]:
    return load_file(MODELS["base"] / "model.safetensors")


def merged_weights(adapter: Path) -> dict[str, Floats]:
    """The base's matrices with a LoRA adapter added in. GPT-2 stores a matrix as [inputs, outputs]."""
    weights = {name: tensor.astype(np.float32) for name, tensor in _base_weights().items() if name != EMBEDDINGS}
    if adapter == MODELS["base"]:
        return weights
    try:
        config = json.loads((adapter / "adapter_config.json").read_bytes())
        factors = load((adapter / "adapter_model.safetensors").read_bytes())
        for name in [name for name in factors if name.endswith(".lora_A.weight")]:
            down, up = (factors[own].astype(np.float32) for own in (name, name.replace("lora_A", "lora_B")))
            matrix = name.removeprefix("base_model.model.").replace(".lora_A", "")
            weights[matrix] += down.T @ (config["lora_alpha"] / config["r"] * up.T)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise DajareError(f"cannot load the model {adapter}: {first_line(error)}") from error
    return weights


def _thread_limit() -> int:
    """ONNX Runtime ignores OMP_NUM_THREADS, and the count that a trainer has given torch.

    The default is one, since a pass is too short to share out, and texts are run side by side instead.
    """
    if torch := sys.modules.get("torch"):
        return int(torch.get_num_threads())
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() else 1


class OnnxNetwork:
    """The graph holds no weights, so one graph serves every adapter that `train` or `finetune` saves."""

    positions = POSITIONS

    def __init__(self, adapter: Path) -> None:
        # ONNX Runtime reports to its maker by default. Its call to stop that comes too late for the first report.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self.adapter, self.format = adapter, bundled_format()
        self._embeddings = _base_weights()[EMBEDDINGS]
        weights = merged_weights(adapter)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _thread_limit()
        # Idle threads would spin between passes, and take a core from the Python code that prepares the next one.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # The graph's optimiser fuses nothing here that repays its time at start-up.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(tensor) for tensor in weights.values()]
        options.add_external_initializers(list(weights), values)
        self._session = onnxruntime.InferenceSession(TRUNK_GRAPH.read_bytes(), options, ["CPUExecutionProvider"])

    def states(self, tree: TokenTree) -> Floats:
        inputs = {
            "embeddings": self._embeddings[tree.tokens].astype(np.float32)[None],
            "positions": np.array([tree.positions], np.int64),
            "mask": attention_mask([tree]),
        }
        states: Floats = self._session.run(None, inputs)[0][0]
        return states

    def logits(self, states: Floats, tokens: Sequence[int]) -> Floats:
        logits: Floats = (states * self._embeddings[list(tokens)]).sum(1)
        return logits

    def all_logits(self, states: Floats) -> Floats:
        """[states, vocabulary]."""
        return states @ self._head

    @cached_property
    def _head(self) -> Floats:
        return self._embeddings.astype(np.float32).T

    @cached_property
    def model(self) -> "PreTrainedModel":
        from dajare_rl.models.devices import choose_device
        from dajare_rl.models.language_model import LanguageModel

        return LanguageModel.load(self.adapter).frozen(choose_device())
