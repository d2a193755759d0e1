"""The similarity reward. Embeddings hardly notice a lost word, so the content words are counted too."""

from collections.abc import Sequence
from pathlib import Path

import torch

from dajare_rl.errors import DajareError
from dajare_rl.japanese import words_of
from dajare_rl.models.encoders import sentence_cosines
from dajare_rl.reward.parts import RewardFunction


def content_kept(source: str, rewrite: str) -> float:
    """The share of the source's content words that the rewrite still has, in any inflection."""
    lemmas = {word.lemma for word in words_of(rewrite)}
    kept = [word.surface in rewrite or word.lemma in lemmas for word in words_of(source) if word.is_content]
    return sum(kept) / len(kept) if kept else 1.0


def similarity_reward(name: str, device: torch.device) -> RewardFunction:
    try:
        cosines = sentence_cosines(name, device)
    except DajareError as error:
        hint = "" if Path(name).exists() else "; to train offline, set --reward.similarity 0"
        raise DajareError(f"{error}{hint}") from error

    def similarity(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
        both = zip(cosines(sources, rewrites), map(content_kept, sources, rewrites), strict=True)
        return [min(max(cosine, 0.0), 1.0) * kept for cosine, kept in both]

    return similarity
