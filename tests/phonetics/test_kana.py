import pytest
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.japanese import to_hiragana
from dajare_rl.phonetics import morae, sound_key
from dajare_rl.phonetics.kana import beats, sounds, spell
from dajare_rl.phonetics.similarity import SIMILARITY

KANA = st.text(st.characters(min_codepoint=ord("ァ"), max_codepoint=ord("ヶ")) | st.just("ー"), max_size=12)


@pytest.mark.parametrize(
    ("reading", "expected"),
    [
        ("キャット", "キャ ッ ト"),
        ("トーキョー", "ト ー キョ ー"),
        ("ふぁん", "ファ ン"),
        ("ヴァイオリン", "ヴァ イ オ リ ン"),
        ("ッャ", "ッ ャ"),
        ("猫、ネコ!", "ネ コ"),
        ("", ""),
    ],
)
def test_morae(reading, expected):
    assert morae(reading) == expected.split()


@pytest.mark.parametrize(
    ("reading", "expected"),
    [("フットー", "フッ トー"), ("ケイキ", "ケー キ"), ("ネェ", "ネー"), ("カイ", "カ イ"), ("ーン", "ン")],
)
def test_length_belongs_to_the_beat_before(reading, expected):
    assert beats(reading) == tuple(expected.split())


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("ステーキ", "ステキ"),
        ("ガラス", "カラス"),
        ("フットン", "フトン"),
        ("コウテイ", "コーテー"),
        ("パン", "はん"),
        ("ヲ", "オ"),
    ],
)
def test_sound_alikes_share_a_key(a, b):
    assert sound_key(a) == sound_key(b)


@pytest.mark.parametrize(("a", "b"), [("カサ", "カタ"), ("キャク", "カク"), ("カン", "カ"), ("シュー", "ショー")])
def test_other_sounds_do_not(a, b):
    assert sound_key(a) != sound_key(b)


def test_similarity_falls_from_length_to_voicing_to_half_a_sound():
    values = [SIMILARITY[ord(sounds("カ")), ord(sounds(other))] for other in ("カ", "カー", "ガ", "キャ", "サ", "ミ")]
    assert values == pytest.approx([1, 0.9, 0.8, 0.6, 0.4, 0])


def test_spell_writes_long_vowels_out():
    assert spell("トーキョーノセンセー") == "トウキョウノセンセイ"


@given(KANA)
def test_a_key_has_one_character_for_each_beat_in_either_script(reading):
    assert len(sound_key(reading)) == len(beats(reading))
    assert sound_key(to_hiragana(reading)) == sound_key(reading)


def test_similarity_is_symmetric():
    assert (SIMILARITY == SIMILARITY.T).all() and SIMILARITY.min() == 0 and SIMILARITY.max() == 1
