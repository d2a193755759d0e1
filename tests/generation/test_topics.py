import json

import pytest

from dajare_rl import DajareError
from dajare_rl.cli import main
from dajare_rl.phonetics.search import SoundIndex

INDEX = SoundIndex(["出費がかさむ", "かさばる", "寝転んで", "猫", "電話", "出ん", "軽々と", "仮に"])


@pytest.mark.parametrize(
    ("word", "echoes"),
    [("傘", ["かさむ", "かさばる"]), ("ねこ", ["寝転ん"]), ("電車", ["出ん"]), ("メルカリ", ["仮"]), ("蚊", [])],
)
def test_search_hears_other_words_and_never_the_same_one(word, echoes):
    assert [alike.echo for alike in INDEX.like(word)] == echoes


@pytest.mark.parametrize("word", ["傘", "福岡", "ありがとう", "カサリーナ", "ねこ"])
def test_a_topic_gets_whole_sentences_that_pun_on_it(rewriter, word):
    candidates = rewriter.about(word).candidates
    assert candidates
    for candidate in candidates:
        assert word in candidate.text and candidate.text[-1] in "。！？"
        assert candidate.text[slice(*candidate.spans[0])] == candidate.anchor
        assert candidate.anchor in word or word in candidate.anchor


def test_a_topic_takes_the_controls(rewriter):
    first = rewriter.about("傘", n=1).candidates[0].text
    assert first not in [own.text for own in rewriter.about("傘", exclude=[first]).candidates]
    assert {own.form for own in rewriter.about("傘", form="inline").candidates} == {"inline"}
    assert rewriter.about("傘", max_added=1).reason == "no pun fits in 1 added characters"


def test_a_topic_with_no_pun_says_why(rewriter):
    assert "declined" in rewriter.about("葬式").reason
    assert rewriter.about("蚊ゑ" * 20).error == "the word has 40 characters, and the limit is 30"
    assert rewriter.about("{}").error == "the word has no Japanese reading"
    assert rewriter.about("ゑ").reason == "no known phrase sounds like ゑ"
    with pytest.raises(DajareError, match="no Japanese reading"):
        rewriter.echoes("!")


def test_a_word_with_no_entry_borrows_a_phrase(rewriter):
    candidates = rewriter.generate("カサリーナで本を売った。", on="カサリーナ").candidates
    assert candidates and {own.anchor for own in candidates} == {"カサリーナ"}


def test_the_commands(capsys):
    assert main(["echoes", "佐藤", "--json"]) == 0
    echoes = json.loads(capsys.readouterr().out)["echoes"]
    assert "砂糖" in [own["echo"] for own in echoes]
    assert [own["likeness"] for own in echoes] == sorted((own["likeness"] for own in echoes), reverse=True)
    assert main(["generate", "--about", "傘", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["source"] == "傘" and "傘" in answer["candidates"][0]["text"]
