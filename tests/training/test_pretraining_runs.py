import copy
import json
import math
import signal
from collections import Counter
from itertools import islice
from random import Random

import pytest
import torch

from dajare_rl.assets import PROMPTS
from dajare_rl.cli import main
from dajare_rl.io.records import read_sentences
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.training.pretraining import optimizer, trainer
from dajare_rl.training.pretraining.batches import IGNORED, Batches, Example, Examples, pack
from dajare_rl.training.pretraining.config import PretrainConfig
from dajare_rl.training.pretraining.corpus import Corpus, Source
from dajare_rl.training.pretraining.optimizer import Optimizer, rate_share
from dajare_rl.training.pretraining.rewrites import Slots
from dajare_rl.training.pretraining.tokenizer import train_tokenizer

# Statements of one kind, which are alike enough for a tiny model to learn from in a few steps.
SENTENCES = [text for text in read_sentences(PROMPTS) if text.endswith("た。") and len(text) <= 30][:300]
SMALL = "--layers 1 --width 32 --heads 2 --positions 128 --batch_size 2"


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "text.txt"
    path.write_text("\n".join(SENTENCES), encoding="utf-8")
    return path


def pretrain(text, output, flags):
    return main(["pretrain", "--input", str(text), "--output", str(output), *f"{SMALL} {flags}".split()])


@pytest.fixture(scope="module")
def trained(text, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    assert pretrain(text, folder, "--steps 60 --save_every 30 --learning_rate 0.02") == 0
    return folder


def test_the_tokenizer_has_the_control_ids_and_loses_nothing():
    parts = Counter({"布団": 50, "が": 50, "吹っ飛ん": 50, "だ。": 50, "猫": 1})
    tokenizer = train_tokenizer(parts, 16_000, 64)
    assert len(tokenizer) < 300
    assert tokenizer.convert_ids_to_tokens(range(7)) == ["<unk>", "<s>", "</s>", "[PAD]", "[CLS]", "[SEP]", "[MASK]"]
    assert tokenizer.tokenize("布団が吹っ飛んだ。") == ["布団", "が", "吹っ飛ん", "だ", "。"]
    assert tokenizer.decode(tokenizer.encode("鰤と AI😊")) == "鰤と AI😊"


def test_packing_by_hand():
    examples = [Example((1,), (7, 2)), Example((1, 8, 5), (2,)), Example((1,), (9, 2)), Example((1,) * 9, (2,))]
    first, second = pack(examples, rows=2, length=8)
    x = IGNORED
    assert first.tolist() == [
        [[1, 7, 2, 1, 8, 5, 2, 0], [1, 9, 2, 0, 0, 0, 0, 0]],
        [[0, 1, 2, 0, 1, 2, 3, 0], [0, 1, 2, 0, 0, 0, 0, 0]],
        [[7, 2, x, x, x, 2, x, x], [9, 2, x, x, x, x, x, x]],
    ]
    assert second.tolist() == [[[1] * 8], [list(range(8))], [[x] * 8]]


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
def test_packed_perplexity_is_that_of_each_sentence_alone(tiny, monkeypatch, attention):
    monkeypatch.setattr(trainer, "autocast", lambda device: torch.no_grad())  # float32, for a tight bound
    tiny.network.set_attn_implementation(attention)
    rows = [torch.tensor([tiny.format.start + tiny.format.answer(text)]) for text in SENTENCES[:6]]
    nats = sum(tiny.network(row, labels=row).loss.item() * (row.numel() - 1) for row in rows)
    expected = math.exp(nats / sum(row.numel() - 1 for row in rows))
    assert trainer.perplexity(tiny.network, tiny.format, SENTENCES[:6], 1) == pytest.approx(expected, rel=1e-4)


def test_the_mix_of_formats(tiny):
    corpus = Corpus([Source("a", (1, 1), SENTENCES, [])], [("夕飯は何にしようか。", "晩ご飯は何にしようか。")])
    sample = list(islice(Examples(corpus, Slots(), tiny.format).stream(Random(0), 0), 5000))
    marks = Counter(prompt[-1] for prompt, _ in sample)
    assert 2300 < marks[1] < 3100 and 1700 < marks[4] < 2400 and 150 < marks[5] < 450
    plans = [(prompt, rest[: rest.index(5)], rest[rest.index(5) :]) for prompt, rest in sample if prompt[-1] == 4]
    texts = [tuple(map(tiny.format.decode, plan)) for plan in plans]
    assert all(keyword in target and keyword not in source for source, keyword, target in texts)
    assert any(target.startswith("晩ご飯は何にしようか") for _, _, target in texts)


def test_the_last_quarter_has_its_own_weights_and_a_text_with_no_rewrites_still_trains(tiny):
    corpus = Corpus([Source("a", (1, 0), ["猫"], []), Source("b", (0, 1), ["犬"], [])], [])
    batches = Batches(Examples(corpus, Slots(), tiny.format), steps=8, rows=1, length=12, seed=0)
    assert [tiny.format.decode(batches[step][0, 0].tolist()) for step in range(8)] == ["猫" * 4] * 6 + ["犬" * 4] * 2


@pytest.mark.parametrize(
    ("step", "steps", "share"), [(0, 2000, 0.01), (99, 2000, 1), (600, 2000, 1), (1300, 2000, 0.51), (0, 20, 0.5)]
)
def test_the_schedule(step, steps, share):
    assert rate_share(step, steps) == pytest.approx(share)


def test_muon_in_float32_takes_nearly_the_same_step(tiny, monkeypatch):
    steps = []
    for dtype in (torch.bfloat16, torch.float32):
        monkeypatch.setattr(optimizer, "fast_dtype", lambda device, dtype=dtype: dtype)
        model = copy.deepcopy(tiny.network)
        torch.manual_seed(0)
        for weights in model.parameters():
            weights.grad = torch.randn_like(weights)
        Optimizer(model).step(0.01)
        pairs = list(zip(model.parameters(), tiny.network.parameters(), strict=True))
        assert not any(torch.equal(*pair) for pair in pairs)
        steps.append(torch.cat([(new - old).flatten() for new, old in pairs if 1000 < new.numel() < 5000]))
    assert 0 < (steps[0] - steps[1]).norm() < 0.05 * steps[0].norm()


def test_a_run_learns_and_saves_what_it_measured(trained, text):
    half, end = map(json.loads, (trained / "metrics.jsonl").read_bytes().splitlines())
    model = LanguageModel.load(trained)
    assert (half["step"], end["step"]) == (30, 60) and end["loss"] < half["loss"]
    reported = end["held_out_perplexity"][str(text)]
    assert reported < len(model.format.tokenizer) / 3
    [source] = Corpus.read(PretrainConfig(input=text, output=trained)).sources
    assert trainer.perplexity(model.network, model.format, source.held_out, 2) == pytest.approx(reported, rel=0.02)


def test_the_model_goes_on_through_finetune_train_and_generate(trained, tmp_path, capsys):
    sft, ppo = tmp_path / "sft", tmp_path / "ppo"
    short = "--ppo.episodes 8 --ppo.batch_size 8 --validation.sentences 2 --reward.similarity 0 --threads 1"
    finetune = f"finetune --model {trained} --output {sft} --limit 16 --epochs 1 --labels []"
    for command in (finetune, f"train --model {sft} --output {ppo} {short}"):
        assert main(command.split()) == 0
    capsys.readouterr()
    assert main(f"generate 雨なので傘を持って出た。 --model {ppo} --json".split()) == 0
    assert json.loads(capsys.readouterr().out).keys() == {"source", "candidates"}
    assert LanguageModel.load(ppo).causal_lm.config.n_embd == 32


def test_one_seed_gives_one_model_from_the_saved_settings_with_any_workers(text, tmp_path):
    assert pretrain(text, tmp_path / "a", "--epochs 0.1") == 0
    for name, flags in {"b": "--workers 1", "c": "--seed 1"}.items():
        assert main(f"pretrain --config {tmp_path}/a/pretrain.yaml --output {tmp_path / name} {flags}".split()) == 0
    a, b, c = ((tmp_path / name / "model.safetensors").read_bytes() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_its_model(text, tmp_path, monkeypatch, capsys, stop):
    monkeypatch.setattr(trainer, "rate_share", lambda step, _: signal.raise_signal(stop) if step == 3 else 1.0)
    assert pretrain(text, tmp_path, "--steps 100") == 130
    assert "holds the model of step 3 of 100" in capsys.readouterr().err
    assert LanguageModel.load(tmp_path).settings["pretraining"] == {"step": 3, "steps": 100}


@pytest.mark.parametrize("rate", [1e9, math.nan])
def test_a_run_that_diverges_keeps_its_last_good_model(text, tmp_path, monkeypatch, capsys, rate):
    monkeypatch.setattr(trainer, "rate_share", lambda step, _: rate if step == 4 else 1.0)
    assert pretrain(text, tmp_path, "--steps 100 --save_every 3") == 2
    assert "lower the learning rate" in capsys.readouterr().err
    assert LanguageModel.load(tmp_path).settings["pretraining"]["step"] == 3


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("猫だ。犬だ。", "", "at least 100 sentences, and the input has 2"),
        ("No Japanese.", "", "no Japanese sentences"),
        ("\n".join(SENTENCES), "--vocabulary 300", "cannot hold the text's characters"),
    ],
    ids=["short", "English", "vocabulary"],
)
def test_bad_input_is_named(tmp_path, capsys, content, flags, cause):
    (tmp_path / "a.txt").write_text(content, encoding="utf-8")
    assert pretrain(tmp_path / "a.txt", tmp_path / "out", flags) == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]


def test_no_model_is_overwritten(text, trained, capsys):
    assert pretrain(text, trained, "--steps 1") == 2
    assert "already exists" in capsys.readouterr().err
