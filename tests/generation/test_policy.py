import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, BloomConfig, GPTNeoXConfig, GPTNeoXJapaneseConfig, LlamaConfig

from dajare_rl.generation.head import IMPRESSION, WRITING, traits
from dajare_rl.generation.replay import edit_log_probabilities
from dajare_rl.generation.trie import Trie
from dajare_rl.models import language_model
from dajare_rl.models.bundled import OnnxNetwork
from dajare_rl.models.torch_network import TorchNetwork, tree_states
from dajare_rl.models.trees import TokenTree
from dajare_rl.rewriter import Rewriter

SOURCE = "今日は電車で会社に行って、会議の資料を確認しました。"
SHAPE = {"vocab_size": 100, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
CONFIGS = [
    LlamaConfig(intermediate_size=64, **SHAPE),
    *(own(**SHAPE) for own in (GPTNeoXConfig, GPTNeoXJapaneseConfig, BloomConfig)),
]


@pytest.mark.parametrize("config", [None, *CONFIGS], ids=lambda config: config.model_type if config else "gpt2")
def test_a_tree_gives_the_states_of_its_sequences(tiny, config):
    model = AutoModelForCausalLM.from_config(config).eval() if config else tiny.causal_lm
    sequences, tree, other = [(1, 7, 8, 9), (1, 7, 20, 21, 22), (1, 30)], TokenTree(), TokenTree()
    paths, _ = [tree.add(ids) for ids in sequences], other.add((1, 2))
    assert len(tree) == 8
    states = tree_states(model, [other, tree])[1]
    for ids, path in zip(sequences, paths, strict=True):
        alone = model.base_model(input_ids=torch.tensor([ids])).last_hidden_state[0]
        torch.testing.assert_close(states[path], alone, atol=1e-4, rtol=0)


def test_one_pass_gives_the_chances_of_writing_token_by_token(tiny_policy, rewriter):
    head = np.zeros_like(tiny_policy.head)
    head[WRITING] = 1
    policy, format = replace(tiny_policy, head=head, lexicon=rewriter.lexicon), tiny_policy.format
    ranked = policy.ranked(list({pun.plan: pun for pun in rewriter.lexicon.puns(SOURCE)}.values()))
    trie, prompt = Trie(format.plan(pun.plan) for pun, _ in ranked), policy.prompt(SOURCE)
    assert sum(math.exp(score) for _, score in ranked) == pytest.approx(1, abs=1e-4)
    for pun, score in ranked:
        plan = format.plan(pun.plan)
        logits = policy.model(torch.tensor([prompt + plan])).logits[0, len(prompt) - 1 :]
        steps = [logits[i, token] - logits[i, trie.after(plan[:i])].logsumexp(0) for i, token in enumerate(plan)]
        assert score == pytest.approx(sum(steps).item(), abs=1e-3)


def test_the_head_adds_its_weights_to_an_edits_logit(tiny_policy):
    head = np.zeros_like(tiny_policy.head)
    first, second = tiny_policy.lexicon.puns("傘を買った。")
    head[IMPRESSION], head[min(set(traits(first)) - set(traits(second)))] = 2, 1
    policy = replace(tiny_policy, head=head, first_impressions=lambda puns: np.array([0, 0.25], np.float32))
    scores = dict(policy.ranked([first, second]))
    assert scores[first] - scores[second] == pytest.approx(1 - 2 * 0.25)


def test_training_and_generate_agree_on_every_runtime(rewriter, monkeypatch):
    monkeypatch.setattr(language_model, "fast_dtype", lambda device: torch.float32)
    policy, puns = rewriter.policy, rewriter.lexicon.puns(SOURCE)
    assert isinstance(policy.network, OnnxNetwork)
    on_torch = replace(policy, network=TorchNetwork.load("ppo", "cpu"))
    choices = policy.choices(puns)
    (trained,), _ = edit_log_probabilities(on_torch.model, torch.from_numpy(policy.head), [choices])
    assert dict(policy.ranked(puns)) == pytest.approx(dict(zip(choices.puns, trained.tolist(), strict=True)), abs=1e-3)
    judge = replace(rewriter.judge, network=TorchNetwork.load(rewriter.judge.network.adapter, "cpu"))
    ours, theirs = (own.generate(SOURCE).candidates for own in (rewriter, Rewriter(on_torch, judge, rewriter.lexicon)))
    assert {c.text: c.score for c in ours} == pytest.approx({c.text: c.score for c in theirs}, abs=2e-4)
