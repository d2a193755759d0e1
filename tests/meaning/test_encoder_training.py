import json
import math
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoTokenizer, BertConfig, BertModel

from dajare_rl.cli import main
from dajare_rl.errors import DajareError
from dajare_rl.meaning.encoder.config import EncoderConfig
from dajare_rl.meaning.encoder.entailment import Entailment, load_split, read_entailments
from dajare_rl.meaning.encoder.networks import build_encoder, pair_features
from dajare_rl.meaning.encoder.trainer import find_substitutes, fit, ranking_loss, train_encoder
from dajare_rl.reward.similarity import similarity_reward

CPU = torch.device("cpu")
HEADER = "premise\thypothesis\tlabel\n"
TEXTS = ["猫", "雨が降りそうなので傘を持って出かけた。", "犬が[SEP]走る"]
ROWS = [
    (f"{who}が{where}で寝ている", hypothesis, label)
    for who in ("猫", "犬", "父", "母", "先生")
    for where in ("庭", "学校", "公園", "駅")
    for hypothesis, label in [
        (f"{who}が寝ている", "entailment"),
        (f"{who}は魚が好きだ", "neutral"),
        (f"{who}は寝ていない", "contradiction"),
    ]
]


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory, tiny_folder):
    folder = tmp_path_factory.mktemp("bert")
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=16000, **shape)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(tiny_folder).save_pretrained(folder)
    return folder


@pytest.fixture
def pairs(tmp_path):
    return write(tmp_path / "pairs.tsv", HEADER + "".join("\t".join(row) + "\n" for row in ROWS))


@pytest.fixture
def config(pairs, tmp_path, tiny_bert, tiny_folder):
    return EncoderConfig(
        pairs=pairs, output=tmp_path / "encoder", model=str(tiny_bert), language_model=str(tiny_folder),
        hidden_size=8, epochs=6, batch_size=16, learning_rate=0.02, basis="standard", epsilon=1.0, substitutes=3,
    )  # fmt: skip


def pooled(encoder, texts):
    inputs = encoder.tokenize(texts, padding=True, return_tensors="pt")
    return encoder.pool(encoder.words(inputs["input_ids"]), inputs)


def trained(config):
    encoder, (train, _) = build_encoder(config, CPU), load_split(config)
    fit(config, encoder, train, find_substitutes(config, encoder, train))
    return encoder


def test_pair_features_of_known_vectors():
    assert pair_features(torch.tensor([1.0, -2]), torch.tensor([3.0, 4])).tolist() == [1, -2, 3, 4, 2, 6, 3, -8]


@pytest.mark.parametrize(
    ("labels", "expected"), [([0, 2], math.log1p(math.exp(-2))), ([1, 0], math.log1p(math.exp(2))), ([1, 2], 0)]
)
def test_the_ranking_loss_wants_entailed_pairs_on_top(labels, expected):
    assert ranking_loss(torch.tensor([0.6, 0.5]), torch.tensor(labels)).item() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("architecture", ["bilstm", "transformer"])
def test_stock_modules_load_what_was_trained(config, architecture):
    config = replace(config, architecture=architecture)
    report = train_encoder(config, *load_split(config))
    assert report["accuracy"] == 1 > report["commonest_label"]
    modules = json.loads((config.output / "modules.json").read_bytes())
    assert all(module["type"].startswith("sentence_transformers.") for module in modules)
    saved = SentenceTransformer(str(config.output), device="cpu").encode(TEXTS, convert_to_tensor=True)
    again, untrained = trained(config), build_encoder(config, CPU)
    torch.testing.assert_close(saved, pooled(again, TEXTS), atol=1e-4, rtol=0)
    assert not torch.allclose(saved, pooled(untrained, TEXTS), atol=0.1)
    assert torch.equal(again.words.weight, untrained.words.weight)


@pytest.mark.parametrize("architecture", ["bilstm", "transformer"])
def test_each_basis_and_the_cosine_loss_train_another_encoder(config, architecture):
    plain = replace(config, architecture=architecture, epochs=1, basis="none")
    configs = [replace(plain, basis=basis) for basis in ("neighbours", "language-model", "standard")]
    vectors = [pooled(trained(each), TEXTS).flatten() for each in (plain, *configs, replace(plain, cosine_weight=1))]
    assert torch.pdist(torch.stack(vectors)).min() > 1e-3


def test_the_command_makes_a_similarity_reward(pairs, tmp_path, capsys):
    output = tmp_path / "encoder"
    assert main(["train-encoder", f"--pairs={pairs}", f"--output={output}", "--hidden_size=8", "--epochs=1"]) == 0
    assert json.loads(capsys.readouterr().out)["validation_pairs"] == 6
    rewrites = ["猫が寝ている", "寝転ぶ猫が寝ている", "", "猫が寝ている" * 200]
    same, longer, empty, endless = similarity_reward(str(output), CPU)(["猫が寝ている"] * 4, rewrites)
    assert same == pytest.approx(1) and 0 < longer < same and empty == 0 and 0 < endless <= 1

    before = {path: path.stat().st_mtime_ns for path in output.rglob("*")}
    assert main(["train-encoder", f"--pairs={pairs}", f"--output={output}"]) == 2
    assert "already exists" in capsys.readouterr().err
    assert {path: path.stat().st_mtime_ns for path in output.rglob("*")} == before


def test_divergence_is_reported_and_nothing_is_saved(config):
    with pytest.raises(DajareError, match="not finite"):
        train_encoder(replace(config, architecture="transformer", learning_rate=1e30), *load_split(config))
    assert list(config.output.iterdir()) == []


def test_a_bad_file_is_refused_before_torch_is_imported(tmp_path):
    code = "import sys; from dajare_rl.cli import main; print(main(sys.argv[1:]), 'torch' in sys.modules)"
    arguments = ["train-encoder", f"--pairs={write(tmp_path / 'bad.tsv', HEADER)}", f"--output={tmp_path / 'out'}"]
    assert subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True).stdout.split() == [
        b"2",
        b"False",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "メモ\nLabel,Premise,Hypothesis\nContradiction,猫がいる,猫はいない\n"),
        ("a.tsv", HEADER + "猫がいる\t猫はいない\t矛盾\n"),
        ("a.jsonl", '{"sentence1": "猫がいる", "sentence2": "猫はいない", "label": "contradiction"}'),
        (
            "a.tsv",
            "entailment_label_En\tsentence_A_Ja\tsentence_B_Ja\tentailment_label_Ja\n"
            "neutral\t猫がいる\t猫はいない\tcontradiction\n",
        ),
    ],
)
def test_the_usual_layouts_are_read(tmp_path, name, text):
    assert read_entailments(write(tmp_path / name, text)) == [Entailment("猫がいる", "猫はいない", 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("文\tラベル\n猫\t含意\n", "needs a header row with the columns premise, hypothesis, label"),
        (HEADER + "猫\t犬\t1\n", "line 2: the label must be entailment, neutral or contradiction, not '1'"),
        (HEADER + "猫\t犬\n", "line 2: the label must be"),
        (HEADER + "猫\t犬\t中立\n猫\t\t中立\n", "line 3: the hypothesis is empty"),
        (HEADER + "猫" * 1001 + "\t犬\t中立\n", "line 2: the premise is longer than 1000"),
        (HEADER + "猫\t犬\t中立\n" * 9, "at least 10 pairs"),
        (HEADER + "猫\t犬\t中立\n" * 10, "is labelled neutral"),
    ],
    ids=range(7),
)
def test_a_malformed_file_names_its_fault(tmp_path, text, message):
    with pytest.raises(DajareError, match=message):
        load_split(EncoderConfig(pairs=write(tmp_path / "bad.tsv", text), output=tmp_path))


def test_validation_pairs_are_held_out_unless_they_are_given(config):
    train, validation = load_split(config)
    assert (len(train), len(validation)) == (54, 6) and len({*train, *validation}) == len(set(ROWS))
    assert [len(part) for part in load_split(replace(config, validation=config.pairs))] == [60, 60]


@pytest.mark.parametrize("change", [{"basis": "random"}, {"epsilon": math.nan}, {"epochs": 0}, {"substitutes": 51}])
def test_a_wrong_encoder_setting_is_named(change):
    with pytest.raises(DajareError, match=next(iter(change))):
        EncoderConfig(pairs=Path(), output=Path(), **change)
