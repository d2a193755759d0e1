import pytest

from dajare_rl.generation.placement import placements
from dajare_rl.generation.verify import verify


@pytest.mark.parametrize(
    ("source", "cues"),
    [
        ("駅で傘を買った。", {"かさばる傘", "不運が重なる。"}),
        ("傘下の会社だ。", set()),  # 傘 is no word of its own here
        ("猫が横になった。", {"寝転んだ。"}),
        ("猫が鳴いた。", set()),  # the rewording has nothing to replace
        ("晴れた日に出かけた。", {"ひそかに"}),
        ("十五日に出かけた。", set()),  # にち, not ひ
        ("かさばる傘だ。", {"不運が重なる。"}),  # the phrase is there already
        ("アキラが来た。", {"明らかに"}),  # borrowed by sound from 秋
    ],
)
def test_plans(lexicon, source, cues):
    assert {plan.cue for plan in lexicon.plans(source)} == cues


@pytest.mark.parametrize(
    ("source", "rewrite", "marked"),
    [
        ("駅で傘を買った。", "駅でかさばる傘を買った。", "駅で［かさばる］傘を買った。"),
        ("駅で傘を買った。", "駅で、かさばる傘を買った。", "駅で［、かさばる］傘を買った。"),
        ("傘が壊れた", "傘が壊れた。不運が重なる", "傘が壊れた［。不運が重なる］"),
        ("白い猫が横になった。", "白い猫が寝転んだ。", "白い猫が［横になった→寝転んだ］。"),
        ("駅で傘を買った。", "駅で傘を買った。", None),
        ("駅で傘を買った。", "かさばる傘を買った。", None),
        ("駅で傘を買った。", "駅でかさばる傘を売った。", None),
        ("駅で傘を買った。", "駅でばかかさばる傘を買った。", None),
        ("東京で傘を買った。", "東かさばる京で傘を買った。", None),
    ],
)
def test_verify(lexicon, source, rewrite, marked):
    (pun,) = verify([(source, rewrite, lexicon.plans(source))])
    assert (pun and pun.edit.marked) == marked
    if pun:
        assert (rewrite[slice(*pun.anchor)], rewrite[slice(*pun.echo)]) == (pun.plan.anchor, pun.plan.echo)


@pytest.mark.parametrize("source", ["駅で傘を買った。", "傘😂を https://a.example/x?q=1 で見た", "猫が横になった。"])
def test_every_placement_verifies_and_leaves_latin_runs_whole(tiny, lexicon, source):
    texts = [(text, plan) for plan in lexicon.plans(source) for text in placements(tiny.format, source, plan).values()]
    assert texts
    for text, plan in texts:
        assert all(verify([(source, text, [plan])]))
        assert ("https://a.example/x?q=1" in text) == ("https" in source)


def test_a_phrase_written_with_a_comma_keeps_it(tiny, lexicon):
    (plan,) = lexicon.plans("秋だ。")
    texts = set(placements(tiny.format, "秋だ。", plan).values())
    assert "明らかに、秋だ。" in texts and "明らかに秋だ。" not in texts
