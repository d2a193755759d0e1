import pytest

from dajare_rl.japanese.bunsetsu import bunsetsu_of
from dajare_rl.japanese.inflection import in_register
from dajare_rl.japanese.register import is_dialect, mood_of, register_of


@pytest.mark.parametrize(
    "split",
    [
        "駅で|ビニール傘を|買ってしまった。",
        "毎朝|ラジオを|聞いています",
        "資料を|ご確認ください。",
        "雨が|降るかもしれない",
        "予算について|話し合う",
    ],
)
def test_bunsetsu(split):
    sentence = split.replace("|", "")
    assert [sentence[group.start : group.end] for group in bunsetsu_of(sentence)] == split.split("|")


@pytest.mark.parametrize(
    ("sentence", "register", "mood"),
    [
        ("傘を買った。", "plain", "statement"),
        ("傘を買いました!", "polite", "statement"),
        ("ありがとうございます", "polite", "statement"),
        ("明日お伺いいたします。", "humble", "statement"),
        ("資料をご確認ください。", "polite", "request"),
        ("傘を忘れないでね", "plain", "request"),
        ("明日は来ますか。", "polite", "question"),
        ("明日来る?😊", "plain", "question"),
        ("雨が降ったので、", "plain", "fragment"),
    ],
)
def test_register_and_mood(sentence, register, mood):
    assert (register_of(sentence), mood_of(sentence)) == (register, mood)


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        ("これ好きやねん。", True),
        ("気になるのう", True),
        ("もう行かへん", True),
        ("そのへんで待つ", False),
        ("猫だ", False),
    ],
)
def test_dialect(text, dialect):
    assert is_dialect(text) == dialect


@pytest.mark.parametrize(
    ("plain", "polite"),
    [
        ("出費がかさむ", "出費がかさみます"),
        ("次も頼んだ", "次も頼みました"),
        ("駅まで行った", "駅まで行きました"),
        ("誰も来ない", "誰も来ません"),
        ("早く帰ろう", "早く帰りましょう"),
        ("よく確認する", "よく確認します"),
        ("少しさびしいね", "少しさびしいですね"),
        ("ひと安心だ", "ひと安心です"),
        ("見事だった", "見事でした"),
        ("内緒だが", "内緒ですが"),
        ("問題はない", "問題はありません"),
    ],
)
def test_an_ending_goes_both_ways(plain, polite):
    assert (in_register(plain, "polite"), in_register(polite, "plain")) == (polite, plain)


def test_humble_endings_and_those_with_no_other_form():
    assert in_register("期待している", "humble") == "期待しております"
    assert in_register("許しておくれ", "polite") is None
    assert in_register("今夜食うぜ", "polite") is None
    assert in_register("お待ちしております", "plain") is None
