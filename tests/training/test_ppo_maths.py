import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.generation.sampler import FLOOR
from dajare_rl.training.ppo import maths

t = torch.tensor


def test_gae_by_hand():
    # First episode: deltas are 0 + .9*.4 - .5 = -.14, then 0 + .9*.2 - .4 = -.22, then 1 - .2 = .8; they decay by .45.
    advantages = maths.gae(t([0.0, 0.0, 1.0, 2.0]), t([0.5, 0.4, 0.2, 3.0]), [3, 1], gamma=0.9, lam=0.5)
    assert advantages.tolist() == pytest.approx([-0.077, 0.14, 0.8, -1.0])


@given(st.lists(st.tuples(st.floats(-5, 5), st.floats(-5, 5)), min_size=1, max_size=9))
def test_undiscounted_gae_is_the_return_less_the_value(steps):
    rewards, values = t(steps).T
    expected = rewards.flip(0).cumsum(0).flip(0) - values
    torch.testing.assert_close(maths.gae(rewards, values, [len(steps)], 1.0, 1.0), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("ratio", "advantage", "loss", "moves"),
    [(1.1, 2, -2.2, True), (1.5, 2, -2.4, False), (0.5, 2, -1.0, True), (0.5, -2, 1.6, False), (1.5, -2, 3.0, True)],
)
def test_clipped_loss_by_hand(ratio, advantage, loss, moves):
    log_ratio = t(math.log(ratio), requires_grad=True)
    value = maths.policy_loss(log_ratio, t(advantage), clip=0.2)
    value.backward()
    assert value.item() == pytest.approx(loss)
    assert bool(log_ratio.grad) == moves


def test_value_loss_by_hand():
    losses = maths.value_loss(t([0.9, 0.1, -1.0]), t([0.0, 0.0, 0.0]), t([1.0, 1.0, 1.0]), clip=0.2)
    assert losses.tolist() == pytest.approx([0.32, 0.405, 2.0])


def test_entropy_and_kl_by_hand_with_a_removed_token():
    logits = t([[0.0, 0.0, FLOOR]], requires_grad=True)
    policy, reference = logits.log_softmax(1), t([[math.log(3), 0.0, FLOOR]]).log_softmax(1)
    assert maths.entropy(policy).item() == pytest.approx(math.log(2))
    assert maths.kl_divergence(policy, reference).item() == pytest.approx(0.5 * math.log(4 / 3))
    maths.entropy(policy).backward()
    assert logits.grad.isfinite().all()


def test_scores_against_siblings_by_hand():
    assert maths.against_siblings([1, 5, 2, 6, 9], "abaab") == [-3, -4, -1.5, 4.5, 4]
    assert maths.against_siblings([7], "a") == [7]
    assert maths.against_siblings([1, 3, 8], "aab") == [-2, 2, 6]
