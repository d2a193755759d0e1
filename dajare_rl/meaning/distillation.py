"""Distil a sentence encoder into one vector for each token of the bundled tokenizer."""

import random
from itertools import accumulate

import torch
from safetensors.torch import save

from dajare_rl.assets import PROMPTS
from dajare_rl.data.pairs import load_pairs, split_pairs
from dajare_rl.io.records import read_sentences
from dajare_rl.io.sheets import require_new
from dajare_rl.japanese import normalize
from dajare_rl.meaning.config import DistillationConfig
from dajare_rl.models.bundled import VOCABULARY_SIZE, bundled_format
from dajare_rl.models.devices import choose_device
from dajare_rl.models.encoders import load_sentence_encoder
from dajare_rl.models.language_model import fast_dtype
from dajare_rl.models.supervised import minimise, shuffled_batches

TEST_SENTENCES = 500
EPOCHS, BATCH_SIZE, LEARNING_RATE = 12, 256, 0.01


def distil(config: DistillationConfig) -> dict[str, float]:
    """Save the vectors, and return how their cosines correlate with the teacher's on sentences held out."""
    require_new(config.output)
    rng, format, device = random.Random(config.seed), bundled_format(), choose_device()
    texts = [text for path in [PROMPTS, *config.corpus] for text in read_sentences(path)]
    texts = sorted({*map(normalize, texts), *(pair.pun for pair in split_pairs(load_pairs())[0])})
    texts = rng.sample(texts, min(len(texts), config.sentences))
    pieces = [format.decode([token]) for token in range(VOCABULARY_SIZE)]
    teacher = load_sentence_encoder(config.teacher, device, fast_dtype(device))
    wanted, alone = (
        teacher.encode(own, batch_size=128, convert_to_tensor=True).float().cpu() for own in (texts, pieces)
    )

    # Each token starts as the teacher's vector for it alone, which is all that a rare one will learn.
    mean = wanted.mean(0)
    axes = torch.linalg.svd(wanted - mean, full_matrices=False).Vh[: config.width].T
    wanted, start = (wanted - mean) @ axes, (alone - alone.mean(0)) @ axes
    table = torch.nn.Parameter(0.5 * start / start.norm(dim=1).mean())
    ids = [format.encode(text) for text in texts]

    def vectors(rows: list[int]) -> torch.Tensor:
        offsets = list(accumulate((len(ids[row]) for row in rows[:-1]), initial=0))
        tokens = torch.tensor([token for row in rows for token in ids[row]])
        return torch.nn.functional.embedding_bag(tokens, table, torch.tensor(offsets))

    test = list(range(min(TEST_SENTENCES, len(texts) // 5)))
    batches = shuffled_batches(range(len(test), len(texts)), lambda _: 0, BATCH_SIZE, EPOCHS, rng)
    minimise(
        lambda rows: 1 - torch.cosine_similarity(vectors(rows), wanted[rows]).mean(),
        batches,
        [{"params": [table], "lr": LEARNING_RATE, "eps": 1e-4}],
        "distil",
    )
    config.output.parent.mkdir(parents=True, exist_ok=True)
    config.output.write_bytes(save({"vectors": table.detach().half()}))
    cosines = [torch.pdist(torch.nn.functional.normalize(own.detach())) for own in (vectors(test), wanted[test])]
    return {"sentences": len(texts), "correlation": round(torch.corrcoef(torch.stack(cosines))[0, 1].item(), 4)}
