import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dajare_rl import DajareError, Rater
from dajare_rl.assets import RATER
from dajare_rl.classifier.rater import MAX_RATED_CHARACTERS, WEIGHTS
from dajare_rl.classifier.training.examples import WRITTEN
from dajare_rl.classifier.training.rating import RaterConfig, read_marks, train_rater
from dajare_rl.cli import main
from dajare_rl.io.records import read_sentences

PUNS = ["この靴は窮屈で履けない", "素敵なステーキを焼いた。", "電話に誰も出んわ", "駅で、かさばる傘を買いました。"]
ORDINARY = ["明日は朝から会議です。", "猫が猫を見た", "hello", ""]


@pytest.fixture(scope="module")
def rater():
    return Rater.load()


def test_nonsense_and_ordinary_text_come_after_puns(rater):
    nonsense = read_sentences(Path(__file__).parent / "nonsense.txt")
    worst = min(rater.rate(PUNS))
    assert max(rater.rate(ORDINARY)) < 0.05 < worst
    assert np.mean(np.array(rater.rate(nonsense)) < worst) >= 0.9


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("素敵なステーキを焼いた。", "ステーキ素敵机冷蔵庫"),
        ("校長先生は今日も絶好調だ", "こうちょうがこうちょうちょ"),
        ("内科はこの辺にないか", "内科をないかする"),
    ],
)
def test_a_natural_pun_beats_a_forced_one(rater, better, worse):
    first, second = rater.rate([better, worse])
    assert first > second


def test_a_quality_depends_on_neither_the_batch_nor_a_full_stop(rater):
    texts = PUNS + ORDINARY
    alone = [rater.rate([text.rstrip("。")])[0] for text in texts]
    assert rater.rate(texts * 8) == pytest.approx(alone * 8, abs=1e-4)
    assert rater.rate([]) == []


@settings(max_examples=25, deadline=None)
@given(st.text(max_size=20))
def test_any_string_around_a_pun_gets_a_quality(rater, text):
    assert all(0 <= quality <= 1 for quality in rater.rate([text, text + "猿が去る" + text]))


def test_the_longest_text_is_rated_and_a_longer_one_is_refused(rater):
    text = "猿が去る".ljust(MAX_RATED_CHARACTERS, "鬱")
    assert 0 <= rater.rate([text])[0] < 0.1
    with pytest.raises(DajareError, match="limit of 500"):
        rater.rate([text + "。"])


def test_a_missing_or_cut_rater_is_named(tmp_path):
    with pytest.raises(DajareError, match="not a rater"):
        Rater.load(tmp_path)
    (tmp_path / WEIGHTS).write_bytes((RATER / WEIGHTS).read_bytes()[:100])
    with pytest.raises(DajareError, match="damaged"):
        Rater.load(tmp_path)


def test_a_rater_learns_the_users_own_marks(tmp_path):
    """This contest's judge likes nothing but brevity."""
    texts = sorted([text for text in read_marks(WRITTEN) if len(text) < 20][::10], key=len)
    short, long = texts[:60], texts[-60:]
    lines = [f"{text}\t{mark}" for mark, own in ((5, short[::2]), (1, long[::2])) for text in own]
    (tmp_path / "marks.tsv").write_text("\n".join(["text\tmark", *lines, "未採点\t"]), encoding="utf-8")
    rater = Rater.load(train_rater(RaterConfig(output=tmp_path / "out", data=tmp_path / "marks.tsv")))
    assert np.median(rater.rate(short[1::2])) > np.median(rater.rate(long[1::2])) + 0.2


@pytest.mark.parametrize(
    ("table", "message"), [("猿が去る\t6", "line 2: mark"), ("猿が去る\t3", "has 1"), ("猿が去る\t", "has 0")]
)
def test_faults_in_a_users_marks_are_named(tmp_path, table, message):
    (tmp_path / "marks.tsv").write_text("text\tmark\n" + table, encoding="utf-8")
    with pytest.raises(DajareError, match=message):
        train_rater(RaterConfig(output=tmp_path / "out", data=tmp_path / "marks.tsv"))


def test_the_command_keeps_every_record_in_place(tmp_path, capsys):
    (tmp_path / "a.jsonl").write_text('"電話に誰も出んわ"\n\n{oops\n"雨だ"\n"' + "雨" * 501 + '"\n', encoding="utf-8")
    assert main(["rate", "--input", str(tmp_path / "a.jsonl"), "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["quality"] > 0, "error" in row) for row in rows] == [(1, 0), (0, 1), (0, 0), (0, 1)]
    assert list(rows[0]) == ["text", "quality"]


def test_the_command_sorts_a_contest_and_flags_entries_that_sound_the_same(tmp_path, capsys):
    table = "名前,text\n=一,雨だ\n二,\n三,電話に誰も出んわ\n四,でんわにだれもでんわ！\n"
    (tmp_path / "a.csv").write_text(table, encoding="utf-8")
    assert main(["rate", "--input", str(tmp_path / "a.csv"), "--csv", "--sort", "--duplicates"]) == 0
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out.lstrip("\ufeff"))))
    assert list(rows[0]) == ["line", "text", "quality", "duplicate_of", "error", "名前"]
    assert [row["名前"] for row in rows[2:]] == ["'=一", "二"]
    assert float(rows[0]["quality"]) >= float(rows[1]["quality"])
    assert {row["line"]: row["duplicate_of"] for row in rows} == {"2": "", "3": "", "4": "", "5": "4"}
