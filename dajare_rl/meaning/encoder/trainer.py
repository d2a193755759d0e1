"""Train a sentence encoder on entailment, with adversarial regularisation, and write it to a folder."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

from dajare_rl.adversarial.bases import regularized_loss
from dajare_rl.adversarial.substitutes import likely_words, nearest_words
from dajare_rl.io.folders import claim, staged
from dajare_rl.meaning.encoder.config import EncoderConfig
from dajare_rl.meaning.encoder.entailment import LABELS, Entailment
from dajare_rl.meaning.encoder.networks import Encoder, Inputs, build_classifier, build_encoder, pair_features
from dajare_rl.models.devices import choose_device
from dajare_rl.models.encoders import paired_vectors
from dajare_rl.models.language_model import LanguageModel, autocast, by_length
from dajare_rl.models.supervised import descend, linear_steps

CLASSIFIER_RATE = 2e-3
COSINE_SCALE = 20
LENGTH_JITTER = 8
"""Characters of noise in the sorting by length, so that each epoch has other batches."""
Substitutes = Mapping[str, Tensor]
"""For each sentence, the ids (tokens, k) of the words that its tokens may move towards."""


def train_encoder(
    config: EncoderConfig, train: Sequence[Entailment], validation: Sequence[Entailment]
) -> dict[str, float]:
    """Train on the pairs from `load_split`, save to `config.output`, and return the figures of the validation."""
    with claim(config.output):
        encoder = build_encoder(config, choose_device(config.device))
        classifier = fit(config, encoder, train, find_substitutes(config, encoder, train))
        vectors = paired_vectors(encoder.model, [p.premise for p in validation], [p.hypothesis for p in validation])
        report = {
            "training_pairs": len(train),
            "validation_pairs": len(validation),
            "accuracy": accuracy(classifier, *vectors, validation),
            "commonest_label": max(Counter(pair.label for pair in validation).values()) / len(validation),
        }
        _save(encoder, config.output, {"config": asdict(config) | asdict(config.recipe)} | report)
    return report


def find_substitutes(config: EncoderConfig, encoder: Encoder, pairs: Sequence[Entailment]) -> Substitutes | None:
    """None if the basis needs none. The word vectors are frozen, so one search serves the whole run."""
    texts = list(dict.fromkeys(text for pair in pairs for text in (pair.premise, pair.hypothesis)))
    if config.basis == "neighbours":
        rows, control = encoder.tokenize(texts)["input_ids"], encoder.tokenizer.all_special_ids
        found = nearest_words(rows, encoder.words.weight, control, config.substitutes)
    elif config.basis == "language-model":
        tokens, guesser = (
            encoder.tokenize(texts, return_offsets_mapping=True),
            LanguageModel.load(config.language_model),
        )
        found = likely_words(texts, tokens, encoder.tokenizer, guesser, config.substitutes, encoder.model.device)
    else:
        return None
    return dict(zip(texts, found, strict=True))


def fit(
    config: EncoderConfig, encoder: Encoder, pairs: Sequence[Entailment], substitutes: Substitutes | None
) -> nn.Module:
    """Train `encoder` in place, and return the classifier that was trained with it."""
    torch.manual_seed(config.seed)
    device, classifier = encoder.model.device, build_classifier(encoder)
    weights = [weight for weight in encoder.model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, config.recipe.learning_rate, fused=True)
    optimizer.add_param_group({"params": classifier.parameters(), "lr": CLASSIFIER_RATE})
    steps = config.recipe.epochs * math.ceil(len(pairs) / config.batch_size)

    def loss_of(embeddings: Tensor, inputs: Inputs, labels: Tensor) -> Tensor:
        with autocast(device):
            premises, hypotheses = encoder.pool(embeddings, inputs).float().chunk(2)
            loss = nn.functional.cross_entropy(classifier(pair_features(premises, hypotheses)), labels)
        return loss + config.cosine_weight * ranking_loss(torch.cosine_similarity(premises, hypotheses), labels)

    def regularized(batch: Sequence[Entailment]) -> Tensor:
        texts = [pair.premise for pair in batch] + [pair.hypothesis for pair in batch]
        inputs = encoder.tokenize(texts, padding=True, return_tensors="pt").to(device)
        task = partial(loss_of, inputs=inputs, labels=torch.tensor([pair.label for pair in batch], device=device))
        embeddings, mask = encoder.words(inputs["input_ids"]), inputs["attention_mask"].bool()
        targets = None
        if substitutes is not None:
            ids = inputs["input_ids"][..., None].repeat(1, 1, config.substitutes)
            ids[mask] = torch.cat([substitutes[text] for text in texts]).to(device)
            targets = encoder.words(ids)
        plain = config.basis == "none"
        return task(embeddings) if plain else regularized_loss(task, embeddings, mask, targets, config.epsilon)

    encoder.model.train()
    batches = tqdm(_batches(config, pairs), total=steps, desc="encoder", disable=None)
    step = linear_steps(optimizer, steps, steps // 10)
    list(descend(regularized, batches, [[*weights, *classifier.parameters()]], step))
    encoder.model.eval()
    return classifier


def ranking_loss(cosines: Tensor, labels: Tensor) -> Tensor:
    """How far the entailed pairs' cosines are from lying above the other pairs'. It is 0 if either kind is absent."""
    entailed = labels == LABELS.index("entailment")
    gaps = cosines[~entailed, None] - cosines[entailed]
    return nn.functional.softplus(COSINE_SCALE * gaps).sum() / max(gaps.numel(), 1)


@torch.no_grad()
def accuracy(classifier: nn.Module, premises: Tensor, hypotheses: Tensor, pairs: Sequence[Entailment]) -> float:
    answers: list[int] = classifier(pair_features(premises, hypotheses)).argmax(-1).tolist()
    return sum(answer == pair.label for answer, pair in zip(answers, pairs, strict=True)) / len(pairs)


def _batches(config: EncoderConfig, pairs: Sequence[Entailment]) -> Iterator[list[Entailment]]:
    # A generator of its own, so that one seed gives every basis the same batches.
    generator = torch.Generator().manual_seed(config.seed)
    lengths = torch.tensor([max(len(pair.premise), len(pair.hypothesis)) for pair in pairs])
    for _ in range(config.recipe.epochs):
        jittered = lengths + LENGTH_JITTER * torch.rand(len(pairs), generator=generator)
        batches = by_length(jittered.tolist(), config.batch_size)
        for chosen in torch.randperm(len(batches), generator=generator).tolist():
            yield [pairs[index] for index in batches[chosen]]


def _save(encoder: Encoder, folder: Path, record: Mapping[str, object]) -> None:
    with staged(folder) as stage:
        encoder.model.save(str(stage), create_model_card=False)
        text = json.dumps(record, indent=2, ensure_ascii=False, default=str)
        (stage / "training.json").write_text(text + "\n", encoding="utf-8")
