"""The two encoders, made of stock sentence-transformers modules, and InferSent's classifier of pairs."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, cast

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import LSTM, Pooling, WordEmbeddings
from torch import Tensor, nn
from transformers import BatchEncoding, PreTrainedModel, PreTrainedTokenizerBase

from dajare_rl.errors import DajareError
from dajare_rl.meaning.encoder.config import EncoderConfig
from dajare_rl.meaning.encoder.entailment import LABELS
from dajare_rl.models.encoders import TokenEncoder, load_sentence_encoder
from dajare_rl.models.folder import locate

BILSTM_TOKENS = 256
CLASSIFIER_WIDTH = 512
Inputs = Mapping[str, Tensor]
"""A tokenizer's output for a padded batch."""


@dataclass(frozen=True)
class Encoder:
    """A sentence-transformers model, opened up at its word vectors. Those stay frozen, as InferSent's do."""

    model: SentenceTransformer
    tokenizer: PreTrainedTokenizerBase
    words: nn.Embedding
    pool: Callable[[Tensor, Inputs], Tensor]
    """The model's sentence vectors, from word vectors (batch, tokens, width) in place of the inputs' ids."""

    def tokenize(self, texts: Sequence[str], **options: Any) -> BatchEncoding:
        limit = self.model.max_seq_length
        tokens: BatchEncoding = self.tokenizer(list(texts), truncation=True, max_length=limit, **options)
        return tokens


def build_encoder(config: EncoderConfig, device: torch.device) -> Encoder:
    torch.manual_seed(config.seed)
    name = config.recipe.model
    encoder = _bilstm(name, config.hidden_size, device) if config.architecture == "bilstm" else _tunable(name, device)
    if encoder.tokenizer.pad_token is None:
        raise DajareError(f"the tokenizer of {name} has no padding token; choose another --model")
    encoder.words.requires_grad_(False)
    return encoder


def _bilstm(name: str, hidden_size: int, device: torch.device) -> Encoder:
    lender = TokenEncoder.load(name, torch.device("cpu"))
    tokenizer, vectors = lender.tokenizer, _word_table(lender.model).weight.detach().float()
    tokenizer.padding_side = "right"  # the LSTM module packs each row from its start
    tokenizer.model_max_length = 10**9  # the module cuts a long text itself, after the tokenizer would have warned
    if not tokenizer("")["input_ids"]:
        # InferSent marks both ends too. With no token to pool, an empty rewrite would get a cosine of NaN.
        tokenizer.add_bos_token = tokenizer.add_eos_token = True
    words = WordEmbeddings(tokenizer, (vectors - vectors.mean(0)) / vectors.std(), max_seq_length=BILSTM_TOKENS)
    lstm = LSTM(vectors.shape[1], hidden_size)
    model = SentenceTransformer(modules=[words, lstm, Pooling(2 * hidden_size, "max")], device=str(device))
    # The stock module packs its rows, which takes a CPU twice as long as running each direction on padded ones.
    ahead, behind = (_one_direction(lstm.encoder, suffix) for suffix in ("", "_reverse"))

    def pool(embeddings: Tensor, inputs: Inputs) -> Tensor:
        mask = inputs["attention_mask"]
        mirror = (mask.sum(1, keepdim=True) - 1 - torch.arange(mask.shape[1], device=device)) % mask.shape[1]
        backwards = embeddings.gather(1, mirror[..., None].expand_as(embeddings))  # the padding stays at the end
        # Under autocast cuDNN runs an LSTM in float16, whatever type was asked for, and we have no loss scaler.
        with torch.autocast("cuda", enabled=False) if device.type == "cuda" else nullcontext():
            states = torch.cat([ahead(embeddings)[0], behind(backwards)[0]], -1)
        return states.masked_fill(mask[..., None] == 0, -torch.inf).max(1).values

    return Encoder(model, tokenizer, words.emb_layer, pool)


def _one_direction(both: nn.LSTM, suffix: str) -> nn.LSTM:
    """One half of a BiLSTM, sharing its weights."""
    half = nn.LSTM(both.input_size, both.hidden_size, batch_first=True)
    for name in half.state_dict():
        setattr(half, name, both.get_parameter(name + suffix))
    return half


def _tunable(name: str, device: torch.device) -> Encoder:
    model = load_sentence_encoder(locate(name), device, torch.float32)
    transformer = model.transformers_model
    if transformer is None:
        raise DajareError(f"{name} is not a transformer")

    def pool(embeddings: Tensor, inputs: Inputs) -> Tensor:
        rest = {key: value for key, value in inputs.items() if key != "input_ids"}
        vectors: Tensor = model(rest | {"inputs_embeds": embeddings})["sentence_embedding"]
        return vectors

    return Encoder(model, model.tokenizer, _word_table(transformer), pool)


def _word_table(model: PreTrainedModel) -> nn.Embedding:
    return cast(nn.Embedding, model.get_input_embeddings())


def pair_features(premises: Tensor, hypotheses: Tensor) -> Tensor:
    """InferSent's (u, v, |u − v|, u ∗ v)."""
    return torch.cat([premises, hypotheses, (premises - hypotheses).abs(), premises * hypotheses], -1)


def build_classifier(encoder: Encoder) -> nn.Module:
    """From `pair_features` to a logit for each label. It serves training only, and is not saved."""
    width = 4 * (encoder.model.get_embedding_dimension() or 0)
    layers = nn.Linear(width, CLASSIFIER_WIDTH), nn.ReLU(), nn.Linear(CLASSIFIER_WIDTH, len(LABELS))
    return nn.Sequential(*layers).to(encoder.model.device)
