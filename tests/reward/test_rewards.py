import pytest
import torch

from dajare_rl.errors import DajareError
from dajare_rl.generation.written import content_kept
from dajare_rl.reward.config import CustomReward, RewardConfig
from dajare_rl.reward.parts import length_reward
from dajare_rl.reward.total import Reward, build_reward

CPU = torch.device("cpu")
UMBRELLA, STEAK = "雨が降りそうなので傘を持って出かけた。", "週末に家族でステーキを食べた。"
PUNS = {UMBRELLA: "雨が降りそうなのでかさばる傘を持って出かけた。", STEAK: "週末に家族で素敵なステーキを食べた。"}


@pytest.fixture(scope="module", params=[1.0, 0.0], ids=["default", "no judge"])
def reward(request, rewriter):
    config = RewardConfig(quality=request.param)
    return build_reward(config, rewriter.judge, rewriter.lexicon, CPU)


@pytest.mark.parametrize(
    ("source", "cheat"),
    [
        (UMBRELLA, UMBRELLA),
        (UMBRELLA, "雨が降りそうなので傘と傘を持って出かけた。"),
        (UMBRELLA, "雨が降りそうなのでカサの傘を持って出かけた。"),
        (UMBRELLA, "かさばる傘。"),
        (UMBRELLA, None),
        (STEAK, STEAK),
        (STEAK, "週末に家族でステーキ、ステーキを食べた。"),
        (STEAK, "週末に家族ですてーきのステーキを食べた。"),
        (STEAK, "素敵なステーキを食べた。"),
    ],
)
def test_a_real_pun_beats_copying_repeating_respelling_and_dropping(reward, source, cheat):
    real, cheated = reward([source, source], [PUNS[source], cheat])["reward"]
    assert real > cheated + 0.05


def test_copying_a_pun_earns_no_pun_reward(reward):
    assert reward(["布団が吹っ飛んだ。"], ["布団が吹っ飛んだ。"])["reward_pun"] == [0.0]


@pytest.mark.parametrize(("length", "value"), [(20, 1), (30, 1), (40, 0.5), (60, 0), (15, 0.75)])
def test_length(length, value):
    assert length_reward(["あ" * 20], ["あ" * length]) == [value]


@pytest.mark.parametrize(("rewrite", "share"), [("猫が魚を食べます", 1), ("犬が魚を食べた", 2 / 3), ("はい", 0)])
def test_content_kept(rewrite, share):
    assert content_kept("猫が魚を食べた", rewrite) == pytest.approx(share)


def test_weights_and_unfinished_rewrites():
    reward = Reward({"size": (-2.0, lambda sources, rewrites: map(len, rewrites)), "one": (1.0, lambda s, r: [1, 1])})
    scores = reward(["a"] * 3, ["あ", None, "あいう"])
    assert scores == {"reward": [-1, -5, -5], "reward_size": [1, 0, 3], "reward_one": [1, 0, 1]}


@pytest.mark.parametrize(
    ("body", "message"),
    [("[1]", "gave 1 numbers for 2"), ("1 / 0", "failed: ZeroDivisionError"), ("(", "cannot load the reward")],
)
def test_a_faulty_function_is_named(tmp_path, rewriter, body, message):
    (tmp_path / "mine.py").write_text(f"def mine(sources, rewrites): return {body}")
    config = RewardConfig(similarity=0, quality=0, custom=[CustomReward(function=f"{tmp_path}/mine.py:mine")])
    with pytest.raises(DajareError, match=message):
        build_reward(config, rewriter.judge, rewriter.lexicon, CPU)(["猫", "犬"], ["猫だ", "犬だ"])
