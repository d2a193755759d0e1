"""Models that turn text into vectors: one for each sentence, or one for each token in its context."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from safetensors import SafetensorError
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import logging

from dajare_rl.errors import DajareError, first_line
from dajare_rl.models.folder import locate
from dajare_rl.models.language_model import by_length, fast_dtype

BATCH_SIZE = 64
Cosines = Callable[[Sequence[str], Sequence[str]], list[float]]


def sentence_cosines(name: str, device: torch.device) -> Cosines:
    """From two lists of sentences to the cosine of each pair, by a sentence-transformers model."""
    # Imported here because it takes seconds, and a run with a similarity weight of 0 never needs it.
    from sentence_transformers import SentenceTransformer

    logging.disable_progress_bar()
    try:
        encoder = SentenceTransformer(name, device=str(device), model_kwargs={"dtype": fast_dtype(device)})
    except (OSError, ValueError) as error:
        raise DajareError(f"cannot load the sentence encoder {name}: {first_line(error).rstrip('.')}") from error

    def cosines(firsts: Sequence[str], seconds: Sequence[str]) -> list[float]:
        index = {text: row for row, text in enumerate(dict.fromkeys([*firsts, *seconds]))}
        vectors = encoder.encode(list(index), convert_to_tensor=True, show_progress_bar=False).float()
        left, right = (vectors[[index[text] for text in texts]] for texts in (firsts, seconds))
        return torch.cosine_similarity(left, right).tolist()

    return cosines


@dataclass(frozen=True)
class Tokens:
    """A text's own tokens, without the encoder's control tokens."""

    vectors: torch.Tensor
    """[tokens, width], in float32 on the CPU."""
    spans: torch.Tensor
    """[tokens, 2], the character offsets of each in the text."""


@dataclass(frozen=True)
class TokenEncoder:
    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase

    @classmethod
    def load(cls, name: str, device: torch.device) -> "TokenEncoder":
        """Any Hugging Face encoder whose tokenizer gives offsets. No code from the model is run."""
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
        return cls(model.to(device).eval(), tokenizer)

    def encode(self, texts: Sequence[str], layer: int = -1) -> Iterator[tuple[int, Tokens]]:
        """Each text's index and its tokens after `layer`, shortest text first. A text is cut to the model's limit."""
        for batch in by_length([len(text) for text in texts], BATCH_SIZE):
            inputs = self.tokenizer(
                [texts[index] for index in batch], padding=True, padding_side="right", truncation=True,
                return_offsets_mapping=True, return_tensors="pt",
            )  # fmt: skip
            spans = inputs.pop("offset_mapping")
            with torch.inference_mode():
                states = self.model(**inputs.to(self.model.device), output_hidden_states=True).hidden_states[layer]
            for index, vectors, own in zip(batch, states.float().cpu(), spans, strict=True):
                real = own[:, 1] > own[:, 0]
                yield index, Tokens(vectors[real], own[real])
