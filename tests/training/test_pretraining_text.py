from collections import Counter
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.assets import PROMPTS
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_sentences
from dajare_rl.japanese import clean
from dajare_rl.training.pretraining import rewrites
from dajare_rl.training.pretraining.config import PretrainConfig
from dajare_rl.training.pretraining.corpus import Corpus, Source, sentences_in
from dajare_rl.training.pretraining.phrases import join, split_phrases
from dajare_rl.training.pretraining.rewrites import Rewrite, Slots

SENTENCES = [clean(text) for text in read_sentences(PROMPTS)[:600]]


@pytest.mark.parametrize(
    ("sentence", "phrases", "roles"),
    [
        ("赤い傘を持って出かけた。", "赤い/ 傘/を 持っ/て 出かけ/た。", "ADNOMINAL CASE CLAUSE_END SENTENCE_END"),
        ("私は昨日、駅で会った。", "私/は 昨日/、 駅/で 会っ/た。", "TOPIC ADVERB CASE SENTENCE_END"),
        ("ゆっくり勉強している。", "ゆっくり/ 勉強し/ている。", "ADVERB SENTENCE_END"),
        ("彼は「おはよう」と言った。", "彼/は 「おはよう/」と 言っ/た。", "TOPIC CASE SENTENCE_END"),
        ("😊走る犬の絵😊", "😊走る/ 犬/の 絵😊/", "ADNOMINAL ADNOMINAL SENTENCE_END"),
    ],
)
def test_phrases_and_their_roles(sentence, phrases, roles):
    found = split_phrases(sentence)
    assert [f"{phrase.content}/{phrase.suffix}" for phrase in found] == phrases.split()
    assert [phrase.role.name for phrase in found] == roles.split()


@given(st.text("猫が寝たらのでる走っ、。「」() 😊w1A〜ー", max_size=20).map(lambda text: clean(text + "犬")))
def test_phrases_add_up_to_the_sentence(sentence):
    assert join(split_phrases(sentence)) == sentence


def outcomes(make):
    return {rewrite[:2] for seed in range(100) if (rewrite := make(Random(seed)))}


@pytest.mark.parametrize(
    ("sentence", "source"),
    [
        ("布団を干したら寝た。", "布団を干した。"),
        ("雨が降ったので、帰った。", "雨が降った。"),
        ("雨が降り、風も吹いた", "雨が降る"),
        ("お金があれば買う。", "お金がある。"),  # the writer's spelling, where the lemma is 有る
        ("😊 Tom が来たら始める。", "😊 Tom が来た。"),
    ],
)
def test_a_clause_that_is_left_last_gets_its_final_form(sentence, source):
    assert rewrites.drop_last_clause(split_phrases(sentence), Random(0)).source == source


def test_a_dropped_phrase_takes_its_dependents_with_it():
    phrases = split_phrases("私は赤い傘を買った。")
    assert outcomes(lambda rng: rewrites.drop_modifier(phrases, rng)) == {
        ("赤い傘を買った。", "私"),
        ("赤い傘を買った。", "私は"),
        ("私は傘を買った。", "赤い"),
        ("私は買った。", "赤い"),
        ("私は買った。", "傘"),
        ("私は買った。", "傘を"),
    }


def test_a_swap_takes_its_filler_from_the_same_slot():
    slots = Slots()
    for sentence in ["紅茶を飲んだ。", "牛乳を飲んだ。", "野菜を食べた。", "猫が飲んだ。"]:
        slots.add(split_phrases(sentence))
    found = outcomes(lambda rng: slots.swap_phrase(split_phrases("紅茶を飲んだ。"), rng))
    assert found == {("牛乳を飲んだ。", "紅茶"), ("牛乳を飲んだ。", "紅茶を")}


def test_the_keyword_of_a_next_sentence_or_a_paraphrase_is_what_the_source_lacks():
    first, second, rng = split_phrases("雨が降った。"), split_phrases("困った。"), Random(0)
    assert rewrites.drop_next_sentence(first, second, rng) == ("雨が降った。", "困った", "雨が降った。困った。")
    assert rewrites.drop_next_sentence(split_phrases("雨が降った"), second, rng) is None
    assert rewrites.paraphrase("雨が落ちた。", first, rng) == ("雨が落ちた。", "降った", "雨が降った。")
    assert rewrites.paraphrase("雨が降ったよ。", first, rng) is None


@pytest.mark.parametrize(
    ("source", "keyword", "usable"),
    [
        ("私は傘を買った。", "赤い", True),
        ("私は傘を買った。", "傘を", False),
        ("私は傘を買った。", "赤", False),
        ("私は傘を買った。", "12", False),
        ("私は「傘を買った。", "赤い", False),
        ("買った。", "赤い", False),
    ],
)
def test_which_rewrites_are_usable(source, keyword, usable):
    assert Rewrite(source, keyword, "私は赤い傘を買った。").is_usable is usable


@pytest.mark.parametrize(
    ("line", "sentences"),
    [
        ("雨だ。　本当！？\tうん", ["雨だ。", "本当!?", "うん"]),
        ("彼は「雨だ。帰ろう。」と言った。帰った。", ["彼は「雨だ。帰ろう。」と言った。", "帰った。"]),
        ("「雨だ。（帰ろう。）", ["「雨だ。", "(帰ろう。)"]),
        ("。。", []),
    ],
)
def test_a_line_is_split_into_sentences(line, sentences):
    assert sentences_in(line) == sentences


def test_held_out_sentences_are_in_no_file_or_pair_that_trains(tmp_path):
    (tmp_path / "folder" / "inner").mkdir(parents=True)
    (tmp_path / "a.txt").write_text("\n".join(SENTENCES), encoding="utf-8")
    (tmp_path / "folder" / "inner" / "b.txt").write_text("\n".join(s.rstrip("。") for s in SENTENCES), "utf-16")
    rows = [f"{a}\t{b}" for a, b in zip(SENTENCES, reversed(SENTENCES), strict=True)]
    (tmp_path / "p.tsv").write_text("\n".join(["source\ttarget", *rows]), encoding="utf-8")
    inputs = [tmp_path / "a.txt", tmp_path / "folder"]
    corpus = Corpus.read(PretrainConfig(input=inputs, paraphrases=tmp_path / "p.tsv", output=tmp_path))
    held_out = {text.rstrip("。") for source in corpus.sources for text in source.held_out}
    trained = [*corpus.sample(Random(0), 10_000), *(text for pair in corpus.paraphrases for text in pair)]
    assert 15 < len(held_out) < 50 and len(corpus.paraphrases) > 500
    assert held_out.isdisjoint(text.rstrip("。") for text in trained)


def test_bad_lines_are_skipped_and_counted(tmp_path, capsys):
    lines = [f'"{n}番の猫だ。"' for n in range(120)] + ['"\\ud800猫"', "{猫", '"English."', f'"{"長" * 501}"']
    (tmp_path / "a.jsonl").write_text("\n".join(lines), encoding="utf-8")
    Corpus.read(PretrainConfig(input=tmp_path / "a.jsonl", output=tmp_path))
    assert "120 sentences; skipped 4 " in capsys.readouterr().err


def test_a_sentence_is_drawn_by_its_weight_in_the_phase():
    corpus = Corpus([Source("a", (1, 0), ["あ"] * 30, []), Source("b", (3, 1), ["い"] * 10, [])], [])
    rng = Random(0)
    first, last = (Counter(corpus.draw(rng, phase)[0] for _ in range(1000)) for phase in (0, 1))
    assert 450 < first["あ"] < 550 and last == {"い": 1000}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"width": 100}, "multiple of heads"),
        ({"epochs": float("nan")}, "epochs"),
        ({"vocabulary": 10}, "vocabulary"),
        ({"weights": {"other.txt": (1, 1)}}, "not in input"),
        ({"weights": {"a.txt": (-1, 1)}}, "0 or more"),
        ({"weights": {"a.txt": (1, 0)}}, "two phases"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(DajareError, match=cause):
        PretrainConfig(input=Path("a.txt"), output=Path("out"), **settings)
