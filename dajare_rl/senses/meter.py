"""How far apart the senses of a repeated word are, and so how likely it is to be wordplay."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch.nn.functional import normalize

from dajare_rl.assets import PROMPTS
from dajare_rl.io.records import read_sentences
from dajare_rl.japanese import words_of
from dajare_rl.models.language_model import LanguageModel, hidden_states
from dajare_rl.senses.repeats import Repeat
from dajare_rl.senses.usages import PREDICATES, Usage
from dajare_rl.senses.vectors import contextual_vectors, load_encoder

# The regression is fitted to these settings by benchmarks/senses_puns.py.
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYER = -1
NEIGHBOURHOOD = 6
GLOSSES = 600
TEMPERATURE = 0.06
WEIGHTS = (10.7, 7.2, 3.1)
BIAS = -6.6
BATCH_SIZE = 256


class SenseMeter:
    def __init__(self) -> None:
        self._encoder = load_encoder(ENCODER)
        self._language = LanguageModel.load("base")
        words = [word for text in read_sentences(PROMPTS) for word in words_of(text)]
        counts = [Counter(word.lemma for word in words if word.pos in kinds) for kinds in (PREDICATES, ("名詞",))]
        self._predicates, self._nouns = (
            self._alone([lemma for lemma, _ in own.most_common(GLOSSES)]) for own in counts
        )

    def chances(self, repeats: Sequence[Repeat]) -> list[float]:
        """That each repeat has two senses, if that is as common as one."""
        batches = (repeats[start : start + BATCH_SIZE] for start in range(0, len(repeats), BATCH_SIZE))
        logits = torch.cat([self.distances(batch) for batch in batches]) @ torch.tensor(WEIGHTS) + BIAS
        return logits.sigmoid().tolist()

    def distances(self, repeats: Sequence[Repeat]) -> torch.Tensor:
        """[repeats, 3]: between the usages' glosses, between what their neighbours add, and between their nouns."""
        forms = [repeat.form for repeat in repeats]
        sides = list(zip(*(repeat.clauses() for repeat in repeats), strict=True))
        is_noun = torch.tensor([[repeat.is_noun] for repeat in repeats])
        glosses = _apart(*(self._glosses(self._embed(forms, usages, 0), is_noun) for usages in sides))
        word = self._alone(forms)
        first, second = (self._embed(forms, usages, NEIGHBOURHOOD) - word for usages in sides)
        nouns = _apart(*map(self._continuations, zip(*(repeat.arguments for repeat in repeats), strict=True)))
        return torch.stack([glosses, 1 - torch.cosine_similarity(first, second), nouns], dim=1)

    def _glosses(self, usages: torch.Tensor, is_noun: torch.Tensor) -> torch.Tensor:
        """A distribution over common words of the usage's own kind. Unlike the embedding, it holds little topic."""
        return (torch.where(is_noun, usages @ self._nouns.T, usages @ self._predicates.T) / TEMPERATURE).softmax(1)

    @torch.inference_mode()
    def _continuations(self, nouns: Sequence[str]) -> torch.Tensor:
        """What is done to each noun, as the next token's distribution: much the same for パン as for 魚."""
        model, prompt = self._language.causal_lm, self._language.format
        rows = [prompt.start + prompt.encode(f"{noun}を") for noun in nouns]
        states = hidden_states(model, rows)[range(len(rows)), [len(row) - 1 for row in rows]]
        return torch.softmax(model.get_output_embeddings()(states), dim=1)

    def _embed(self, forms: Sequence[str], usages: Sequence[Usage], neighbourhood: int) -> torch.Tensor:
        return normalize(torch.from_numpy(contextual_vectors(forms, usages, self._encoder, LAYER, neighbourhood)))

    def _alone(self, forms: Sequence[str]) -> torch.Tensor:
        return self._embed(forms, [Usage(0, form, (0, len(form))) for form in forms], 0)


def _apart(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    """The squared Hellinger distance between rows of probabilities."""
    return 1 - (first * second).sqrt().sum(1)
