import math
import random
from collections import Counter

import pytest
import torch

from dajare_rl.generation.chooser import Chooser
from dajare_rl.generation.trie import Trie

PROMPT = (1, 500, 600, 4)
SEQUENCES = [(10, 11, 12, 2), (10, 11, 13, 2), (10, 11, 14, 15, 2), (10, 20, 2), (30, 31, 32, 2), (30, 31, 33, 2)]


def token_by_token(model, prompt, temperature):
    """Each sequence's chance, from the model's own forward pass at every step."""
    trie, chances = Trie(SEQUENCES), []
    for ids in SEQUENCES:
        chances.append(1.0)
        for step, token in enumerate(ids):
            allowed = trie.after(ids[:step])
            logits = model(torch.tensor([prompt + ids[:step]])).logits[0, -1, allowed]
            chances[-1] *= (logits / temperature).softmax(0)[allowed.index(token)].item()
    return chances


def test_log_probabilities_are_the_models_own(tiny):
    chances = map(math.exp, Chooser(tiny.causal_lm, PROMPT).log_probabilities(SEQUENCES))
    assert list(chances) == pytest.approx(token_by_token(tiny.causal_lm, PROMPT, 1.0), abs=1e-5)


def test_samples_follow_the_distribution_of_plain_sampling(tiny):
    leads = [(700, 5), (800, 900, 5)]
    jobs = [(lead, Trie(SEQUENCES)) for lead in leads for _ in range(2000)]
    chosen = Chooser(tiny.causal_lm, PROMPT).sample(jobs, 1.5, random.Random(0))
    for lead, counts in zip(leads, [Counter(chosen[:2000]), Counter(chosen[2000:])], strict=True):
        expected = token_by_token(tiny.causal_lm, PROMPT + lead, 1.5)
        assert [counts[ids] / 2000 for ids in SEQUENCES] == pytest.approx(expected, abs=0.03)
