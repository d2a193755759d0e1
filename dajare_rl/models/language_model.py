"""A causal language model with its prompt format: whole, or as a LoRA adapter on a base model."""

import copy
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import torch
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict
from peft.tuners.lora import LoraLayer
from safetensors.torch import save_file
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel
from transformers.utils import logging

from dajare_rl.assets import MODELS
from dajare_rl.errors import DajareError, first_line
from dajare_rl.models.dense import use_onednn
from dajare_rl.models.folder import locate, read_settings, write_settings
from dajare_rl.models.prompt import Ids, PromptFormat

# oneDNN and torch each keep 1,024 bfloat16 kernels, one for each shape. Here shapes seldom recur, so that costs
# a gigabyte and saves no time. Both read these when the first kernel is made.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def autocast(device: torch.device) -> torch.autocast:
    """The context in which a model from `make_trainable` runs."""
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)


def unwrapped(network: PreTrainedModel | PeftModel) -> PreTrainedModel:
    """The transformers model, with any adapter still at work inside it."""
    return cast(PreTrainedModel, network.get_base_model()) if isinstance(network, PeftModel) else network


def _choose_kernels(model: PreTrainedModel, device: torch.device) -> None:
    """On sentence-length rows in bfloat16, the CPU's fused attention is several times slower than plain matmuls."""
    if device.type == "cpu":
        model.set_attn_implementation("eager")
        if fast_dtype(device) == torch.float32:
            use_onednn(model)


def _cast_frozen_weights(network: torch.nn.Module, device: torch.device) -> None:
    """`Module.to` would also round the buffers, and RoPE's frequencies in bfloat16 give other positions."""
    for parameter in network.parameters():
        if not parameter.requires_grad:
            parameter.data = parameter.data.to(fast_dtype(device))


@torch.no_grad()
def _check_architecture(model: PreTrainedModel, name: str | Path) -> None:
    """We run the trunk and the head apart, and reorder the cache. Refuse a model on which that gives other logits."""
    ids = torch.tensor([[7, 8, 9, 10]])
    try:
        cache = model.base_model(input_ids=ids[:, :2], use_cache=True).cache
        # Unlike the cache's `batch_` methods, this also knows the convolution and recurrent layers of hybrid models.
        cache.reorder_cache(torch.tensor([0, 0]))
        states = model.base_model(input_ids=ids[:, 2:].repeat(2, 1), cache=cache).last_hidden_state[:, -1]
        same = torch.allclose(all_logits(model, states), model(input_ids=ids).logits[:, -1], rtol=1e-3, atol=1e-2)
    except (AttributeError, TypeError, ValueError, RuntimeError):
        same = False
    if not same:
        raise DajareError(
            f"{name} ({model.config.model_type}) cannot be a policy, which has to be a causal transformer"
            " with a key-value cache and a linear head"
        )


@dataclass
class LanguageModel:
    network: PreTrainedModel | PeftModel
    format: PromptFormat
    base: str
    """The model under the adapter: `base` for the bundled one, else a folder or a Hub name."""
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, model: str | Path) -> "LanguageModel":
        """Load in float32 on the CPU, with dropout off. No code from the model is run."""
        logging.disable_progress_bar()
        where = locate(model)
        settings = read_settings(where)
        is_adapter = (Path(where) / "adapter_config.json").is_file()
        try:
            base = where
            if is_adapter:
                base = settings.pop("base", None) or str(LoraConfig.from_pretrained(where).base_model_name_or_path)
            network = AutoModelForCausalLM.from_pretrained(locate(base), dtype=torch.float32, trust_remote_code=False)
            tokenizer = AutoTokenizer.from_pretrained(locate(base), trust_remote_code=False)
            adapted = PeftModel.from_pretrained(network, where, is_trainable=True) if is_adapter else network
        except Exception as error:  # a damaged file raises anything, and the tokenizers library a bare Exception
            raise DajareError(f"cannot load the model {model}: {first_line(error)}") from error
        if locate(base) != str(MODELS["base"]):
            _check_architecture(network, model)
        base = "base" if locate(base) == str(MODELS["base"]) else locate(base)
        return cls(adapted.eval(), PromptFormat(tokenizer), base, settings)

    @property
    def causal_lm(self) -> PreTrainedModel:
        return unwrapped(self.network)

    def make_trainable(self, rank: int, device: torch.device) -> None:
        """Rank 0 trains every weight. Otherwise an adapter that is there goes on, and a bare model gets one."""
        if rank == 0:
            if isinstance(self.network, PeftModel):
                self.network = self.network.merge_and_unload()
            self.network.requires_grad_(True)
        elif not isinstance(self.network, PeftModel):
            config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM")
            with warnings.catch_warnings():
                # peft corrects this setting for GPT-2's Conv1D layers by itself.
                warnings.filterwarnings("ignore", message="fan_in_fan_out")
                self.network = get_peft_model(self.network, config).eval()
        self.network.to(device)
        # Autocast would otherwise convert each frozen matrix at every step, and peft each input to float32 and back.
        _cast_frozen_weights(self.network, device)
        for layer in self.network.modules():
            if isinstance(layer, LoraLayer):
                layer.cast_input_dtype_enabled = False
        _choose_kernels(self.causal_lm, device)

    def match_rank(self, rank: int, device: torch.device) -> None:
        """Replace an adapter of another rank by a blank one of this rank, for saved weights to be loaded into."""
        if not isinstance(self.network, PeftModel):
            return
        config = self.network.peft_config["default"]
        if isinstance(config, LoraConfig) and config.r != rank:
            self.network = self.network.unload()
            self.make_trainable(rank, device)

    def frozen(self, device: torch.device) -> PreTrainedModel:
        """A copy for inference: the adapter merged in, in the device's fastest type."""
        network = copy.deepcopy(self.network)
        merged = network.merge_and_unload() if isinstance(network, PeftModel) else network
        frozen: PreTrainedModel = merged.requires_grad_(False).to(device).eval()
        _cast_frozen_weights(frozen, device)
        _choose_kernels(frozen, device)
        return frozen

    def save(self, folder: Path) -> None:
        if isinstance(self.network, PeftModel):
            config = copy.copy(self.network.peft_config["default"])
            config.base_model_name_or_path = locate(self.base)
            config.save_pretrained(str(folder))
            weights = get_peft_model_state_dict(self.network, save_embedding_layers=False)
            save_file(
                {name: w.half().contiguous() for name, w in weights.items()}, folder / "adapter_model.safetensors"
            )
            # peft's own record of the base is a path on this machine. Ours finds the bundled model anywhere.
            write_settings(folder, self.settings | {"base": self.base})
        else:
            self.network.save_pretrained(folder)
            self.format.tokenizer.save_pretrained(folder)
            write_settings(folder, self.settings)


def hidden_states(model: PreTrainedModel, rows: Sequence[Ids]) -> torch.Tensor:
    """The last layer's output, [rows, longest, width].

    Rows are padded on the right, which no earlier position of a causal model can see, so no mask is needed.
    """
    ids = pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(model.device)
    hidden: torch.Tensor = model.base_model(input_ids=ids, use_cache=False).last_hidden_state
    return hidden


def positions_of(model: PreTrainedModel) -> int:
    """The most tokens that an episode can hold. A model with ALiBi, such as BLOOM, states no limit."""
    return int(getattr(model.config.get_text_config(), "max_position_embeddings", 2048))


def _finished(model: PreTrainedModel, logits: torch.Tensor) -> torch.Tensor:
    """What some models do after the head: Cohere's and Granite's scale, and Gemma's soft cap."""
    config = vars(model.config.get_text_config())
    if (scale := (config.get("logit_scale") or 1) / (config.get("logits_scaling") or 1)) != 1:
        logits = scale * logits
    return cap * torch.tanh(logits / cap) if (cap := config.get("final_logit_softcapping")) else logits


def all_logits(model: PreTrainedModel, states: torch.Tensor) -> torch.Tensor:
    """[steps, vocabulary], in float32."""
    return _finished(model, model.get_output_embeddings()(states).float())


def candidate_logits(model: PreTrainedModel, states: torch.Tensor, candidates: torch.Tensor) -> torch.Tensor:
    """The logits of a few tokens for each state, [steps, k], without those of the whole vocabulary."""
    head = model.get_output_embeddings()
    logits = torch.bmm(states.to(head.weight.dtype)[:, None], torch.embedding(head.weight, candidates).mT)[:, 0].float()
    return _finished(model, logits if head.bias is None else logits + head.bias[candidates])


def by_length(lengths: Sequence[float], size: int) -> list[list[int]]:
    """Indices in batches of like length, which waste little on padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return [order[start : start + size] for start in range(0, len(order), size)]
