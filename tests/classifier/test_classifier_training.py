import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from dajare_rl.adversarial.vat import VATConfig
from dajare_rl.classifier import Detector
from dajare_rl.classifier.checkpoint import BUNDLED, WEIGHTS, Checkpoint
from dajare_rl.classifier.cpdn import LENGTH, encode_readings
from dajare_rl.classifier.training import ClassifierConfig, train_classifier
from dajare_rl.classifier.training.calibration import classification_metrics
from dajare_rl.classifier.training.examples import ORDINARY, WRITTEN, load_dataset
from dajare_rl.classifier.training.networks import Rows, best_logits, build_network, export
from dajare_rl.classifier.training.recipe import graded_puns, is_audible
from dajare_rl.classifier.training.synthesis import Synthesizer
from dajare_rl.data.labels import Grade, Label
from dajare_rl.data.pairs import parse_pair
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_sentences, read_table
from dajare_rl.japanese import to_hiragana
from dajare_rl.phonetics import find_echoes

ROWS = read_table(WRITTEN, ["text", "label"])
PUNS = [row["text"] for row in ROWS if row["kind"] == "short"][:200]
OTHERS = read_sentences(ORDINARY)[:1500]


def write(path, puns, others):
    lines = [f"{text}\t1" for text in puns] + [f"{text}\t0" for text in others]
    path.write_text("\n".join(["text\tlabel", *lines]), encoding="utf-8")
    return path


def pair(anchor, echo, sentence):
    return parse_pair({"anchor": anchor, "echo": echo, "sentence": sentence})


@pytest.fixture
def config(tmp_path):
    data = write(tmp_path / "data.tsv", PUNS, OTHERS)
    return ClassifierConfig(output=tmp_path / "out", data=data, batch_size=32)


def test_a_detector_learns_the_users_own_labels(config, tmp_path):
    """With the labels swapped, only a network that learns from the file can agree with them."""
    echoing = [text for text in OTHERS if find_echoes(text)]
    write(config.data, puns=echoing, others=PUNS)
    detector = Detector.load(train_classifier(config))
    assert np.mean(detector.score(PUNS)) < 0.25 and np.mean(detector.score(echoing)) > 0.6
    assert json.loads((config.output / "training.json").read_text())["config"]["batch_size"] == 32


def test_simple_cpdn_learns_and_loads_through_the_same_call(config):
    config = replace(config, architecture="simple-cpdn", ratio="balanced", learning_rate=1e-3)
    detector = Detector.load(train_classifier(config))
    assert np.mean(detector.score(PUNS)) > np.mean(detector.score(OTHERS[:200])) + 0.3


def test_a_seed_gives_the_same_weights_and_vat_and_unlabelled_text_change_them(config, tmp_path):
    unlabelled = tmp_path / "more.txt"
    unlabelled.write_text("猿が去る\n素敵なステーキ\n", encoding="utf-8")
    changes = [{}, {}, {"vat": VATConfig(form="none")}, {"unlabelled": unlabelled}]
    config = replace(config, epochs=1, vat=VATConfig(form="weighted"))
    folders = [train_classifier(replace(config, output=tmp_path / str(n), **own)) for n, own in enumerate(changes)]
    first, again, *changed = ((folder / WEIGHTS).read_bytes() for folder in folders)
    assert first == again and first not in changed


@pytest.mark.parametrize("architecture", ["window-cpdn", "cpdn", "simple-cpdn"])
def test_detection_computes_what_training_does(architecture):
    torch.manual_seed(0)
    texts = ["猿が去る", "素敵なステーキと、かさばる傘" * 4, "少し待ってくだサイ"]
    counts = Checkpoint.load(BUNDLED).counts if architecture == "window-cpdn" else None
    network, rows = build_network(architecture), Rows.of(texts, counts)
    batch, owners = rows.batch(torch.tensor([2, 0, 1]))
    expected = best_logits(network(network.embed(batch)[0], batch), owners).sigmoid()[[1, 2, 0]]
    assert Detector(Checkpoint(architecture, export(network), counts=counts)).score(texts) == pytest.approx(
        expected.tolist(), abs=1e-5
    )


def test_a_long_reading_is_seen_in_overlapping_views():
    arrays, owners = encode_readings(["", "カ", "カ" * LENGTH, "カ" * LENGTH + "サ"])
    assert owners == [1, 2, 3, 3]
    assert (arrays["morae"] > 0).sum(1).tolist() == [1, LENGTH, LENGTH, LENGTH // 2 + 1]


def test_balancing_evens_the_classes_and_validation_stays_apart(config):
    train, validation, *_ = load_dataset(replace(config, ratio="balanced"))
    assert 2 * sum(example.is_pun for example in train) == len(train)
    assert validation and not set(train) & set(validation)


def test_a_corpus_is_counted_or_mined_and_never_holds_what_is_held_out(config, tmp_path):
    corpus, held_out = tmp_path / "corpus.txt", tmp_path / "held.txt"
    lines = read_sentences(ORDINARY)[1500:2100]
    corpus.write_text("\n".join(lines), encoding="utf-8")
    held_out.write_text(f"{lines[0].rstrip('。')}\n{lines[1].rstrip('。')}。{lines[2]}\n", encoding="utf-8")
    dataset = load_dataset(replace(config, corpus=[corpus], held_out=[held_out]))
    mined = {example.text for example in dataset.train if example.is_mined}
    assert mined.isdisjoint(dataset.counted)
    assert mined.union(dataset.counted) & set(lines) == set(lines[3:])


def test_mining_a_corpus_and_calibrating_give_the_false_alarms_asked_for(config, tmp_path):
    corpus, calibration = tmp_path / "corpus.txt", tmp_path / "calibration.txt"
    lines = read_sentences(ORDINARY)
    corpus.write_text("\n".join(lines[1500:4000]), encoding="utf-8")
    calibration.write_text("\n".join(lines[4000:5000]), encoding="utf-8")
    config = replace(config, corpus=[corpus], calibration=calibration, false_alarms=0.05, mined=20, epochs=2)
    detector = Detector.load(train_classifier(config))
    assert np.mean([found.is_pun for found in detector.detect(lines[4000:5000])]) == pytest.approx(0.05, abs=0.005)
    assert np.mean([found.is_pun for found in detector.detect(PUNS)]) > 0.7


def test_only_a_plain_echo_makes_a_pair_a_training_pun():
    cases = [("傘", "かさ", "［かさばる］傘"), ("塩", "少々", "塩を［少々］"), ("無料", "無論", "［無論］無料")]
    assert [is_audible(pair(*case)) for case in cases] == [True, False, False]


def test_a_faint_echo_is_a_training_pun_only_where_a_grader_found_it_usable():
    faint = parse_pair({"anchor": "ピザ", "echo": "いざ", "sentence": "［いざという時は］ピザを頼む。"})
    usable, filler, failed = (Label(faint, Grade(*bits)) for bits in ((True, True), (True, False), (False, False)))
    assert graded_puns([filler, failed]) == []
    assert graded_puns([usable] * 9) == [faint.pun] * 4


def test_synthetic_puns_echo_and_synthetic_repeats_mostly_do_not():
    synthesizer = Synthesizer(OTHERS, [], random.Random(0))

    def share(make):
        return np.mean([bool(find_echoes(text)) for _ in range(300) if (text := make())])

    assert share(synthesizer.near_echo) > 0.9
    assert share(synthesizer.repeat) < 0.5


def test_a_noun_is_repeated_in_the_places_of_others_and_bent_only_into_other_words():
    synthesizer = Synthesizer(["猫が窓を見る"], [], random.Random(0))
    spellings = (("猫", "ねこ", "ネコ"), ("窓", "まど", "マド"))
    expected = {f"{a}が{b}を見る" for forms in spellings for a in forms for b in forms}
    assert {synthesizer.repeat_in_place() for _ in range(200)} == expected
    verb, noun = (pair("箪笥", echo, f"箪笥。［{echo}よ］") for echo in ("足す", "ダンス"))
    assert "たんすよ" in to_hiragana(synthesizer.bent(verb))
    assert synthesizer.bent(noun) is None


def test_metrics_weigh_the_classes_equally():
    metrics = classification_metrics([True, True] + [False] * 4, [0.9, 0.1, 0.6, 0.0, 0.0, 0.2])
    assert metrics == pytest.approx({"precision": 2 / 3, "recall": 0.5, "specificity": 0.75, "f1": 4 / 7})


def test_an_output_folder_is_never_overwritten(config):
    config.output.mkdir()
    (config.output / WEIGHTS).write_text("mine")
    with pytest.raises(DajareError, match="not an empty folder"):
        train_classifier(config)
    assert (config.output / WEIGHTS).read_text() == "mine"


def test_a_save_that_fails_leaves_no_half_detector(config, monkeypatch):
    def fill_the_disk(checkpoint, folder):
        (folder / WEIGHTS).write_bytes(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(Checkpoint, "save", fill_the_disk)
    with pytest.raises(DajareError, match="No space"):
        train_classifier(replace(config, epochs=1))
    assert list(config.output.iterdir()) == []


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("猿が去る\tyes", "line 2: label"),
        ("\t1", "line 2: text"),
        ("猿が去る\t1\n猫だ\t1", "labelled 0"),
        ("猿が去る\t1\n猫だ\t0", "add_bundled"),
    ],
)
def test_faults_in_a_users_file_are_named(config, table, message):
    config.data.write_text("text\tlabel\n" + table, encoding="utf-8")
    with pytest.raises(DajareError, match=message):
        train_classifier(config)


@pytest.mark.parametrize(
    "change", [{"epochs": 0}, {"architecture": "svm"}, {"learning_rate": float("nan")}, {"max_examples": 1}]
)
def test_a_wrong_setting_is_named(change):
    with pytest.raises(DajareError, match=next(iter(change))):
        ClassifierConfig(**change)
