import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.japanese.tokens import Token
from dajare_rl.phonetics import echo_strength, find_echoes
from dajare_rl.phonetics.alignment import align
from dajare_rl.phonetics.echoes import find_echoes_of
from dajare_rl.phonetics.kana import sounds
from dajare_rl.phonetics.transcript import beat_places

PIECES = [
    "猫",
    "寝転ぶ",
    "ネコ",
    "が",
    "を",
    "傘",
    "かさばる",
    "象",
    "、",
    "4",
    "時",
    "市場",
    "ー",
    "ﾊﾟﾝ",
    "😀",
    "(ねこ)",
    "OK",
]


def strength(text, anchor, echo):
    first, second = text.index(anchor), text.rindex(echo)
    return echo_strength(text, (first, first + len(anchor)), (second, second + len(echo)))


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("かさばる傘", "かさ", "傘"),
        ("素敵なステーキ", "素敵", "ステーキ"),
        ("猿が去る", "猿", "去る"),
        ("猿がザルを持つ", "猿", "ザル"),
        ("😀ﾊﾟﾝﾀﾞの好物はパンだ", "ﾊﾟﾝﾀﾞ", "パンだ"),
        ("市場に一番乗りする", "市場", "一番"),
        ("日本で鉛筆を二本買う", "日本", "二本"),
        ("5時に誤字を直す", "5時", "誤字"),
        ("iceを愛す", "ice", "愛す"),
        ("フトンガフットンダ", "フトン", "フットン"),
        ("象の増量", "象", "増"),
        ("腕などどうでもいい", "腕", "どうで"),
        ("放出で花点検", "放出", "花点"),
        ("九条の苦情", "九条", "苦情"),
        ("理由が苦しい留学", "理由が苦", "留学"),
        ("夜間にやかんを磨く", "夜間", "やかん"),
        ("猫と猫が素敵なステーキを食べた", "素敵", "ステーキ"),
    ],
)
def test_the_best_echo(text, first, second):
    echo = find_echoes(text)[0]
    assert (text[slice(*echo.first)], text[slice(*echo.second)]) == (first, second)


@pytest.mark.parametrize(
    ("text", "anchor", "echo"),
    [
        ("猫が猫を見た", "猫", "猫"),
        ("ねこが猫を見た", "ねこ", "猫"),
        ("かめが亀を見た", "かめ", "亀"),
        ("走る人は毎朝走ります", "走る", "走り"),
        ("帰るよ、もうかえる", "帰る", "かえる"),
        ("大学の大学院", "大学", "大学院"),
        ("東京から京都へ", "東京", "京都"),
        ("デザイナーのデザイン", "デザイナー", "デザイン"),
        ("Tokyoは東京だ", "Tokyo", "東京"),
        ("星がきらきら光る", "きら", "きら"),
        ("寒かったし暗かった", "寒かっ", "暗かっ"),
        ("24年の24日", "24", "24"),
        ("あいうあいうあいう", "あいう", "あいう"),
        ("薔薇(ばら)が咲く", "薔薇", "ばら"),
    ],
)
def test_one_word_twice_is_no_echo(text, anchor, echo):
    assert find_echoes(text) == []
    assert strength(text, anchor, echo) == 0


def test_longer_and_closer_echoes_are_stronger():
    exact, voiced, short = (strength(f"カラスと{word}", "カラス", word) for word in ("枯らす", "ガラス", "殻"))
    assert 1 > exact > voiced > short > 0


def test_strength_is_that_of_the_given_places_in_either_order():
    text = "かさばる傘と鞄"
    assert echo_strength(text, (4, 5), (0, 4)) == echo_strength(text, (0, 4), (4, 5)) > 0
    assert echo_strength(text, (0, 4), (6, 7)) == 0


def test_an_echo_too_far_away_is_not_heard():
    assert find_echoes("素敵だ。" + "ん、" * 90 + "ステーキだ") == []


@pytest.mark.parametrize(
    ("reading", "seed", "expected"),
    [
        ("カサヌカサ", (0, 3), [(0, 3), (1, 4)]),
        ("ソナヌソンナ", (0, 3), [(0, 3), (1, 5)]),
        ("タヌキメタキヌ", (0, 4), [(0, 4), (1, 6), (2, 5)]),
        ("ハカマヨハサマ", (2, 6), [(0, 4), (1, 5), (2, 6)]),
        ("カサカサカサ", (0, 2), [(0, 2), (1, 3)]),
    ],
    ids=["exact", "gap", "swap", "backwards over a near sound", "no overlap"],
)
def test_alignment(reading, seed, expected):
    _, i, j = align(np.array([0, *map(ord, sounds(reading)), 0]), *np.array(seed)[:, None] + 1)
    assert list(zip(i - 1, j - 1, strict=True)) == expected


@pytest.mark.parametrize(
    ("surface", "reading", "expected"),
    [
        ("電車", "デンシャ", (0, 0, 1)),
        ("吹っ飛ん", "フットン", (0, 2, 3)),
        ("キャベツ", "キャベツ", (0, 2, 3)),
    ],
)
def test_beats_are_traced_to_characters(surface, reading, expected):
    assert beat_places(Token(surface, reading)) == (*expected, len(surface))


def test_a_long_vowel_hides_a_bare_one_only_where_the_echo_begins():
    assert find_echoes("腕などどうでもいい") and not find_echoes("貝とカレー")


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), max_size=6))
def test_the_texts_of_a_batch_do_not_hear_each_other(texts):
    assert find_echoes_of(texts) == [find_echoes(text) for text in texts]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_echoes_are_ranked_and_agree_with_echo_strength(text):
    echoes = find_echoes(text)
    assert [echo.strength for echo in echoes] == sorted((echo.strength for echo in echoes), reverse=True)
    for echo in echoes:
        assert 0 <= echo.first[0] < echo.first[1] <= echo.second[0] < echo.second[1] <= len(text)
        assert 0 < echo.strength <= echo_strength(text, echo.first, echo.second) < 1
