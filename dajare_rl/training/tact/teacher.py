"""The teacher: the base model fine-tuned on the examples, with a regression on runs of characters beside it.

The two err on different sentences, so the sum of their logits is better than either. It is too slow for `detect`.
"""

import random
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from torch.nn.functional import binary_cross_entropy_with_logits

from dajare_rl.models.bundled import POSITIONS
from dajare_rl.models.dense import use_onednn
from dajare_rl.models.devices import choose_device
from dajare_rl.models.language_model import LanguageModel, autocast, by_length, hidden_states
from dajare_rl.models.supervised import minimise, shuffled_batches

LAYERS = 6
"""The base model's last layers serve the next token, and say less of the sentence's meaning."""
EPOCHS, BATCH_SIZE, LEARNING_RATE, HEAD_LEARNING_RATE = 2, 32, 4e-4, 2e-3


def fit_regression(texts: Sequence[str], is_grave: Sequence[bool]) -> Pipeline:
    runs = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True)
    return make_pipeline(runs, LogisticRegression(C=40, max_iter=300)).fit(texts, is_grave)


class Teacher:
    def __init__(self, texts: Sequence[str], is_grave: Sequence[bool], rng: random.Random) -> None:
        self.regression, self.device = fit_regression(texts, is_grave), choose_device()
        base = LanguageModel.load("base")
        self.format, self.model = base.format, base.causal_lm.to(self.device)
        use_onednn(self.model)
        trunk = self.model.base_model
        trunk.h = trunk.get_submodule("h")[:LAYERS]
        trunk.get_input_embeddings().requires_grad_(False)
        self.head = torch.nn.Linear(2 * self.model.config.hidden_size, 1, device=self.device)

        rows, wanted = self._encode(texts), torch.tensor(is_grave, dtype=torch.float32, device=self.device)
        self.model.train()
        minimise(
            lambda batch: binary_cross_entropy_with_logits(self._read([rows[i] for i in batch]), wanted[batch]),
            shuffled_batches(range(len(rows)), lambda i: len(rows[i]), BATCH_SIZE, EPOCHS, rng),
            [
                {"params": [weight for weight in trunk.parameters() if weight.requires_grad], "lr": LEARNING_RATE},
                {"params": self.head.parameters(), "lr": HEAD_LEARNING_RATE},
            ],
            "teacher",
        )
        self.model.eval()

    def logits(self, texts: Sequence[str]) -> torch.Tensor:
        """How grave each text is, [texts]."""
        rows = self._encode(texts)
        logits = torch.from_numpy(self.regression.decision_function(texts).astype(np.float32))
        with torch.no_grad():
            for batch in by_length(list(map(len, rows)), 4 * BATCH_SIZE):
                logits[batch] += self._read([rows[i] for i in batch]).cpu()
        return logits

    def _encode(self, texts: Sequence[str]) -> list[tuple[int, ...]]:
        return [(self.model.config.bos_token_id, *self.format.encode(text))[:POSITIONS] for text in texts]

    def _read(self, rows: Sequence[tuple[int, ...]]) -> torch.Tensor:
        with autocast(self.device):
            states = hidden_states(self.model, rows)[:, 1:].float()
        lengths = torch.tensor([len(row) - 1 for row in rows], device=self.device)[:, None]
        padding = (torch.arange(states.shape[1], device=self.device) >= lengths)[..., None]
        mean, most = states.masked_fill(padding, 0).sum(1) / lengths, states.masked_fill(padding, -torch.inf).amax(1)
        # The maxima are about three times the size of the means.
        logits: torch.Tensor = self.head(torch.cat([mean, most / 3], 1))[:, 0]
        return logits
