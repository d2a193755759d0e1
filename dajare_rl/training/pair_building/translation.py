"""Translation by a Marian model, in which a sentence that fails costs only itself."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pickle import UnpicklingError
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import logging

from dajare_rl.errors import DajareError, first_line
from dajare_rl.models.devices import choose_device
from dajare_rl.models.folder import locate
from dajare_rl.models.language_model import by_length

MAX_TOKENS = 256
Translator = Callable[[Sequence[str]], list[str]]
"""A translation for each text, and "" where there is none."""


@dataclass(frozen=True)
class Marian:
    model: Any
    tokenizer: PreTrainedTokenizerBase
    tag: str
    batch_size: int

    @classmethod
    def load(
        cls, name: str, tag: str = "", beams: int | None = None, batch_size: int = 16, device: str | None = None
    ) -> "Marian":
        """No code from the model is run."""
        logging.disable_progress_bar()
        where = locate(name)
        try:
            model = AutoModelForSeq2SeqLM.from_pretrained(where, dtype=torch.float32, trust_remote_code=False)
            with warnings.catch_warnings():
                # The tokenizer asks for sacremoses, whose normaliser it never calls while encoding.
                warnings.filterwarnings("ignore", message="Recommended: pip install sacremoses")
                tokenizer = AutoTokenizer.from_pretrained(where, trust_remote_code=False)
        # MarianTokenizer meets a missing source.spm or vocab.json with a TypeError.
        except (OSError, ValueError, RuntimeError, TypeError, UnpicklingError, SafetensorError) as error:
            raise DajareError(f"cannot load the translation model {name}: {first_line(error)}") from error
        if tag and tag not in tokenizer.get_vocab():
            raise DajareError(f"{name} has no language tag {tag}")
        decoding = model.generation_config
        decoding.do_sample, decoding.num_beams = False, beams or decoding.num_beams
        decoding.max_length = min(MAX_TOKENS, getattr(model.config, "max_position_embeddings", MAX_TOKENS))
        # A translation that runs away must not be given an end, or it would pass for a whole one.
        decoding.max_new_tokens = decoding.forced_eos_token_id = None
        return cls(model.to(choose_device(device)).eval(), tokenizer, tag, batch_size)

    def __call__(self, texts: Sequence[str]) -> list[str]:
        """A text too long for the model gets "", as does one whose translation never ends or holds an <unk>."""
        rows = [self.tokenizer.encode(self.tag + text, split_special_tokens=True, verbose=False) for text in texts]
        fitting = [i for i, row in enumerate(rows) if texts[i] and len(row) <= self.model.generation_config.max_length]
        translations = [""] * len(texts)
        for batch in by_length([len(rows[i]) for i in fitting], self.batch_size):
            inputs = self.tokenizer.pad({"input_ids": [rows[fitting[n]] for n in batch]}, return_tensors="pt")
            for n, (_, *ids) in zip(batch, self.model.generate(**inputs.to(self.model.device)).tolist(), strict=True):
                if self.tokenizer.eos_token_id in ids and self.tokenizer.unk_token_id not in ids:
                    translations[fitting[n]] = str(self.tokenizer.decode(ids, skip_special_tokens=True))
        return translations
