import random

import pytest

from dajare_rl.adversarial.noise import mistype, respell, restyle
from dajare_rl.japanese import to_hiragana

TEXT = "東京で猫が寝転んだ。"


def test_respelling_every_word_leaves_kana_with_the_same_sounds():
    assert to_hiragana(respell(TEXT, random.Random(0), 1)) == "とうきょうでねこがねころんだ。"


@pytest.mark.parametrize("change", [respell, mistype])
def test_a_share_of_zero_changes_nothing(change):
    assert change(TEXT, random.Random(0), 0) == TEXT


def test_mistyping_keeps_every_character_in_order():
    typed = mistype(TEXT, random.Random(0), 1)
    remaining = iter(to_hiragana(typed))
    assert typed != TEXT and all(character in remaining for character in TEXT)


def test_restyling_varies_only_what_is_around_the_sentence():
    styles = {restyle(TEXT, random.Random(seed)) for seed in range(30)}
    assert len(styles) > 5 and all(TEXT[:-1] in style for style in styles)
