"""Models that turn text into vectors: one for each sentence, or one for each token in its context."""

import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from safetensors import SafetensorError
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import logging

from dajare_rl.errors import DajareError, first_line
from dajare_rl.japanese import Span
from dajare_rl.models.folder import hub_name, locate
from dajare_rl.models.language_model import by_length, fast_dtype

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

BATCH_SIZE = 64
LONGEST_UNKNOWN = 30
Cosines = Callable[[Sequence[str], Sequence[str]], list[float]]


def load_sentence_encoder(name: str, device: torch.device, dtype: torch.dtype) -> "SentenceTransformer":
    # Imported here because it takes seconds, and a run with a similarity weight of 0 never needs it.
    from sentence_transformers import SentenceTransformer

    logging.disable_progress_bar()
    where = name if Path(name).is_dir() else hub_name(name)
    try:
        return SentenceTransformer(where, device=str(device), model_kwargs={"dtype": dtype})
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise DajareError(f"cannot load the sentence encoder {name}: {first_line(error).rstrip('.')}") from error


def paired_vectors(
    encoder: "SentenceTransformer", firsts: Sequence[str], seconds: Sequence[str]
) -> tuple[torch.Tensor, torch.Tensor]:
    """The vectors of two lists of sentences, in float32. A sentence that recurs is encoded once."""
    index = {text: row for row, text in enumerate(dict.fromkeys([*firsts, *seconds]))}
    vectors = encoder.encode(list(index), convert_to_tensor=True, show_progress_bar=False).float()
    return vectors[[index[text] for text in firsts]], vectors[[index[text] for text in seconds]]


def sentence_cosines(name: str, device: torch.device) -> Cosines:
    """From two lists of sentences to the cosine of each pair, by a sentence-transformers model."""
    encoder = load_sentence_encoder(name, device, fast_dtype(device))
    return lambda firsts, seconds: torch.cosine_similarity(*paired_vectors(encoder, firsts, seconds)).tolist()


@dataclass(frozen=True)
class Tokens:
    """A text's own tokens, with the encoder's control tokens apart."""

    vectors: torch.Tensor
    """[tokens, width], in float32 on the CPU."""
    spans: torch.Tensor
    """[tokens, 2], the character offsets of each in the text."""
    controls: torch.Tensor
    """[controls, width], the vectors of the control tokens around the text, such as `<s>` and `</s>`."""


@dataclass(frozen=True)
class TokenEncoder:
    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase

    @classmethod
    def load(cls, name: str, device: torch.device) -> "TokenEncoder":
        """Any Hugging Face text encoder, or the encoder half of a model such as T5. No code from the model is run."""
        logging.disable_progress_bar()
        where, verbosity = locate(name), logging.get_verbosity()
        logging.set_verbosity_error()  # a checkpoint's unused prediction head is no news
        try:
            model = AutoModel.from_pretrained(where, dtype=fast_dtype(device), trust_remote_code=False)
            tokenizer = AutoTokenizer.from_pretrained(where, trust_remote_code=False)
        except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
            raise DajareError(f"cannot load the encoder {name}: {first_line(error).rstrip('.')}") from error
        finally:
            logging.set_verbosity(verbosity)
        if model.config.is_encoder_decoder:
            model = model.get_encoder()
        if tokenizer.pad_token is None:
            tokenizer.pad_token = tokenizer.eos_token or tokenizer.unk_token
        # A tokenizer may name no limit, or one past the model's. RoBERTa's first two positions hold no token.
        positions = getattr(model.config, "max_position_embeddings", 0)
        if 0 < positions < tokenizer.model_max_length:
            tokenizer.model_max_length = positions - 2
        return cls(model.to(device).eval(), tokenizer)

    def encode(self, texts: Sequence[str], layer: int = -1) -> Iterator[tuple[int, Tokens]]:
        """Each text's index and its tokens after `layer`, shortest text first. A text is cut to the model's limit."""
        for batch in by_length([len(text) for text in texts], BATCH_SIZE):
            own_texts = [texts[index] for index in batch]
            inputs = self.tokenizer(
                own_texts, padding=True, padding_side="right", truncation=True,
                return_offsets_mapping=self.tokenizer.is_fast, return_tensors="pt",
            )  # fmt: skip
            if self.tokenizer.is_fast:
                spans = inputs.pop("offset_mapping")
            else:
                spans = torch.tensor(list(map(self._offsets, own_texts, inputs["input_ids"].tolist())))
            with torch.inference_mode():
                layers = self.model(**inputs.to(self.model.device), output_hidden_states=True).hidden_states
            if not -len(layers) <= layer < len(layers):
                raise DajareError(f"layer must be from {-len(layers)} to {len(layers) - 1} here, not {layer}")
            rows = zip(batch, layers[layer].float().cpu(), spans, inputs["attention_mask"].bool().cpu(), strict=True)
            for index, vectors, own, unpadded in rows:
                real = own[:, 1] > own[:, 0]
                yield index, Tokens(vectors[real], own[real], vectors[unpadded & ~real])

    def encode_spans(self, texts: Sequence[str], spans: Sequence[Span], layer: int = -1) -> torch.Tensor:
        """The mean of the tokens that touch each text's span, [texts, width]. A long text is cut around its span."""
        windows = list(map(self._window, texts, spans))
        means = {}
        encoded, quiet = self.encode([text for text, _ in windows], layer), len(texts) < 1000 or not sys.stderr.isatty()
        for index, tokens in tqdm(encoded, total=len(texts), unit="text", leave=False, disable=quiet):
            text, (start, end) = windows[index]
            touching = (tokens.spans[:, 0] < end) & (tokens.spans[:, 1] > start)
            if not touching.any():
                raise DajareError(f"the encoder's tokenizer gives no token for {text[start:end]!r}")
            means[index] = tokens.vectors[touching].mean(0)
        return torch.stack([means[index] for index in range(len(texts))])

    def _window(self, text: str, span: Span) -> tuple[str, Span]:
        start, end = span
        reach = len(text)
        while True:
            cut = max(0, start - reach)
            window = text[cut : end + reach]
            if reach == 0 or len(self.tokenizer(window, verbose=False).input_ids) <= self.tokenizer.model_max_length:
                return window, (start - cut, end - cut)
            reach //= 2

    def _offsets(self, text: str, ids: list[int]) -> list[Span]:
        """Japanese BERTs split with MeCab first and give no offsets, so each piece is looked for in the text."""
        folded = "".join(unicodedata.normalize("NFKC", character).lower()[0] for character in text)
        controls = set(self.tokenizer.all_special_ids) - {self.tokenizer.unk_token_id}
        spans, at = [], 0
        for token_id, piece in zip(ids, self.tokenizer.convert_ids_to_tokens(ids), strict=True):
            letters = piece.removeprefix("##").removeprefix("▁").lower()
            start = folded.find(letters, at, at + len(letters) + LONGEST_UNKNOWN)
            if token_id in controls:
                spans.append((0, 0))
            elif start < 0:  # an unknown word, of unknown length: it gets the next character
                at = len(folded) - len(folded[at:].lstrip())
                spans.append((at, at := min(at + 1, len(text))))
            else:
                spans.append((start, at := start + len(letters)))
        return spans
