"""The similarity reward. Embeddings hardly notice a lost word, so the content words are counted too."""

from collections.abc import Sequence

import torch

from dajare_rl.generation.written import content_kept
from dajare_rl.meaning.token_vectors import bundled_vectors
from dajare_rl.models.encoders import sentence_cosines
from dajare_rl.reward.parts import RewardFunction


def similarity_reward(encoder: str | None, device: torch.device) -> RewardFunction:
    """By a sentence-transformers model, or with None by the bundled token vectors."""
    cosines = sentence_cosines(encoder, device) if encoder else bundled_vectors().cosines

    def similarity(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
        both = zip(cosines(sources, rewrites), map(content_kept, sources, rewrites), strict=True)
        return [min(max(cosine, 0.0), 1.0) * kept for cosine, kept in both]

    return similarity
