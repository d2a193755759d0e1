from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM, GPTNeoXJapaneseConfig, LlamaConfig

from dajare_rl.generation.config import DecodingConfig
from dajare_rl.generation.sampler import replay, sample

SOURCES = ["傘だ", "今夜は家族みんなと家でステーキを食べる。", "傘だ", "駅で傘を買った。"]
SHAPE = {"vocab_size": 16000, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


def spy_sample(model, prompts, limits, temperature=0.7):
    """Sample with a bias that differs by token, and keep the distribution that each row really had."""
    seen = {}

    def processor(ids, logits):
        scores = logits + torch.arange(logits.shape[1]) % 3
        # Ends about one row in five at each step, so that rows leave the batch at different times.
        scores[:, 2] = scores.max(1).values
        for row, row_scores in zip(ids.tolist(), scores, strict=True):
            seen[tuple(token for token in row if token != 3)] = row_scores
        return scores

    settings = {"top_k": 5, "temperature": temperature, "eos": 2, "pad": 3}
    return sample(model, prompts, processor, limits=limits, generator=seeded(), **settings), seen


@pytest.mark.parametrize("config", [None, LlamaConfig(intermediate_size=64, **SHAPE), GPTNeoXJapaneseConfig(**SHAPE)])
def test_replay_gives_the_distribution_that_was_sampled(free_policy, config):
    model = AutoModelForCausalLM.from_config(config).eval() if config else free_policy.model
    episodes, seen = spy_sample(model, [free_policy.prompt(source) for source in SOURCES * 2], [12] * 8)
    sampled = [
        (seen[episode.ids[: len(episode.prompt) + step]][candidates] / 0.7).log_softmax(0)
        for episode in episodes
        for step, candidates in enumerate(episode.candidates)
    ]
    assert len({len(episode.actions) for episode in episodes}) > 1
    torch.testing.assert_close(replay(model, episodes, 0.7)[0], torch.stack(sampled), atol=1e-4, rtol=0)


def test_a_row_ends_at_eos_or_at_its_limit(free_policy):
    limits = [1, 2, 50, 50, 50]
    episodes, _ = spy_sample(free_policy.model, [free_policy.prompt("傘だ")] * 5, limits)
    for episode, limit in zip(episodes, limits, strict=True):
        assert 2 not in episode.actions[:-1]
        assert len(episode.actions) == limit or (episode.actions[-1] == 2 and len(episode.actions) < limit)
        assert len(episode.choices) == len(episode.actions)


def test_padding_changes_nothing(free_policy):
    greedy = replace(free_policy, decoding=DecodingConfig(plan=False, top_k=1, max_new_tokens=12))
    together = greedy.roll_out(SOURCES, 0)
    assert [e.actions for e in together] == [greedy.roll_out([source], 0)[0].actions for source in SOURCES]


def test_one_seed_gives_one_result(free_policy):
    first, again, other = ([e.actions for e in free_policy.roll_out(SOURCES, seed)] for seed in (0, 0, 1))
    assert first == again != other
