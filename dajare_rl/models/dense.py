"""A model's dense layers on oneDNN.

On an x86 CPU torch sends float32 products to MKL, which reaches half of oneDNN's speed on AMD's processors.
bfloat16 products go to oneDNN already.
"""

import platform
from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

HAS_ONEDNN = torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64")


def _onednn_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """The operator that `torch.compile` calls for a linear layer, with no activation after it. It has no gradient."""
    outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return outputs


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(inputs if weight.requires_grad else None, weight)
        return _onednn_linear(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight), rows = context.saved_tensors, gradient.flatten(0, -2)
        of_inputs, of_weight, of_bias = context.needs_input_grad
        return (
            _onednn_linear(gradient, weight.T, None) if of_inputs else None,
            rows.T @ inputs.flatten(0, -2) if of_weight else None,
            rows.sum(0) if of_bias else None,
        )


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if inputs.is_cpu and inputs.dtype == weight.dtype == torch.float32 and not torch.is_autocast_enabled("cpu"):
        outputs: Tensor = _Linear.apply(inputs, weight, bias)  # type: ignore[no-untyped-call]
        return outputs
    return nn.functional.linear(inputs, weight, bias)


class OneDnnLinear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        return _linear(inputs, self.weight, self.bias)


class OneDnnConv1D(Conv1D):
    """GPT-2's linear layer, which stores its weight transposed."""

    def forward(self, inputs: Tensor) -> Tensor:
        return _linear(inputs, self.weight.T, self.bias)


def use_onednn(model: nn.Module) -> None:
    """Only the layers' classes change, so their weights keep their names, ties and adapters."""
    faster: dict[type, type] = {nn.Linear: OneDnnLinear, Conv1D: OneDnnConv1D} if HAS_ONEDNN else {}
    for layer in model.modules():
        if type(layer) in faster:
            layer.__class__ = faster[type(layer)]
