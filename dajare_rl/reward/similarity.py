"""The similarity reward. Embeddings hardly notice a lost word, so the content words are counted too."""

from collections.abc import Sequence
from pathlib import Path

import torch

from dajare_rl.errors import DajareError, first_line
from dajare_rl.generation.lexicon import words_of
from dajare_rl.models.language_model import fast_dtype
from dajare_rl.reward.parts import RewardFunction


def content_kept(source: str, rewrite: str) -> float:
    """The share of the source's content words that the rewrite still has, in any inflection."""
    lemmas = {word.lemma for word in words_of(rewrite)}
    kept = [word.surface in rewrite or word.lemma in lemmas for word in words_of(source) if word.is_content]
    return sum(kept) / len(kept) if kept else 1.0


def similarity_reward(name: str, device: torch.device) -> RewardFunction:
    # Imported here because it takes seconds, and a run with a similarity weight of 0 never needs it.
    from sentence_transformers import SentenceTransformer

    try:
        encoder = SentenceTransformer(name, device=str(device), model_kwargs={"dtype": fast_dtype(device)})
    except (OSError, ValueError) as error:
        hint = "" if Path(name).exists() else "; to train offline, set --reward.similarity 0"
        raise DajareError(f"cannot load the sentence encoder {name}: {first_line(error).rstrip('.')}{hint}") from error

    def similarity(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
        index = {text: row for row, text in enumerate(dict.fromkeys([*sources, *rewrites]))}
        vectors = encoder.encode(list(index), convert_to_tensor=True, show_progress_bar=False).float()
        cosines = torch.cosine_similarity(vectors[[index[s] for s in sources]], vectors[[index[r] for r in rewrites]])
        kept = map(content_kept, sources, rewrites)
        return [cosine * share for cosine, share in zip(cosines.clamp(0, 1).tolist(), kept, strict=True)]

    return similarity
