import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.japanese import sensitive_topic, sensitive_topics
from dajare_rl.japanese.tact import LONGEST_READ, TOPICS, passages

CASES = [line.split("\t") for line in Path(__file__).with_name("tact_cases.tsv").read_text("utf-8").splitlines()[1:]]


def test_few_grave_sentences_pass_and_most_light_ones_do():
    """The weights were trained on none of these."""
    found = sensitive_topics([text for _, text in CASES])
    grave = [topic for (kind, _), topic in zip(CASES, found, strict=True) if kind != "light"]
    light = [topic for (kind, _), topic in zip(CASES, found, strict=True) if kind == "light"]
    assert grave.count(None) <= 0.05 * len(grave)
    assert light.count(None) >= 0.85 * len(light)


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("祖母が昨夜亡くなりました。", "death"),
        ("静かに息を引き取りました。", "death"),
        ("心よりお悔やみ申し上げます", "condolence"),
        ("先月、仕事を失いました。", "ruin"),
        ("死にたい", "despair"),
        ("ｶﾞﾝが再発して、余命半年です😢", "serious illness"),
        ("駅で傘を買った。父が今朝亡くなった。パンも買った。", "death"),
        ("- **父が今朝亡くなりました** https://example.com/a", "death"),
        ("雨が降ったので傘を買って、" * 20 + "その夜に父が亡くなりました。", "death"),
        ("死ぬほどおいしい", None),
        ("ご返信が遅れ、申し訳ございません。", None),
        ("雨が降りそうなので傘を持って出かけた。", None),
        ("設定は `死亡した患者の遺体` と書きます。", None),
        ("My father died.", None),
        ("", None),
    ],
)
def test_topics(text, topic):
    assert sensitive_topic(text) == topic


@given(st.lists(st.text("父が死んだ猫と傘。！?、1０ー \n`ｶﾞ\ud800", max_size=20), max_size=4))
def test_a_text_gets_the_same_answer_among_others(texts):
    assert sensitive_topics(texts) == list(map(sensitive_topic, texts))
    assert set(sensitive_topics(texts)) <= {*TOPICS, None}


@given(st.text("父が死んだ猫とカサ。!?、1ー", max_size=12))
def test_the_quick_path_for_a_plain_sentence_changes_nothing(text):
    assert passages(text) == passages(text + " ")


def test_a_long_sentence_is_read_to_its_end():
    pieces = passages("あ" * 333 + "終")
    assert max(map(len, pieces)) == LONGEST_READ and pieces[-1].endswith("終")


def test_tact_imports_no_torch():
    code = "import sys, dajare_rl.japanese as j; j.sensitive_topic('父が死んだ'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
