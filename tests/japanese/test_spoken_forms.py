"""Each kind of word that UniDic alone misreads."""

import pytest

from dajare_rl.japanese import reading_of, words_of

READINGS = {
    "family": """
        お母さん=オカーサン お父様=オトーサマ 姉ちゃん=ネーチャン お祖母ちゃん=オバーチャン 曾祖父=ソーソフ
        母は=ハハワ
    """,
    "suffix": """
        土曜日=ドヨービ 給料日=キューリョービ 翌日=ヨクジツ 日本人=ニホンジン 管理人=カンリニン
        世界中=セカイジュー 仕事中=シゴトチュー 一日中は=イチニチジューワ 日中は=ニッチューワ 頭痛薬=ズツーヤク
        飲み薬=ノミグスリ
    """,
    "voicing": """
        旅行会社=リョコーガイシャ ゴミ箱=ゴミバコ その箱=ソノハコ 運動不足=ウンドーブソク 白身魚=シロミザカナ
        今日会社で=キョーカイシャデ
    """,
    "context": """
        何が=ナニガ 何も=ナニモ 何ですか=ナンデスカ 何時=ナンジ この前=コノマエ この間=コノアイダ
        他の人=ホカノヒト 辛いカレー=カライカレー
    """,
    "counter": """
        3足=サンゾク 6匹=ロッピキ 何杯=ナンバイ 1泊2日=イッパクフツカ 14日=ジューヨッカ
        4月1日=シガツツイタチ 2切れ=フタキレ 1回転=イッカイテン 8兆=ハッチョー 3分の1=サンブンノイチ
        3分の曲=サンプンノキョク 30℃=サンジュード 3.14=サンテンイチヨン
    """,
    "old kanji": """
        髙橋=タカハシ 溫泉=オンセン 學校=ガッコー 山﨑=ヤマザキ 圖書館=トショカン 鯖\U000e0100=サバ
    """,
    "iteration": """
        いすゞ=イスズ こゝろ=ココロ バナヽ=バナナ しみ〴〵=シミジミ 国々=クニグニ
    """,
    "drawn out": """
        やばああい=ヤバイ すごおおい=スゴイ うれしいいい=ウレシー ヤバアアイ=ヤバイ いたぁぁぁい=イタイ
        天気いい=テンキイー
    """,
    "romaji": """
        東京（Tokyo）に=トーキョーニ 大阪でOsaka=オーサカデオーサカ
    """,
}


@pytest.mark.parametrize("kind", READINGS)
def test_readings_of_each_kind(kind):
    expected = dict(pair.split("=") for pair in READINGS[kind].split())
    assert {word: reading_of(word) for word in expected} == expected


@pytest.mark.parametrize(
    "silent",
    [
        *("m(_ _)m", "(´・ω・`)ノシ", "＼(^o^)／", "(T_T)", "orz", "(笑)", "www", "<@314159265358979323>", "@taro_3"),
        *("<:neko:912837465019283746>", ":ramen:", "`print(x)`", "```\nx = 1\n```", "||犯人は妹||", "example.com/a"),
    ],
)
def test_markup_and_faces_are_silent(silent):
    assert reading_of(f"雨です {silent} 傘です") == "アメデスカサデス"


@pytest.mark.parametrize(("text", "expected"), [("傘(赤・青)", "カサアカアオ"), ("猫(2匹)", "ネコニヒキ")])
def test_a_remark_in_brackets_is_no_face(text, expected):
    assert reading_of(text) == expected


def test_a_word_runs_on_across_formatting():
    assert reading_of("絶**好調**") == reading_of("絶<b>好調</b>") == "ゼッコーチョー"


def test_a_word_and_its_romaji_are_one_word():
    words = words_of("Sakuraという名前の桜")
    assert words[0].lemma == words[-1].lemma
