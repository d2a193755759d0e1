import pytest
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.data.edits import Edit
from dajare_rl.data.labels import load_labels
from dajare_rl.data.pairs import is_held_out, load_pairs, split_pairs
from dajare_rl.errors import DajareError
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.japanese import normalize

TEXT = st.text("あかがｶﾞ傘Ａ…。😂゙㍿", max_size=8)


@pytest.mark.parametrize(
    ("marked", "source", "rewrite"),
    [
        ("［かさばる］傘だ", "傘だ", "かさばる傘だ"),
        ("猫が［横になった→寝転んだ］。", "猫が横になった。", "猫が寝転んだ。"),
    ],
)
def test_bracket_notation(marked, source, rewrite):
    edit = Edit.parse(marked)
    assert (edit.source, edit.rewrite, edit.marked) == (source, rewrite, marked)


@given(TEXT, TEXT)
def test_the_edit_between_two_texts_joins_them(source, rewrite):
    edit = Edit.between(source, rewrite)
    assert (edit.source, edit.rewrite) == (source, rewrite)


@given(TEXT, st.integers(0, 30))
def test_an_edit_keeps_the_users_characters(original, at):
    normal = normalize(original)
    own = Edit(normal[:at], "", "猫", normal[at:]).on(original)
    assert own is None or (own.source == original and normalize(own.before) == normal[:at])


def test_an_edit_never_cuts_a_character():
    assert Edit("ガス", "", "猫", "...").on("ｶﾞｽ…") == Edit("ｶﾞｽ", "", "猫", "…")
    assert Edit("ガス.", "", "猫", "..").on("ｶﾞｽ…") is None


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("傘\tかさ\tかさばる傘\t", "line 2: the sentence needs exactly one"),
        ("笠\tかさ\t［かさばる］傘\t", "anchor '笠'"),
        ("傘\t重\t［かさばる］傘\t", "echo '重'"),
        ("傘\tかさ\t［かさばる］傘\t9", "fit must be"),
    ],
)
def test_a_bad_pair_is_named(tmp_path, row, message):
    (tmp_path / "mine.tsv").write_text(f"anchor\techo\tsentence\tfit\n{row}\n", encoding="utf-8")
    with pytest.raises(DajareError, match=message):
        load_pairs([tmp_path])


def test_the_split_is_fixed_and_shares_no_sentence():
    training, held_out = split_pairs(load_pairs())
    assert 0.015 < len(held_out) / len(training) < 0.04
    assert not {p.source.rstrip("。") for p in training} & {p.source.rstrip("。") for p in held_out}
    assert [i for i in range(100) if is_held_out(f"文{i}。")] == [8, 61]


def test_a_users_pair_is_never_held_out(tmp_path):
    pair = split_pairs(load_pairs())[1][0]
    path = tmp_path / "mine.csv"
    path.write_text(f"anchor,echo,sentence\n{pair.anchor},{pair.echo},{pair.edit.marked}\n", encoding="utf-8")
    assert pair.edit not in {entry.example for entry in Lexicon.load().entries(pair.anchor)}
    assert pair.edit in {entry.example for entry in Lexicon.load([path]).entries(pair.anchor)}


def test_an_unfinished_label_is_refused(tmp_path):
    path = tmp_path / "sheet.csv"
    path.write_text("anchor,echo,sentence,pun,natural,faithful\n傘,かさ,［かさばる］傘,1,,1\n", encoding="utf-8")
    with pytest.raises(DajareError, match="line 2: pun, natural and faithful"):
        load_labels([path])


def test_grades_are_read_as_people_type_them(tmp_path):
    rows = [f"傘,かさ,［かさばる］傘,{grade}" for grade in ("0", "１", "2.0", "", "3")]
    (tmp_path / "a.csv").write_text("\n".join(["anchor,echo,sentence,grade", *rows]), "utf-8")
    grades = [(label.grade.good, label.grade.usable) for label in load_labels([tmp_path])]
    assert grades == [(False, False), (True, False), (True, True), (True, True)]
    (tmp_path / "a.csv").write_text("anchor,echo,sentence,grade\n傘,かさ,［かさばる］傘,4", "utf-8")
    with pytest.raises(DajareError, match="line 2: grade must be"):
        load_labels([tmp_path])


def test_three_bits_say_good_and_never_usable(tmp_path):
    rows = [f"傘,かさ,［かさばる］傘,{bits}" for bits in ("1,1,1,", "１,1.0,1,0", "1,0,1,")]
    (tmp_path / "a.csv").write_text("\n".join(["anchor,echo,sentence,pun,natural,faithful,second", *rows]), "utf-8")
    grades = [(label.grade.good, label.grade.usable) for label in load_labels([tmp_path])]
    assert grades == [(True, None), (True, None), (False, False)]


def test_no_bundled_phrase_holds_a_slur_or_a_sexual_word():
    words = "ブス ハゲ 禿 デブ 馬鹿 アホ 死ね 殺す エロ エッチ 変態 痴漢 きちがい めくら 乞食 オカマ ババア"
    assert [pair.phrase for pair in load_pairs() if any(word in pair.phrase for word in words.split())] == []
