"""Each metric against values worked out by hand."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from dajare_rl.evaluation import metrics
from dajare_rl.evaluation.page import pieces
from dajare_rl.evaluation.samples import NO_ANSWER, Sample, automatic_figures
from dajare_rl.evaluation.scorers import greedy_f1, losses
from dajare_rl.evaluation.shares import Share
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
    assert metrics.distinct(texts, n) == pytest.approx(share)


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


def figures(*scores):
    samples = [Sample("a", "文", None, own and "あ", (), own or NO_ANSWER) for own in scores]
    return automatic_figures(samples, ["pun", "quality", "similarity", "loss", "tokens"], 0)


def test_no_answer_is_no_pun_and_has_no_similarity():
    first = {"pun": 0.8, "quality": 0.5, "similarity": 0.9, "loss": math.log(8), "tokens": 1}
    found = figures(first, None, {"pun": 0.4, "quality": 0.1, "similarity": 0.5, "loss": 0, "tokens": 2})
    wanted = {"coverage": 2 / 3, "pun": 0.4, "quality": 0.2, "similarity": 0.7, "ppl": 2}
    assert {name: found[name].value for name in wanted} == pytest.approx(wanted)
    assert figures(None)["ppl"] == metrics.Estimate()


@pytest.mark.parametrize(("unrated", "quality"), [(0, 0.5), (1, 0.5), (3, None), (10, None)])
def test_quality_is_not_rated_unless_the_judge_rated_most_answers(unrated, quality):
    assert figures(*[{"quality": None}] * unrated, *[{"quality": 0.5}] * (10 - unrated))["quality"].value == quality


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from([0, 0.01, 1]), st.floats(0, 30)), min_size=2, max_size=6))
def test_no_interval_leaves_its_scale(rows):
    found = figures(*({"pun": pun, "loss": loss, "tokens": 2} for pun, loss in rows))
    assert all(0 <= found[name].interval[0] <= found[name].interval[1] <= 1 for name in ("pun", "coverage"))
    assert found["ppl"].interval[0] >= 1
    assert found["distinct_1"].interval is None


def test_the_bootstrap_of_a_share_is_the_binomial_one():
    found = metrics.estimate(metrics.mean([0, 1] * 200), 400, 0)
    assert found.value == 0.5
    assert found.interval == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.006)


def test_perplexity_is_the_models_own(tiny):
    texts = ["猫が好きだ。", "雨"]
    for text, (loss, tokens) in zip(texts, losses(tiny.causal_lm, tiny.format, texts), strict=True):
        ids = torch.tensor([[1, *tiny.format.encode(text), 2]])
        assert (loss / tokens, tokens) == (pytest.approx(tiny.causal_lm(ids, labels=ids).loss.item()), ids.numel() - 1)


def test_a_model_that_knows_nothing_has_the_vocabulary_as_its_perplexity(tiny):
    tiny.causal_lm.get_output_embeddings().weight.data.zero_()
    found = losses(tiny.causal_lm, tiny.format, ["猫", "猫と犬、" * 200])  # the second is longer than the context
    assert math.exp(metrics.ratio(*zip(*found, strict=True))(np.ones(2))) == pytest.approx(16000, rel=1e-4)


def test_bertscore():
    # Recall is (1 + 0) / 2 and precision is 1.
    none, two, one = torch.zeros(0, 2), torch.tensor([[2.0, 0], [0, 1]]), torch.tensor([[3.0, 0]])
    assert greedy_f1(Tokens(two, none, none), Tokens(one, none, none)) == pytest.approx(2 / 3)
    # A control token raises recall to (1 + .8) / 2, and leaves precision alone.
    control = torch.tensor([[-0.6, 0.8]])
    assert greedy_f1(Tokens(two, none, none), Tokens(one, none, control)) == pytest.approx(2 * 0.9 / 1.9)


def graded(verdicts):
    return Share([True] * len(verdicts), verdicts)


@pytest.mark.parametrize(("hits", "count"), [(0, 1), (1, 1), (1, 29), (15, 148), (20, 20)])
def test_a_share_has_wilsons_interval(hits, count):
    found = graded([True] * hits + [False] * (count - hits)).estimate
    assert found.interval == pytest.approx(binomtest(hits, count).proportion_ci(method="wilson"), abs=1e-6)


def test_the_share_of_a_partly_graded_sheet():
    assert Share([True, True, True, False], [True, False, None, None]).estimate.value == pytest.approx(3 / 8)
    assert graded([True] + [None] * 19).estimate == graded([True]).estimate
    assert graded([None]).estimate == graded([None]).minus(graded([True])) == metrics.Estimate()
    assert Share([False], [None]).estimate.value == 0


def test_pairing_narrows_a_difference_but_never_to_nothing():
    first, second = [True] * 24 + [False] * 16, [True] * 18 + [False] * 22
    paired, shuffled = graded(first).minus(graded(second)), graded(first).minus(graded(second[::2] + second[1::2]))
    assert paired.value == shuffled.value == pytest.approx(0.15)
    assert shuffled.interval[0] < 0 < paired.interval[0] < paired.interval[1] < shuffled.interval[1]
    for verdicts in (first, [True] * 5, [True, False] * 3):
        low, high = graded(verdicts).minus(graded(verdicts)).interval
        assert low < 0 < high


@pytest.mark.parametrize(("sentences", "share_graded"), [(20, 1.0), (150, 1.0), (150, 0.3)])
def test_the_interval_of_a_difference_holds_the_truth_19_times_in_20(sentences, share_graded):
    rng, held = np.random.default_rng(0), []
    for _ in range(400):
        ease = rng.random(sentences)  # The same sentences are easy for both systems, whose rates are .4 and .25.
        shares = [
            graded(
                [bool(hit) if rng.random() < share_graded else None for hit in ease < rng.uniform(*limits, sentences)]
            )
            for limits in [(0.2, 0.6), (0.1, 0.4)]
        ]
        low, high = shares[0].minus(shares[1]).interval
        held.append(low <= 0.15 <= high)
    assert 0.92 <= np.mean(held) <= 0.99


def test_highlighting():
    assert pieces("かさばる傘だ", [(4, 5), (0, 2)]) == [(True, "かさ"), (False, "ばる"), (True, "傘"), (False, "だ")]
