import json
import shutil
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.classifier import MAX_CHARACTERS, Detection, Detector
from dajare_rl.classifier.checkpoint import BUNDLED, COUNTS, SETTINGS, WEIGHTS, Checkpoint
from dajare_rl.classifier.training.networks import build_network, export
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table
from dajare_rl.japanese import to_katakana

HERE = Path(__file__).parent
HARD = read_table(HERE / "hard_cases.tsv", ["text", "label"])
FRESH = read_table(HERE / "fresh_cases.tsv", ["text", "label"])
CHAT = read_table(HERE / "chat_cases.tsv", ["text", "label"])
JAPANESE = st.text(st.sampled_from("猫寝転傘象市場がをはねこかさばるサイーっゃｶﾞ゛1 w(）😀。"), max_size=30)


@pytest.fixture(scope="module")
def detector():
    return Detector.load()


@pytest.mark.parametrize("label", ["1", "0"])
@pytest.mark.parametrize("rows", [HARD, FRESH], ids=["hard", "fresh"])
def test_cases_by_kind_of_fault(detector, rows, label):
    found = detector.detect([row["text"] for row in rows if row["label"] == label])
    wrong = [detection.text for detection in found if detection.is_pun != (label == "1")]
    assert len(wrong) <= 0.1 * len(found), wrong


def test_lines_that_a_chat_bot_meets(detector):
    found = detector.detect([row["text"] for row in CHAT])
    wrong = [own.text for own, row in zip(found, CHAT, strict=True) if own.is_pun != (row["label"] == "1")]
    assert len(wrong) <= 0.1 * len(found), wrong


@pytest.mark.parametrize(
    ("text", "is_pun"),
    [
        ("そんなバナナ", True),
        ("おつカレーさま", True),
        ("ありがとうさぎ", True),
        ("らくだにのるとらくだ", True),
        ("iceを愛す", True),
        ("華族ではないが、週末に家族でステーキを食べた。", True),
        ("電話だ。でも誰も出んわ。", True),
        ("会社でカレーを食べた。", False),
        ("ありがとう、田中さん", False),
        ("パンはパン屋で買う", False),
        ("大阪でOsaka Metroに乗った", False),
        ("資料を添付します。明日は休みです。不明な点はご連絡ください。", False),
    ],
)
def test_verdicts(detector, text, is_pun):
    assert detector.detect([text])[0].is_pun == is_pun


def test_more_sentences_ask_more_of_an_echo_and_most_of_one_that_joins_two(detector):
    filler = "雨だ。風も強い。外は暗い。窓を閉めた。"
    within, across = (
        np.diff(detector.judge([text, filler + text])[1])[0] for text in ("猿が去る。", "猿だ。もう去る。")
    )
    assert across < within < 0


def test_a_grave_text_is_flagged_whether_or_not_it_is_a_pun(detector):
    found = detector.detect(["父さんが亡くなり、会社も倒産した", "祖母が亡くなりました", "布団が吹っ飛んだ"])
    assert [(one.is_pun, one.sensitive) for one in found] == [(True, True), (False, True), (True, False)]


def test_the_tact_check_waits_until_it_is_read(detector, monkeypatch):
    asked = []
    monkeypatch.setattr("dajare_rl.classifier.detector.sensitive_topic", asked.append)
    first, _ = detector.detect(["猿が去る", "布団が吹っ飛んだ"])
    assert asked == []
    assert (first.sensitive, first.sensitive, asked) == (False, False, ["猿が去る"])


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
    assert np.mean([detection.is_pun for detection in detector.detect(texts)]) <= 0.08


def test_spans_and_reading_are_those_of_the_pun(detector):
    (found,) = detector.detect(["😋この ｶﾚｰは辛え！"])
    assert [found.text[start:end] for start, end in found.spans] == ["ｶﾚｰ", "辛え"]
    assert found.reading == "コノカレーワカレー"


def test_a_superposed_pun_has_one_span_twice(detector):
    assert detector.detect(["少し待ってくだサイ"])[0].spans == ((7, 9), (7, 9))


@pytest.mark.parametrize("text", ["", " ", "tomato tomato", "12341234", "😂😂"])
def test_text_that_is_not_japanese_is_no_pun(detector, text):
    assert detector.detect([text]) == [Detection(text, False, 0.0, "", ())]


@pytest.mark.parametrize(
    ("stem", "is_pun"), [("素敵なステーキを焼き", True), ("猫が寝込み", True), ("夕飯にステーキを焼き", False)]
)
def test_the_ending_does_not_sway_the_verdict(detector, stem, is_pun):
    found = detector.detect([stem + ending for ending in ("ます", "ます。", "ました！", "たいです", "たい", "")])
    assert {one.is_pun for one in found} == {is_pun}


def test_a_prefix_scores_once_its_echo_is_there(detector):
    before, after = detector.score(["素敵な夜に食べる", "素敵な夜に食べるステーキ"])
    assert before < 0.5 < after


def test_a_score_does_not_depend_on_the_batch(detector):
    alone = [detector.detect([row["text"]])[0] for row in HARD] * 40  # more than one batch
    together = detector.detect([found.text for found in alone])
    assert [found.score for found in together] == pytest.approx([found.score for found in alone], abs=1e-5)
    assert [(found.reading, found.spans) for found in together] == [(found.reading, found.spans) for found in alone]


def test_kana_that_the_tagger_takes_for_the_same_noun_are_a_pun_only_out_of_place(detector):
    pun, repeat = detector.score(["タオルが風でばっタオルれた", "タオルが風でタオルに絡んだ"])
    assert repeat < 0.5 < pun


@pytest.mark.parametrize("folder", ["format1", "format2"])
def test_a_stored_detector_gives_the_verdicts_that_it_gave(folder):
    """The expected scores were computed by the release that wrote these weights. Candidates have changed since."""
    rows = read_table(HERE / folder / "scores.tsv", ["text", "score"])
    scores = np.array(Detector.load(HERE / folder).score([row["text"] for row in rows]))
    expected = np.array([float(row["score"]) for row in rows])
    assert np.mean((scores >= 0.5) == (expected >= 0.5)) >= 0.9
    assert np.mean(abs(scores - expected) < 0.01) >= 0.85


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
        ({"format_version": 4}, "format 4; upgrade"),
        ({"architecture": "svm"}, "unknown"),
        ({"slope": None}, "damaged"),
        ({"architecture": "cpdn"}, "not those of"),
    ],
)
def test_wrong_settings_are_named(tmp_path, change, message):
    shutil.copytree(BUNDLED, tmp_path, dirs_exist_ok=True)
    (tmp_path / SETTINGS).write_text(json.dumps(json.loads((BUNDLED / SETTINGS).read_text()) | change))
    with pytest.raises(DajareError, match=message):
        Detector.load(tmp_path)


@pytest.mark.parametrize("name", [WEIGHTS, COUNTS])
def test_missing_and_cut_files_are_named(tmp_path, name):
    with pytest.raises(DajareError, match="not a detector"):
        Detector.load(tmp_path)
    Checkpoint.load(BUNDLED).save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:100])
    with pytest.raises(DajareError, match="damaged"):
        Detector.load(tmp_path)
