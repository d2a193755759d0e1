import copy

import pytest
import torch
from transformers.pytorch_utils import Conv1D

from dajare_rl.models.dense import HAS_ONEDNN, use_onednn

pytestmark = pytest.mark.skipif(not HAS_ONEDNN, reason="this processor's torch has no oneDNN")


def outputs_and_gradients(model, inputs):
    inputs = inputs.clone().requires_grad_()
    outputs = model(inputs)
    outputs.sum().backward()
    return [outputs, inputs.grad, *(weight.grad for weight in model.parameters())]


@pytest.mark.parametrize("shape", [(1, 8), (5, 8), (2, 3, 8)])
@pytest.mark.parametrize("frozen", [False, True])
def test_outputs_and_gradients_are_those_of_the_stock_layers(shape, frozen):
    torch.manual_seed(0)
    stock = torch.nn.Sequential(Conv1D(12, 8), torch.nn.Linear(12, 6, bias=False), torch.nn.Linear(6, 4))
    fast, inputs = copy.deepcopy(stock.requires_grad_(not frozen)), torch.randn(shape)
    use_onednn(fast)
    assert all(type(new) is not type(old) for new, old in zip(fast, stock, strict=True))
    assert fast.state_dict().keys() == stock.state_dict().keys()
    torch.testing.assert_close(outputs_and_gradients(fast, inputs), outputs_and_gradients(stock, inputs))


def test_autocast_still_chooses_the_type():
    layer = torch.nn.Linear(4, 4)
    use_onednn(layer)
    with torch.autocast("cpu", torch.bfloat16):
        assert layer(torch.ones(2, 4)).dtype == torch.bfloat16
