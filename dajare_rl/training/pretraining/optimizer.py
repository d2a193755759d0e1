"""Muon for the blocks' matrices and AdamW for the rest, at one rate that warms up, holds and then falls."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from transformers import GPT2LMHeadModel

from dajare_rl.models.language_model import fast_dtype

WARMUP_STEPS = 100
DECAY_SHARE = 0.7
WEIGHT_DECAY = 0.1


def rate_share(step: int, steps: int) -> float:
    """The share of the peak rate at a step, counted from 0. A short run warms up for a tenth of its length."""
    return min((step + 1) / min(WARMUP_STEPS, steps / 10), 1.0, (1 - step / steps) / DECAY_SHARE + 0.01)


class _KeepFloat32(TorchFunctionMode):
    """torch's Muon always orthogonalises in bfloat16, which takes many times as long where it is emulated."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0].clone() if func is torch.Tensor.bfloat16 else func(*args, **(kwargs or {}))


class Optimizer:
    def __init__(self, model: GPT2LMHeadModel) -> None:
        self._model, body = model, model.transformer
        matrices = [weights for weights in body.h.parameters() if weights.ndim == 2]
        groups = [
            {"params": [body.wte.weight, body.wpe.weight], "weight_decay": WEIGHT_DECAY},
            {"params": [weights for weights in body.parameters() if weights.ndim == 1], "weight_decay": 0.0},
        ]
        # match_rms_adamw scales Muon's steps to AdamW's, so that one rate serves both.
        self._muon = torch.optim.Muon(matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw")
        self._adamw = torch.optim.AdamW(groups, betas=(0.9, 0.95), fused=True)

    def step(self, rate: float) -> None:
        for group in self._muon.param_groups + self._adamw.param_groups:
            group["lr"] = rate
        with nullcontext() if fast_dtype(self._model.device) == torch.bfloat16 else _KeepFloat32():
            self._muon.step()
        self._adamw.step()
