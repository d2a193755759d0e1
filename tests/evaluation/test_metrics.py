"""Each metric against values worked out by hand."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.evaluation import blind, metrics
from dajare_rl.evaluation.page import pieces
from dajare_rl.evaluation.run import statistics
from dajare_rl.evaluation.scorers import Scores, greedy_f1, losses
from dajare_rl.models.encoders import Tokens


@pytest.mark.parametrize(
    ("texts", "n", "share"),
    [
        (["ああい", "いう"], 1, 3 / 5),
        (["ああい", "あい"], 2, 2 / 3),
        (["あ", "い"], 1, 1),
        (["あい", "あい", ""], 2, 1 / 2),
    ],
)
def test_distinct(texts, n, share):
    assert metrics.distinct(texts, n)(np.ones(len(texts))) == pytest.approx(share)


@given(st.lists(st.tuples(st.text("あいう", min_size=2, max_size=5), st.integers(1, 3)), min_size=1, max_size=5))
def test_counting_a_text_twice_is_having_it_twice(rows):
    texts, counts = zip(*rows, strict=True)
    repeated = [text for text, count in rows for _ in range(count)]
    assert metrics.distinct(texts, 2)(np.array(counts, float)) == metrics.distinct(repeated, 2)(np.ones(len(repeated)))


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        ("今日は良い天気ですね", 0),
        ("猫が猫を見て猫と鳴く。", 2),
        ("私は犬は好きだが、猫は、まあ、嫌いだ。。", 0),
        ("ねこが猫を見た", 0),
        ("雨です。雨です。", 2),
    ],
)
def test_rep(text, repeats):
    assert metrics.rep(text) == repeats


@pytest.mark.parametrize(
    ("name", "texts", "references", "value"),
    [
        ("bleu", ["あいうえおか", "無関係"], ["あいうえおき", None], 100 * (5 / 6 * 4 / 5 * 3 / 4 * 2 / 3) ** 0.25),
        ("chrf", ["無関係", "あいうえおか"], [None, "あいうえおき"], 100 * (5 / 6 + 4 / 5 + 3 / 4 + 2 / 3 + 1 / 2) / 6),
        ("bleu", ["あいうえ", ""], ["あいうえ", "かきくけ"], 100 / math.e),  # the brevity penalty of no answer
        ("bleu", ["あ"], [None], None),
    ],
)
def test_bleu_and_chrf(name, texts, references, value):
    statistic = metrics.overlap(metrics.overlap_metrics()[name], texts, references)
    assert metrics.estimate(statistic, len(texts), 0).value == pytest.approx(value)


def test_no_answer_is_no_pun_and_has_no_similarity():
    scores = [Scores(pun=0.8, quality=0.6, similarity=0.9, loss=math.log(8), tokens=1), Scores()]
    scores += [Scores(pun=0.4, similarity=0.5, loss=2 * math.log(1), tokens=2)]
    values = {name: statistic(np.ones(3)) for name, statistic in statistics(["あ", None, "い"], scores).items()}
    wanted = {"coverage": 2 / 3, "pun": 0.4, "quality": 0.2, "similarity": 0.7, "ppl": 2}
    assert {name: values[name] for name in wanted} == pytest.approx(wanted)
    assert metrics.estimate(statistics([None], [Scores()])["ppl"], 1, 0) == metrics.Estimate()


def test_the_interval_of_a_share_is_the_binomial_one():
    found = metrics.estimate(metrics.mean([0, 1] * 200), 400, 0)
    assert found.value == 0.5
    assert found.interval == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.006)


def test_the_interval_of_distinct_holds_its_value():
    found = metrics.estimate(metrics.distinct([chr(0x4E00 + n) + "だ" for n in range(100)], 1), 100, 0)
    assert found.interval[0] < found.value == 101 / 200 < found.interval[1]


def test_perplexity_is_the_models_own(tiny):
    texts = ["猫が好きだ。", "雨"]
    for text, (loss, tokens) in zip(texts, losses(tiny.causal_lm, tiny.format, texts), strict=True):
        ids = torch.tensor([[1, *tiny.format.encode(text), 2]])
        assert (loss / tokens, tokens) == (pytest.approx(tiny.causal_lm(ids, labels=ids).loss.item()), ids.numel() - 1)


def test_a_model_that_knows_nothing_has_the_vocabulary_as_its_perplexity(tiny):
    tiny.causal_lm.get_output_embeddings().weight.data.zero_()
    found = losses(tiny.causal_lm, tiny.format, ["猫", "猫と犬、" * 200])  # the second is longer than the context
    assert metrics.perplexity(*zip(*found, strict=True))(np.ones(2)) == pytest.approx(16000, rel=1e-4)


def test_bertscore():
    # Recall is (1 + 0) / 2 and precision is 1.
    none, two, one = torch.zeros(0, 2), torch.tensor([[2.0, 0], [0, 1]]), torch.tensor([[3.0, 0]])
    assert greedy_f1(Tokens(two, none, none), Tokens(one, none, none)) == pytest.approx(2 / 3)
    # A control token raises recall to (1 + .8) / 2, and leaves precision alone.
    control = torch.tensor([[-0.6, 0.8]])
    assert greedy_f1(Tokens(two, none, none), Tokens(one, none, control)) == pytest.approx(2 * 0.9 / 1.9)


def test_the_good_pun_rate_of_a_partly_labelled_sheet():
    labels = {"a": (True, True, True), "b": (True, False, True)}
    rates = {name: rate(np.ones(4)) for name, rate in blind.rates(["a", "b", "unread", None], labels).items()}
    assert rates == {"good": 3 / 8, "label_pun": 3 / 4, "label_natural": 3 / 8, "label_faithful": 3 / 4}
    assert blind.rates([None], labels)["good"](np.ones(1)) == 0


def test_highlighting():
    assert pieces("かさばる傘だ", [(4, 5), (0, 2)]) == [(True, "かさ"), (False, "ばる"), (True, "傘"), (False, "だ")]
