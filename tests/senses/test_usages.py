import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dajare_rl.errors import DajareError
from dajare_rl.senses import Usage, find_usages


@pytest.mark.parametrize(
    ("word", "text", "surfaces"),
    [
        ("意味", "意味のない意味を意味する", ["意味"] * 3),
        ("かける", "帽子をかけて電話をかければ、鍵もかけよう", ["かけ", "かけれ", "かけよう"]),
        ("かける", "出かける前に話しかけて、かけ算をした", []),
        ("かける", "電話を掛けた", []),
        ("書く", "書かないで書いたら書ける", ["書か", "書い", "書ける"]),
        ("切る", "紙を切ったら糸が切れた", ["切っ"]),
        ("入る", "箱に入れてから部屋に入った", ["入っ"]),
        ("きる", "木をきっていると、客がやってきた", ["きっ"]),
        ("甘い", "甘くて甘かったので甘えた", ["甘く", "甘かっ"]),
        ("する", "掃除をして、宿題はしない", ["し", "し"]),
        ("来る", "来ないと思ったら来年に来た", ["来", "来"]),
        ("勉強する", "勉強が嫌いで勉強しなかった", ["勉強し"]),
        ("手を打つ", "早めに手を打った", ["手を打っ"]),
        ("手", "運転手が手紙を上手に手で書く", ["手"]),
        ("はし", "このはしを渡る", ["はし"]),
        ("はし", "私だけはしで食べた", ["はし"]),
        ("はな", "ハンカチではなをかんだ", ["はな"]),
        ("にわ", "母はにわへ出た", ["にわ"]),
        ("はし", "私はしない。はしごを持って線路をはしっている", []),
        ("はし", "勉強はしに行くが、話はしかたない", []),
        ("はな", "家ではなにを話すの、それではない", []),
        ("くも", "早くも、思いつくものがない", []),
        ("カレー", "ｶﾚｰが好き", ["ｶﾚｰ"]),
        ("パン", "パンダがハ\u309aンを食べた", ["ハ\u309aン"]),
        ("bank", "The Bank by the embankment", ["Bank"]),
    ],
)
def test_a_word_is_found_in_its_forms_and_not_inside_other_words(word, text, surfaces):
    assert [usage.surface for usage in find_usages(word, [text])] == surfaces


def test_several_spellings_give_each_usage_once_and_in_order():
    usages = find_usages(["かける", "掛ける", "かける"], ["猫", "絵を掛けて電話をかけた"])
    assert [(usage.index, usage.span) for usage in usages] == [(1, (2, 4)), (1, (8, 10))]


def test_the_context_is_the_usages_own_sentence():
    assert Usage(0, "雨だ。橋を渡る。晴れた。", (3, 4)).sides() == ("", "を渡る。")
    assert Usage(0, "あ" * 500 + "橋" + "い" * 500, (500, 501)).sides() == ("あ" * 64, "い" * 64)


@pytest.mark.parametrize("word", ["", " ", "。", "😀", "あ" * 51])
def test_what_is_no_word_is_refused(word):
    with pytest.raises(DajareError, match="word"):
        list(find_usages(word, ["猫"]))


@settings(max_examples=150)
@given(st.sampled_from(["はし", "かける", "する", "手"]), st.text("はしかけるをがてす手ﾊｼ゛ー w。😀", max_size=20))
def test_usages_lie_in_the_text_and_never_overlap(word, text):
    edges = [edge for usage in find_usages(word, [text]) for edge in usage.span]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
