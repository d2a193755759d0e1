import json
import shutil
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.classifier import MAX_CHARACTERS, Detection, Detector
from dajare_rl.classifier.checkpoint import SETTINGS, WEIGHTS, Checkpoint
from dajare_rl.classifier.detector import BUNDLED
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table
from dajare_rl.japanese import is_japanese, to_katakana
from dajare_rl.training.classifier.networks import build_network, export

HERE = Path(__file__).parent
HARD = read_table(HERE / "hard_cases.tsv", ["text", "label"])
FRESH = read_table(HERE / "fresh_cases.tsv", ["text", "label"])
KNOWN_FAULTS = {
    "赤い（丸い）箱を運ぶ": "箱 and 運ぶ do echo, as 猿 and 去る do",
    "ぬぽぺとヌポペ": "the tagger finds real words in the noise",
}
JAPANESE = st.text(st.sampled_from("猫寝転傘象市場がをはねこかさばるサイーっゃｶﾞ゛1 w(）😀。"), max_size=30)


@pytest.fixture(scope="module")
def detector():
    return Detector.load()


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(
            row, marks=pytest.mark.xfail(row["text"] in KNOWN_FAULTS, reason=KNOWN_FAULTS.get(row["text"], ""))
        )
        for row in HARD
    ],
    ids=[f"{row['kind']}-{row['line']}" for row in HARD],
)
def test_hard_cases(detector, row):
    assert detector.detect([row["text"]])[0].is_pun == (row["label"] == "1")


@pytest.mark.parametrize("label", ["1", "0"])
def test_fresh_cases_of_the_same_kinds(detector, label):
    found = detector.detect([row["text"] for row in FRESH if row["label"] == label])
    assert np.mean([detection.is_pun == (label == "1") for detection in found]) >= 0.9


def test_repeats_and_respellings_are_seldom_accepted(detector):
    nouns = "亀:かめ 猿:さる 熊:くま 鹿:しか 蛙:かえる 蟹:かに 鯨:くじら 蜂:はち"
    nouns += " 桜:さくら 栗:くり 卵:たまご 靴:くつ 机:つくえ 眼鏡:めがね 帽子:ぼうし"
    frames = ["{}が{}を押した", "{}の上にも{}がある", "{}を探すと、{}は外にいた", "{}、{}！", "{}といえば{}です"]
    texts = [
        frame.format(*forms)
        for kanji, kana in (noun.split(":") for noun in nouns.split())
        for forms in [*permutations([kanji, kana, to_katakana(kana)], 2), (kanji, kanji), (kana, kana)]
        for frame in frames
    ]
    assert np.mean([detection.is_pun for detection in detector.detect(texts)]) <= 0.05


def test_spans_and_reading_are_those_of_the_pun(detector):
    (found,) = detector.detect(["😋この ｶﾚｰは辛え！"])
    assert [found.text[start:end] for start, end in found.spans] == ["ｶﾚｰ", "辛え"]
    assert found.reading == "コノカレーワカレー"


def test_a_superposed_pun_has_one_span_twice(detector):
    assert detector.detect(["少し待ってくだサイ"])[0].spans == ((7, 9), (7, 9))


@pytest.mark.parametrize("text", ["", " ", "tomato tomato", "12341234", "😂😂"])
def test_text_that_is_not_japanese_is_no_pun(detector, text):
    assert detector.detect([text]) == [Detection(text, False, 0.0, "", ())]


@pytest.mark.parametrize("stem", ["素敵なステーキを焼き", "猿が去り", "夕飯にステーキを焼き", "猫が猫を追い"])
def test_the_ending_does_not_sway_the_score(detector, stem):
    scores = detector.score([stem + ending for ending in ("ます", "ます。", "ました！", "たいです", "たい", "")])
    assert max(scores) - min(scores) < 0.05


@pytest.mark.parametrize("rest", ["", "を見た。", "を食べました", "が好きだ"])
def test_a_plain_echo_is_a_pun_whatever_follows_it(detector, rest):
    assert detector.detect(["アルミ缶の上にあるミカン" + rest])[0].is_pun


def test_a_prefix_scores_once_its_echo_is_there(detector):
    before, after = detector.score(["素敵な夜に食べる", "素敵な夜に食べるステーキ"])
    assert before < 0.5 < after


def test_a_score_does_not_depend_on_the_batch(detector):
    alone = [detector.detect([row["text"]])[0] for row in HARD] * 40  # more than one batch
    together = detector.detect([found.text for found in alone])
    assert [found.score for found in together] == pytest.approx([found.score for found in alone], abs=1e-5)
    assert [(found.reading, found.spans) for found in together] == [(found.reading, found.spans) for found in alone]


def test_a_final_desu_changes_only_the_reading(detector):
    texts = [row["text"] for row in HARD if is_japanese(row["text"]) and not row["text"].endswith("です")]
    for plain, polite in zip(detector.detect(texts), detector.detect([f"{t}です。" for t in texts]), strict=True):
        assert (polite.score, polite.spans, polite.reading) == (plain.score, plain.spans, plain.reading + "デス")


def test_kana_that_the_tagger_takes_for_the_same_noun_are_a_pun_only_out_of_place(detector):
    pun, repeat = detector.score(["タオルが風でばっタオルれた", "タオルが風でタオルに絡んだ"])
    assert repeat < 0.5 < pun


@pytest.mark.parametrize("text", ["パンはパン屋で買う", "家族でステーキ、ステーキを食べた", "好きな町は秋田だ"])
def test_a_noun_in_an_ordinary_place_is_no_candidate(detector, text):
    assert detector.score([text]) == [0.0]


def test_a_detector_of_format_1_scores_as_it_did():
    """The expected scores were computed by the release that wrote these weights."""
    rows = read_table(HERE / "format1" / "scores.tsv", ["text", "score"])
    scores = Detector.load(HERE / "format1").score([row["text"] for row in rows])
    assert scores == pytest.approx([float(row["score"]) for row in rows], abs=1e-3)


@pytest.mark.parametrize("architecture", ["cpdn", "simple-cpdn"])
def test_a_paper_network_of_format_1_opens(tmp_path, architecture):
    Checkpoint(architecture, export(build_network(architecture))).save(tmp_path)
    expected = Detector.load(tmp_path).score(["猿が去るそうです"])
    (tmp_path / SETTINGS).write_text(json.dumps(json.loads((tmp_path / SETTINGS).read_text()) | {"format_version": 1}))
    assert Detector.load(tmp_path).score(["猿が去るそうです"]) == expected


@given(st.text() | JAPANESE | st.text(st.characters(categories=["Cs", "Lo", "Mn", "Cc"])))
def test_any_string_gets_an_answer(detector, text):
    (found,) = detector.detect([text])
    assert found.text == text and 0 <= found.score <= 1
    assert len(found.spans) == 2 * found.is_pun
    assert all(0 <= start < end <= len(text) for start, end in found.spans)


def test_a_pun_is_found_at_the_end_of_the_longest_text(detector):
    text = "雨。" * (MAX_CHARACTERS // 2 - 4) + "素敵なステーキ。"
    assert detector.detect([text])[0].spans[1] == (MAX_CHARACTERS - 5, MAX_CHARACTERS - 1)
    with pytest.raises(DajareError, match="limit"):
        detector.score([text + "雨"])


def test_a_bare_string_is_refused(detector):
    with pytest.raises(DajareError, match="list"):
        detector.detect("猿が去る")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "format 3; upgrade"),
        ({"architecture": "svm"}, "unknown"),
        ({"slope": None}, "damaged"),
        ({"architecture": "cpdn"}, "not those of"),
    ],
)
def test_wrong_settings_are_named(tmp_path, change, message):
    shutil.copy(BUNDLED / WEIGHTS, tmp_path)
    (tmp_path / SETTINGS).write_text(json.dumps(json.loads((BUNDLED / SETTINGS).read_text()) | change))
    with pytest.raises(DajareError, match=message):
        Detector.load(tmp_path)


def test_missing_and_cut_files_are_named(tmp_path):
    with pytest.raises(DajareError, match="not a detector"):
        Detector.load(tmp_path)
    Checkpoint.load(BUNDLED).save(tmp_path)
    (tmp_path / WEIGHTS).write_bytes((tmp_path / WEIGHTS).read_bytes()[:100])
    with pytest.raises(DajareError, match="damaged"):
        Detector.load(tmp_path)
