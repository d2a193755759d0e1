import random
from dataclasses import replace

import pytest
import torch
from accelerate import Accelerator

from dajare_rl.generation.config import DecodingConfig
from dajare_rl.generation.policy import Policy
from dajare_rl.models import language_model
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.training.ppo.config import PPOConfig
from dajare_rl.training.ppo.update import ActorCritic, assess, learn

CPU = torch.device("cpu")
SOURCES = ["駅で傘を買った。", "傘だ", "今夜は家族みんなと家でステーキを食べる。", "秋が来た。"] * 2
SCORES = [1.0, 0.0, 0.5, 0.2, 0.0, 1.0, 0.3, 0.9]


class Setup:
    """The real fine-tuned policy, since only a trained model ends its episodes."""

    def __init__(self, lexicon, compare_samples=False, **settings):
        # Off unless asked for: with so few plans a sentence's samples are often equal, and compared they cancel out.
        settings["compare_samples"] = compare_samples
        self.config, self.accelerator = PPOConfig(batch_size=8, minibatches=1, **settings), Accelerator(cpu=True)
        torch.manual_seed(0)
        model = LanguageModel.load("sft")
        model.make_trainable(24, CPU)
        self.reference, self.agent = model.frozen(CPU), ActorCritic(model.causal_lm, 8, temperature=0.8)
        policy = Policy(self.reference, model.format, DecodingConfig(temperature=0.8), lexicon)
        self.episodes = policy.roll_out(SOURCES, torch.Generator().manual_seed(0))
        self.parameters = [parameter for parameter in self.agent.parameters() if parameter.requires_grad]

    def assess(self):
        return assess(self.agent, self.reference, self.episodes, SCORES, self.config, self.accelerator)

    def learn(self, experiences):
        optimizer = torch.optim.SGD(self.parameters, lr=0.05)
        return learn(self.agent, optimizer, experiences, self.config, self.accelerator, random.Random(0))


@pytest.fixture(autouse=True)
def exact(monkeypatch):
    """float32 on every machine, so that the invariants hold to rounding."""
    monkeypatch.setattr(language_model, "fast_dtype", lambda device: torch.float32)


def test_the_initial_kl_is_zero_and_the_first_ratio_is_one(lexicon):
    setup = Setup(lexicon)
    experiences, state = setup.assess()
    assert state["kl"] == pytest.approx(0, abs=1e-5)
    # With every advantage at 1, the loss is minus the mean ratio.
    statistics = setup.learn([replace(item, advantages=torch.ones_like(item.values)) for item in experiences])
    assert statistics["policy_loss"] == pytest.approx(-1, abs=1e-5)
    assert statistics["clip_fraction"] == 0
    assert setup.assess()[1]["kl"] > 1e-4


@pytest.mark.parametrize(("compare", "returns"), [(False, SCORES), (True, [1, -1, 0.2, -0.7, -1, 1, -0.2, 0.7])])
def test_each_step_to_eos_is_in_the_loss_and_advantages_are_white(lexicon, compare, returns):
    setup = Setup(lexicon, compare, kl_weight=0.0)
    experiences, _ = setup.assess()
    score_of = {id(episode): score for episode, score in zip(setup.episodes, returns, strict=True)}
    for item in experiences:
        assert item.episode.actions[-1] == 2
        assert item.returns.tolist() == pytest.approx([score_of[id(item.episode)]] * len(item.episode.actions))
    advantages = torch.cat([item.advantages for item in experiences])
    assert (advantages.mean().item(), advantages.std(correction=0).item()) == pytest.approx((0, 1), abs=1e-4)


def test_micro_batches_and_their_padding_leave_the_step_alone(lexicon):
    unpadded, padded = Setup(lexicon, micro_batch_size=1), Setup(lexicon, micro_batch_size=8)
    start = torch.nn.utils.parameters_to_vector(padded.parameters).detach()
    steps = []
    for setup in (unpadded, padded):
        setup.learn(setup.assess()[0])
        steps.append(torch.nn.utils.parameters_to_vector(setup.parameters) - start)
    assert (steps[0] - steps[1]).norm() < 0.01 * steps[0].norm()


def test_a_step_favours_the_better_episodes(lexicon):
    setup = Setup(lexicon)
    before, _ = setup.assess()
    setup.learn(before)
    changes = zip(before, setup.assess()[0], strict=True)
    assert sum(((new.log_probabilities - old.log_probabilities) * old.advantages).sum() for old, new in changes) > 0


def test_each_step_pays_the_kl_weight_times_its_log_ratio(lexicon):
    setup = Setup(lexicon, kl_weight=0.5)
    setup.learn(setup.assess()[0])
    score_of = {id(episode): score for episode, score in zip(setup.episodes, SCORES, strict=True)}
    ratios = []
    for item in setup.assess()[0]:
        # The reference sampled these episodes, so the sampler's own record is the other side of the ratio.
        ratios.append(ratio := item.log_probabilities - item.episode.log_probabilities)
        still_to_pay = 0.5 * ratio.flip(0).cumsum(0).flip(0)
        torch.testing.assert_close(item.returns, score_of[id(item.episode)] - still_to_pay, atol=2e-4, rtol=0)
    assert torch.cat(ratios).abs().max() > 0.005


@pytest.mark.parametrize(("dtype", "least", "most"), [(torch.float32, 0, 1e-5), (torch.bfloat16, 1e-5, 0.02)])
def test_the_sampler_and_the_policy_that_learns_agree(lexicon, monkeypatch, dtype, least, most):
    monkeypatch.setattr(language_model, "fast_dtype", lambda device: dtype)
    assert least <= Setup(lexicon).assess()[1]["sampling_gap"] < most
