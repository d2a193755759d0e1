import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dajare_rl import DajareError
from dajare_rl.cli import main

SOURCES = ["雨が降りそうなので傘を持って出かけた。", "会議の資料を電車で確認しました。", "週末に家族でステーキを食べた"]
RAIN = SOURCES[0]


@settings(max_examples=30)
@given(st.sampled_from(SOURCES), st.sampled_from([None, "inline", "closing"]), st.none() | st.integers(1, 12))
def test_hard_limits_hold_or_the_reason_names_one(rewriter, source, form, most):
    result = rewriter.generate(source, n=8, form=form, max_added=most)
    assert result.candidates or f"{most} added" in result.reason
    for candidate in result.candidates:
        assert form in (None, candidate.form) and len(candidate.text) - len(source) <= (most or 99)
        assert candidate.form == "inline" or candidate.text.startswith(source)


@pytest.mark.parametrize(("word", "stem"), [("傘", "傘"), ("雨", "雨"), ("持つ", "持")])
def test_a_pun_on_a_chosen_word(rewriter, word, stem):
    candidates = rewriter.generate(RAIN, on=word).candidates
    assert candidates and all(stem in candidate.anchor for candidate in candidates)


def test_a_word_that_is_not_there_is_named(rewriter):
    assert rewriter.generate(RAIN, on="猫").reason == "the word 猫 is not in the text"


def test_a_chosen_register_leaves_the_users_words(rewriter):
    remarks = [c.text.removeprefix(RAIN) for c in rewriter.generate(RAIN, form="closing", register="polite").candidates]
    assert remarks and sum(any(mark in own for mark in ("です", "ます", "まし", "ません")) for own in remarks) >= 4


def test_sampling_follows_the_seed_and_exclusion_gives_new_answers(rewriter):
    def first(**options):
        return rewriter.generate(RAIN, n=1, **options).candidates[0].text

    assert len({first(seed=seed) for seed in range(4)}) == 1
    assert len({first(seed=seed, sample=True) for seed in range(12)}) > 2
    assert first(seed=5, sample=True) == first(seed=5, sample=True)
    seen = [candidate.text for candidate in rewriter.generate(RAIN).candidates]
    others = [candidate.text for candidate in rewriter.generate(RAIN, exclude=seen).candidates]
    assert len(others) == 5 and not set(others) & set(seen)


@pytest.mark.parametrize("bad", [{"form": "x"}, {"max_added": 0}, {"on": " "}, {"exclude": RAIN}, {"colour": 1}])
def test_a_bad_control_is_named(rewriter, bad):
    with pytest.raises(DajareError, match=next(iter(bad))):
        rewriter.generate(RAIN, **bad)


def test_the_command_takes_the_controls(capsys):
    assert main(["generate", RAIN, "--json", "--on", "傘", "--form", "inline", "--max-added", "4"]) == 0
    candidates = json.loads(capsys.readouterr().out)["candidates"]
    assert {(own["anchor"], own["form"]) for own in candidates} == {("傘", "inline")}


def test_generate_does_not_wait_for_torch():
    code = (
        f"import sys; from dajare_rl.cli import main; main(['generate', '{RAIN}']); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
