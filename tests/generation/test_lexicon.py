import pytest

from dajare_rl.data.pairs import parse_pair
from dajare_rl.generation.lexicon import Lexicon

MODIFIER = "傘 かさば ［かさばる］傘を持った。"
ADVERB = "取って とっと 予約を［とっとと］取っておく。"
LATER_ADVERB = "在庫 最後 在庫を［最後まで］数える。"
OPENER = "新幹線 いかんせん ［いかんせん、］新幹線は高い。"
CLOSING = "傘 かさ 傘を買った。［出費がかさむ。］"
REWORDING = "電話 出んわ 電話に誰も［出ない→出んわ］。"


def pair(row):
    return parse_pair(dict(zip(["anchor", "echo", "sentence"], row.split(), strict=True)))


def marked(row, source, register="auto"):
    return [pun.edit.marked for pun in Lexicon([pair(row)]).puns(source, register)]


def test_a_pairs_slot_is_read_from_its_example():
    slots = [pair(row).slot for row in (MODIFIER, ADVERB, LATER_ADVERB, OPENER, CLOSING, REWORDING)]
    assert slots == ["modifier", "adverbial", "adverbial", "opener", "closing", "rewording"]


@pytest.mark.parametrize(
    ("row", "source", "expected"),
    [
        (MODIFIER, "駅で傘を買った。", "駅で［かさばる］傘を買った。"),
        (MODIFIER, "駅でビニール傘を買った。", "駅で［かさばる］ビニール傘を買った。"),
        (ADVERB, "早く休みを取ってね", "早く休みを［とっとと］取ってね"),
        (LATER_ADVERB, "在庫を新しい倉庫で確認します。", "在庫を新しい倉庫で［最後まで］確認します。"),
        (LATER_ADVERB, "これが在庫です。", None),
        (OPENER, "でも、朝の新幹線は混む。", "でも、［いかんせん、］朝の新幹線は混む。"),
        (OPENER, "なるほど、新幹線は混むのか。", "なるほど、［いかんせん、］新幹線は混むのか。"),
        (OPENER, "ちなみに、新幹線は混む。", "ちなみに、［いかんせん、］新幹線は混む。"),
        (OPENER, "ごめん、田中さん、新幹線は混むよ。", "ごめん、田中さん、［いかんせん、］新幹線は混むよ。"),
        (OPENER, "それが新幹線の欠点だ。", "［いかんせん、］それが新幹線の欠点だ。"),
        (OPENER, "急ぎたいが、新幹線は混む。", "急ぎたいが、［いかんせん、］新幹線は混む。"),
        (OPENER, "田中さん、新幹線は混むよ。", "田中さん、［いかんせん、］新幹線は混むよ。"),
        (
            "田中 たなか ［混んできたなか、］田中が来た。",
            "はい、田中さん、どうぞ。",
            "はい、田中さん、［混んできたなか、］どうぞ。",
        ),
        ("石井 おいしい ［料理がおいしい］石井さんの店だ。", "石井さん、ちょっといい?", None),
        ("石井 おいしい ［料理がおいしい］石井さんの店だ。", "石井さんに聞く。", "［料理がおいしい］石井さんに聞く。"),
        (CLOSING, "傘をなくした", "傘をなくした［。出費がかさむ］"),
        (CLOSING, "傘をなくした😭", "傘をなくした😭［出費がかさむ］"),
        (CLOSING, "傘をなくしました。", "傘をなくしました。［出費がかさみます。］"),
        (CLOSING, "傘はありますか?", None),
        (CLOSING, "傘をお持ちください。", None),
        ("傘 かさ 傘はある?［かさばらない?］", "傘は持った?", "傘は持った?［かさばらない?］"),
        ("傘 重な 傘を忘れた。［不運が重なるのう。］", "傘を忘れた。", None),
        (
            "傘 重な 傘を忘れた。［不運が重なるのう。］",
            "傘を忘れたんやで。",
            "傘を忘れたんやで。［不運が重なるのう。］",
        ),
        (REWORDING, "電話しても母が出ない。", "電話しても母が［出ない→出んわ］。"),
        (REWORDING, "電話した。", None),
        ("銀行 近郊 ［近郊の］銀行へ行く。", "三井住友銀行へ行く。", "［近郊の］三井住友銀行へ行く。"),
        ("楽し 頼も 旅は楽しい。［頼もしい限りだ。］", "旅は楽しかった。", "旅は楽しかった。［頼もしい限りだ。］"),
    ],
)
def test_an_entry_goes_only_where_its_slot_allows(row, source, expected):
    assert marked(row, source) == ([expected] if expected else [])


def test_the_register_can_be_chosen_and_the_users_words_stay():
    assert marked(CLOSING, "傘を買った。", "polite") == ["傘を買った。［出費がかさみます。］"]
    assert marked(CLOSING, "傘を買いました。", "plain") == ["傘を買いました。［出費がかさむ。］"]


def test_an_anchor_must_be_a_whole_word_read_as_in_its_example():
    row = "風 数え ［数えきれない］風が吹いた。"
    assert marked(row, "今日は風が強い。")
    assert not marked(row, "こんな風に書く。") and not marked(row, "風景を見た。")


def test_spans_point_at_the_anchor_and_the_echo(rewriter):
    puns = rewriter.lexicon.puns("今日は電車で会社に行って、会議の資料を確認しました。")
    assert len({pun.entry.slot for pun in puns}) >= 4
    for pun in puns:
        rewrite, entry = pun.edit.rewrite, pun.entry
        assert (rewrite[slice(*pun.anchor)], rewrite[slice(*pun.echo)]) == (entry.anchor, entry.echo)
        assert pun.edit.source[slice(*pun.anchor_in_source)] == entry.anchor


def test_a_graded_rewrite_finds_its_entry_in_any_register():
    lexicon = Lexicon([pair(CLOSING)])
    assert lexicon.pun_behind(pair("傘 かさ 傘がない。［出費がかさみます。］")).entry.phrase == "出費がかさむ"
    assert lexicon.pun_behind(pair(MODIFIER)).entry.fit == 0


@pytest.mark.parametrize(
    ("source", "invented"),
    [
        ("議事録を共有フォルダに入れておきました。", "夕方"),
        ("急で恐縮ですが、お時間をいただけますか。", "祝日"),
        ("来月に発売します。", "二十日"),
        ("週末は教室に通う。", "火曜"),
    ],
)
def test_no_bundled_edit_gives_the_speaker_a_date(rewriter, source, invented):
    rewrites = [pun.edit.rewrite for pun in rewriter.lexicon.puns(source, "auto")]
    assert rewrites and not [rewrite for rewrite in rewrites if invented in rewrite]
