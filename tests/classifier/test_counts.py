import numpy as np

from dajare_rl.classifier.candidates import find_candidates
from dajare_rl.classifier.counts import Counts, CountTable, echo_codes
from dajare_rl.classifier.training.counting import count_ordinary, count_puns

NOTHING = CountTable(np.zeros(8, np.uint8))


def echo_level(table, text):
    transcript, matches, _ = find_candidates([text], NOTHING)
    return table.levels(echo_codes(transcript, matches.sides.word))[0]


def test_a_level_is_the_bit_length_of_a_count_and_rare_codes_get_none():
    codes = np.arange(1, 6, dtype=np.uint64)
    table = CountTable.of(1 << 16, [(codes.repeat([1, 2, 3, 4, 100]), 2)])
    assert table.levels(codes).tolist() == [0, 2, 2, 3, 7]


def test_an_echo_is_counted_in_either_order_and_any_inflection():
    table = count_ordinary(["猿が去る", "去るのは猿だ", "箱を運ぶ", "箱を運んだ", "箱を運びます", "箱を運べ"])
    assert [echo_level(table, text) for text in ("猿も去る", "運ぶ箱", "猫が寝込む")] == [2, 3, 0]


def test_a_training_pun_finds_its_echo_only_if_another_pun_has_it():
    counts = Counts(NOTHING, count_puns(["猿が去る", "猿も去る", "猫が寝込む"], NOTHING))
    assert echo_level(counts.puns, "猫が寝込む") == 1
    assert [echo_level(counts.for_counted_puns().puns, text) for text in ("猿が去る", "猫が寝込む")] == [2, 0]
