import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from accelerate import Accelerator

from dajare_rl.generation.config import DecodingConfig
from dajare_rl.generation.free_policy import FreePolicy
from dajare_rl.generation.head import new_head
from dajare_rl.generation.policy import Policy
from dajare_rl.models import language_model
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.models.torch_network import TorchNetwork
from dajare_rl.training.ppo.config import PPOConfig
from dajare_rl.training.ppo.games import EditGame, FreeGame
from dajare_rl.training.ppo.update import ActorCritic, assess, learn

CPU = torch.device("cpu")
SOURCES = ["駅で傘を買った。", "傘だ", "今夜は家族みんなと家でステーキを食べる。", "秋が来た。"] * 2
SCORES = [1.0, 0.0, 0.5, 0.2, 0.0, 1.0, 0.3, 0.9]


class Setup:
    """A real fine-tuned policy, since only a trained model ends a free rewrite."""

    def __init__(self, kind, compare_samples=False, **settings):
        # Off unless asked for: with so few plans a sentence's samples are often equal, and compared they cancel out.
        settings["compare_samples"] = compare_samples
        self.config, self.accelerator = PPOConfig(batch_size=8, minibatches=1, **settings), Accelerator(cpu=True)
        torch.manual_seed(0)
        model, head = LanguageModel.load("sft"), torch.from_numpy(new_head())
        model.make_trainable(24, CPU)
        frozen, decoding = model.frozen(CPU), DecodingConfig(plan=kind is not None, temperature=0.8)
        if decoding.plan:
            network = TorchNetwork(frozen, model.format)
            policy = Policy(network, head.numpy(), decoding, kind, lambda puns: np.zeros(len(puns), np.float32))
            game = EditGame(policy, model, self.config.micro_batch_size)
        else:
            game = FreeGame(FreePolicy(frozen, model.format, decoding), model)
        self.agent, self.reference = (ActorCritic(game, own, head, 8) for own in (model.causal_lm, frozen))
        self.episodes, self.rewrites = game.play(head, SOURCES, 0)
        self.parameters = [parameter for parameter in self.agent.parameters() if parameter.requires_grad]

    def assess(self):
        return assess(self.agent, self.reference, self.episodes, SCORES, self.config, self.accelerator)

    def learn(self, experiences):
        optimizer = torch.optim.SGD(self.parameters, lr=0.05)
        return learn(self.agent, optimizer, experiences, self.config, self.accelerator, random.Random(0))

    @torch.no_grad()
    def assess_again(self):
        """The same episodes, as if the policy had sampled them as it is now."""
        self.episodes = [replace(own, log_probabilities=self.agent([own])[0]) for own in self.episodes]
        return self.assess()


@pytest.fixture(params=["edits", "free"])
def kind(request, rewriter):
    """The dictionary that the policy writes from, or None for one that writes freely."""
    return rewriter.lexicon if request.param == "edits" else None


@pytest.fixture(autouse=True)
def exact(monkeypatch):
    """float32 on every machine, so that the invariants hold to rounding."""
    monkeypatch.setattr(language_model, "fast_dtype", lambda device: torch.float32)


def test_the_initial_kl_is_zero_and_the_first_ratio_is_one(kind):
    setup = Setup(kind)
    experiences, state = setup.assess()
    assert state["kl"] == pytest.approx(0, abs=1e-5)
    # With every advantage at 1, the loss is minus the mean ratio.
    statistics = setup.learn([replace(item, advantages=torch.ones_like(item.values)) for item in experiences])
    assert statistics["policy_loss"] == pytest.approx(-1, abs=1e-5)
    assert statistics["clip_fraction"] == 0
    assert setup.assess_again()[1]["kl"] > 1e-4


@pytest.mark.parametrize(("compare", "returns"), [(False, SCORES), (True, [1, -1, 0.2, -0.7, -1, 1, -0.2, 0.7])])
def test_each_step_to_eos_is_in_the_loss_and_advantages_are_white(kind, compare, returns):
    setup = Setup(kind, compare, kl_weight=0.0)
    experiences, _ = setup.assess()
    score_of = {id(episode): score for episode, score in zip(setup.episodes, returns, strict=True)}
    for item in experiences:
        assert len(item.episode.choices) == (1 if kind else len(item.episode.actions))
        assert item.returns.tolist() == pytest.approx([score_of[id(item.episode)]] * len(item.episode.choices))
    advantages = torch.cat([item.advantages for item in experiences])
    assert (advantages.mean().item(), advantages.std(correction=0).item()) == pytest.approx((0, 1), abs=1e-4)


def test_micro_batches_and_their_padding_leave_the_step_alone(kind):
    unpadded, padded = Setup(kind, micro_batch_size=1), Setup(kind, micro_batch_size=8)
    start = torch.nn.utils.parameters_to_vector(padded.parameters).detach()
    steps = []
    for setup in (unpadded, padded):
        setup.learn(setup.assess()[0])
        steps.append(torch.nn.utils.parameters_to_vector(setup.parameters) - start)
    assert (steps[0] - steps[1]).norm() < 0.01 * steps[0].norm()


def test_a_step_favours_the_better_episodes(kind):
    setup = Setup(kind)
    before, _ = setup.assess()
    setup.learn(before)
    changes = zip(before, setup.assess_again()[0], strict=True)
    assert sum(((new.log_probabilities - old.log_probabilities) * old.advantages).sum() for old, new in changes) > 0


def test_each_step_pays_the_kl_weight_times_its_log_ratio(kind):
    setup = Setup(kind, kl_weight=0.5)
    before, _ = setup.assess()
    setup.learn(before)
    after, _ = setup.assess_again()
    score_of = {id(episode): score for episode, score in zip(setup.episodes, SCORES, strict=True)}
    ratios = []
    for old, item in zip(before, after, strict=True):
        # The policy began as the reference, so its first record is the other side of the ratio.
        ratios.append(ratio := item.log_probabilities - old.log_probabilities)
        still_to_pay = 0.5 * ratio.flip(0).cumsum(0).flip(0)
        torch.testing.assert_close(item.returns, score_of[id(item.episode)] - still_to_pay, atol=2e-4, rtol=0)
    assert torch.cat(ratios).abs().max() > 0.005


@pytest.mark.parametrize(("dtype", "most"), [(torch.float32, 1e-5), (torch.bfloat16, 0.03)])
def test_the_sampler_and_the_policy_that_learns_agree(kind, monkeypatch, dtype, most):
    monkeypatch.setattr(language_model, "fast_dtype", lambda device: dtype)
    setup = Setup(kind, epochs=2)
    assert setup.learn(setup.assess()[0])["sampling_gap"] < most


def test_the_values_of_the_rollout_are_those_of_a_replay(kind):
    setup = Setup(kind)
    torch.nn.init.normal_(setup.agent.value_head[-1].weight)
    for item in setup.assess()[0]:
        torch.testing.assert_close(item.values, setup.agent([item.episode])[1], atol=1e-4, rtol=0)
