import math

import pytest
import torch
from transformers import BertConfig, BertForSequenceClassification

from dajare_rl.adversarial.vat import (
    VATConfig,
    kl_divergence,
    perturbation,
    sequence_classifier_vat_loss,
    token_weights,
    vat_loss,
)
from dajare_rl.errors import DajareError

FORMS = ["sentence", "two-level", "weighted"]


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def tiny_bert(dropout):
    shape = {
        "vocab_size": 20,
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    rates = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": dropout}
    # Large weights, so that an untrained model's answer depends on its input.
    return BertForSequenceClassification(BertConfig(num_labels=3, initializer_range=0.5, **shape, **rates)).train()


def test_kl_of_known_distributions():
    expected = 0.5 * math.log(0.5 / 0.75) + 0.5 * math.log(0.5 / 0.25)
    assert kl_divergence(torch.zeros(1), torch.tensor([math.log(3)])).item() == pytest.approx(expected)
    assert kl_divergence(torch.zeros(1, 2), torch.tensor([[3.0, 1.0]]).log()).item() == pytest.approx(expected)


def test_token_weights_ignore_padding():
    norms = torch.tensor([[2.0, 4, 6, 0], [3, 3, 0, 0]])[..., None]
    assert token_weights(norms, norms > 0)[..., 0].tolist() == [[0, 0.5, 1, 0], [0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("form", "expected"),
    [("sentence", [0.25, 0.5, 1, 0]), ("two-level", [1.25, 1.5, 2, 0]), ("weighted", [0.25, 0.5 + 1 / 3, 2, 0])],
)
def test_each_form_on_a_linear_model(form, expected):
    """The gradient is 1, 2 and 4 on the real tokens. Embeddings are all 1, so the radius is absolute."""

    def predict(x):
        return (x[..., 0] * torch.tensor([1.0, 2, 4, 8])).sum(1) - 15

    x, mask = torch.ones(1, 4, 1), torch.tensor([[1, 1, 1, 0]])
    config = VATConfig(form=form, radius=1, noise=1e-3)
    shift = perturbation(predict, x, predict(x), mask, torch.ones(2, 1, 4, 1), config)
    assert shift.flatten().tolist() == pytest.approx(expected, abs=3e-3)


@pytest.mark.parametrize("form", FORMS)
def test_the_perturbation_hurts_more_than_noise_of_its_size(form):
    model = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(48, 32), torch.nn.Tanh(), torch.nn.Linear(32, 3))
    x = torch.randn(64, 6, 8)
    clean = model(x).detach()
    shift = perturbation(model, x, clean, torch.ones(64, 6), torch.randn(2, *x.shape), VATConfig(form=form, steps=2))
    noise = shift * torch.randn_like(shift).sign()
    assert kl_divergence(clean, model(x + shift)).mean() > 5 * kl_divergence(clean, model(x + noise)).mean()
    assert all(weight.grad is None for weight in model.parameters())


@pytest.mark.parametrize("form", FORMS)
def test_a_flat_model_has_no_loss_and_finite_gradients(form):
    x = torch.randn(2, 3, 4, requires_grad=True)
    loss = vat_loss(lambda x: 0 * x.sum((1, 2)), x, torch.ones(2, 3), VATConfig(form=form))
    loss.backward()
    assert loss == 0 and x.grad.isfinite().all()


def test_dropout_is_not_mistaken_for_a_perturbation():
    inputs = {"input_ids": torch.randint(20, (8, 5))}
    assert sequence_classifier_vat_loss(tiny_bert(dropout=0.5), inputs, VATConfig(radius=1e-6)) < 1e-8


def test_training_on_the_loss_alone_smooths_a_hugging_face_classifier():
    model = tiny_bert(dropout=0.0)
    inputs = {"input_ids": torch.randint(20, (16, 5)), "attention_mask": torch.tensor([[1, 1, 1, 1, 0]] * 16)}
    optimizer, losses = torch.optim.Adam(model.parameters(), 0.01), []
    for _ in range(20):
        losses.append(sequence_classifier_vat_loss(model, inputs, VATConfig(form="weighted")))
        optimizer.zero_grad()
        losses[-1].backward()
        optimizer.step()
    assert 0 < losses[-1] < losses[0] / 3


@pytest.mark.parametrize("change", [{"form": "token"}, {"radius": 0}, {"steps": 0}])
def test_a_wrong_vat_setting_is_named(change):
    with pytest.raises(DajareError, match=next(iter(change))):
        VATConfig(**change)
