"""Virtual adversarial training, with sentence-level, token-level and weighted token-level perturbations.

The loss asks a model to answer alike on its embeddings and on the worst nearby ones, so it needs no labels. The VAT
thesis gives no ε, σ or K, and a step size that suits BERT only. Here sizes are relative to the embeddings' root mean
square.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

import torch
from torch import Tensor

from dajare_rl.adversarial.ascent import SENTENCE, TOKEN, divide, replayed, root_mean_square, slope, unit
from dajare_rl.errors import require

if TYPE_CHECKING:
    from transformers import PreTrainedModel

Form = Literal["none", "sentence", "two-level", "weighted"]
Predict = Callable[[Tensor], Tensor]
"""From embeddings (batch, tokens, width) to logits: (batch, classes), or (batch,) for one probability."""


@dataclass(frozen=True, kw_only=True)
class VATConfig:
    form: Form = "two-level"
    """Perturb whole sentences, sentences and each token, or both with tokens weighted by their gradient."""
    weight: float = 0.2
    """α, the weight of the adversarial loss beside the task's."""
    radius: float = 0.2
    """ε, the most that one level may move a coordinate, as a share of the embeddings' root mean square."""
    noise: float = 0.1
    """σ of the random start, as a share of the radius."""
    step_size: float = 1.0
    """η of an ascent step, as a share of the radius."""
    steps: int = 1
    """K, the number of ascent steps."""

    def __post_init__(self) -> None:
        require(self, f"one of {', '.join(get_args(Form))}", lambda form: form in get_args(Form), "form")
        require(
            self, "positive", lambda value: 0 < value < float("inf"), "weight", "radius", "noise", "step_size", "steps"
        )


def vat_loss(predict: Predict, embeddings: Tensor, mask: Tensor, config: VATConfig) -> Tensor:
    """α times the symmetric KL between the answers on `embeddings` and on their perturbed copy.

    `mask` (batch, tokens) is true for real tokens. Add the result to the task's loss.
    """
    if config.form == "none":
        return embeddings.new_zeros(())
    replay = replayed(predict)
    starts = torch.randn(2, *embeddings.shape, dtype=embeddings.dtype, device=embeddings.device)
    clean = replay(embeddings)
    shift = perturbation(replay, embeddings.detach(), clean.detach(), mask, starts, config)
    adversarial = predict(embeddings + shift)
    return config.weight * (kl_divergence(clean, adversarial) + kl_divergence(adversarial, clean)).mean()


def perturbation(
    predict: Predict, embeddings: Tensor, clean: Tensor, mask: Tensor, starts: Tensor, config: VATConfig
) -> Tensor:
    """r_s + r_t, zero on padding. `starts` (2, batch, tokens, width) is standard normal noise for the two levels."""
    real = mask.bool()[..., None]
    radius = config.radius * root_mean_square(embeddings, mask)
    sentence, token = starts * (config.noise * radius) * real
    if config.form == "sentence":
        token = torch.zeros_like(token)
    for _ in range(config.steps):
        shift = (sentence + token).requires_grad_()
        # Both levels are added to the same embeddings, so one gradient serves both.
        gradient = slope(kl_divergence(clean, predict(embeddings + shift)), shift, mask)
        step = config.step_size * radius
        sentence = (sentence + step * unit(gradient, torch.inf, SENTENCE)).clamp(-radius, radius)
        if config.form != "sentence":
            token = (token + step * unit(gradient, torch.inf, TOKEN)).clamp(-radius, radius)
        if config.form == "weighted":
            token = token * token_weights(gradient.abs().amax(TOKEN, keepdim=True), real)
    result: Tensor = sentence + token
    return result


def token_weights(norms: Tensor, real: Tensor) -> Tensor:
    """Each token's gradient norm, scaled to 0..1 between the least and the greatest of its sentence's real tokens."""
    least = norms.masked_fill(~real, torch.inf).amin(1, keepdim=True)
    greatest = norms.masked_fill(~real, 0).amax(1, keepdim=True)
    return divide(norms - least, greatest - least).masked_fill(~real, 0)


def kl_divergence(logits: Tensor, other: Tensor) -> Tensor:
    """KL(p ‖ q) for each row. It is taken in float64: a confident model's is too small for float32 to show a slope."""
    p, q = (_log_probabilities(x) for x in (logits, other))
    return (p.exp() * (p - q)).sum(-1).float()


def sequence_classifier_vat_loss(model: "PreTrainedModel", inputs: Mapping[str, Tensor], config: VATConfig) -> Tensor:
    """`vat_loss` for a Hugging Face sequence classifier, on a tokenizer's output. Labels, if any, are ignored."""
    rest = {name: value for name, value in inputs.items() if name not in ("input_ids", "labels")}
    embeddings = model.get_input_embeddings()(inputs["input_ids"])
    mask = inputs.get("attention_mask", torch.ones_like(inputs["input_ids"]))
    return vat_loss(lambda x: model(inputs_embeds=x, **rest).logits.squeeze(-1), embeddings, mask, config)


def _log_probabilities(logits: Tensor) -> Tensor:
    logits = logits.double()
    return (torch.stack([torch.zeros_like(logits), logits], -1) if logits.ndim == 1 else logits).log_softmax(-1)
