import json
import random
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from dajare_rl.adversarial.vat import VATConfig
from dajare_rl.classifier import Detector
from dajare_rl.classifier.checkpoint import WEIGHTS, Checkpoint
from dajare_rl.classifier.cpdn import LENGTH, encode_readings
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table
from dajare_rl.japanese import to_hiragana
from dajare_rl.phonetics import find_echoes
from dajare_rl.training.classifier import ClassifierConfig, train_classifier
from dajare_rl.training.classifier.examples import WRITTEN, load_examples
from dajare_rl.training.classifier.metrics import classification_metrics
from dajare_rl.training.classifier.networks import Rows, best_logits, build_network, export
from dajare_rl.training.classifier.synthesis import Synthesizer

ROWS = read_table(WRITTEN, ["text", "label"])
PUNS = [row["text"] for row in ROWS if row["kind"] == "short"][:200]
OTHERS = [row["text"] for row in ROWS if row["kind"] == "everyday"][:1500]


def write(path, puns, others):
    lines = [f"{text}\t1" for text in puns] + [f"{text}\t0" for text in others]
    path.write_text("\n".join(["text\tlabel", *lines]), encoding="utf-8")
    return path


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
    network, rows = build_network(architecture), Rows(texts, architecture)
    batch, owners = rows.batch(torch.tensor([2, 0, 1]))
    expected = best_logits(network(network.embed(batch)[0], batch), owners).sigmoid()[[1, 2, 0]]
    assert Detector(Checkpoint(architecture, export(network))).score(texts) == pytest.approx(
        expected.tolist(), abs=1e-5
    )


def test_a_long_reading_is_seen_in_overlapping_views():
    arrays, owners = encode_readings(["", "カ", "カ" * LENGTH, "カ" * LENGTH + "サ"])
    assert owners == [1, 2, 3, 3]
    assert (arrays["morae"] > 0).sum(1).tolist() == [1, LENGTH, LENGTH, LENGTH // 2 + 1]


def test_balancing_evens_the_classes_and_validation_stays_apart(config):
    train, validation = load_examples(replace(config, ratio="balanced"))
    assert 2 * sum(example.is_pun for example in train) == len(train)
    assert validation and not set(train) & set(validation)


def test_synthetic_puns_echo_and_synthetic_repeats_seldom_do():
    synthesizer = Synthesizer(OTHERS, random.Random(0))

    def share(make):
        return np.mean([bool(find_echoes(text)) for _ in range(300) if (text := make())])

    assert share(synthesizer.near_echo) > 0.9
    assert share(synthesizer.repeat) < 0.3


def test_a_noun_is_repeated_in_the_places_of_others_and_bent_only_into_other_words():
    synthesizer = Synthesizer(["猫が窓を見る"], random.Random(0))
    spellings = (("猫", "ねこ", "ネコ"), ("窓", "まど", "マド"))
    expected = {f"{a}が{b}を見る" for forms in spellings for a in forms for b in forms}
    assert {synthesizer.repeat_in_place() for _ in range(200)} == expected
    verb, noun = (SimpleNamespace(anchor="箪笥", echo=echo, phrase=f"{echo}よ") for echo in ("足す", "ダンス"))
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
