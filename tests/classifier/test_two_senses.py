import pytest
import torch

from dajare_rl.classifier import Detector
from dajare_rl.classifier.two_senses import TwoSenseDetector
from dajare_rl.cli import main
from dajare_rl.senses import meter
from dajare_rl.senses.repeats import find_repeats


@pytest.fixture
def detector(monkeypatch):
    """The real encoder is a download. Its accuracy is measured by benchmarks/senses_puns.py."""
    monkeypatch.setattr(meter, "ENCODER", "base")
    monkeypatch.setattr(meter, "GLOSSES", 20)
    return TwoSenseDetector.load()


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("帽子をかけて電話をかけた", ["帽子をかけて", "電話をかけた"]),
        ("爪を切ってハンドルを切る", ["爪を切って", "ハンドルを切る"]),
        ("手を洗ってから次の手を考える", ["手を洗ってから", "次の手を考える"]),
        ("山も高いが、宿代も高かった", ["山も高いが、", "宿代も高かった"]),
        ("電話をかけて、また電話をかけた", ["電話をかけて、", "また電話をかけた"]),
        ("橋の上で箸を落とした", []),
        ("宿題をして掃除をした", []),
        ("本を読んでみて、歌を聞いてみた", []),
        ("誕生日に誕生パーティーを開く", []),
        ("卵を割って、その卵を混ぜる", []),
        ("手を" + "ゆっくり" * 10 + "洗って手を拭く", []),
    ],
)
def test_repeats_are_cut_into_their_clauses(text, clauses):
    assert [usage.text for repeat in find_repeats(text) for usage in repeat.clauses()] == clauses


def test_like_clauses_are_nearer_than_unlike_ones(detector):
    repeats = [next(find_repeats(text)) for text in ("猫が鳴く。猫が鳴く。", "帽子をかけて電話をかけた")]
    same, different = detector.meter.distances(repeats)
    assert same.tolist() == pytest.approx([0, 0, 0], abs=1e-3)
    assert (different > 0.01).all()


def test_nouns_that_take_the_same_verbs_are_near(detector):
    repeats = [next(find_repeats(text)) for text in ("紅茶を入れてコーヒーを入れた", "紅茶を入れて電源を入れた")]
    drinks, drink_and_switch = detector.meter.distances(repeats)[:, 2]
    assert drinks < drink_and_switch / 2


@pytest.mark.parametrize(("distance", "is_pun", "spans"), [(0.9, True, ((3, 5), (9, 11))), (0.1, False, ())])
def test_the_distance_decides_and_other_answers_stand(detector, monkeypatch, distance, is_pun, spans):
    monkeypatch.setattr(meter.SenseMeter, "distances", lambda _, repeats: torch.full((len(repeats), 3), distance))
    texts = ["布団が吹っ飛んで屋根も吹っ飛んだ", "", "帽子をかけて電話をかけた"]
    found, plain = detector.detect(texts), Detector.load().detect(texts)
    assert found[:2] == plain[:2]
    assert (found[2].is_pun, found[2].score >= 0.5, found[2].spans) == (is_pun, is_pun, spans)
    assert detector.score(texts) == [one.score for one in found]


def test_no_encoder_is_loaded_until_a_word_repeats(detector):
    assert detector.detect(["布団が吹っ飛んだ", "空が青い"])[0].is_pun
    assert "meter" not in vars(detector)


def test_the_command_takes_it_as_an_option(detector, monkeypatch, capsys):
    monkeypatch.setattr(meter, "BIAS", 20)
    for flags in ([], ["--two-senses"]):
        assert main(["detect", "帽子をかけて電話をかけた", *flags]) == 0
    off, on = (line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert (off[0], on[0], on[2]) == ("no pun", "pun", "帽子を【かけ】て電話を【かけ】た")
