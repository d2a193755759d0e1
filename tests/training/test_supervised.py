"""Fine-tuning, the labelling sheet and the judge."""

import csv
import json

import pytest
import torch
from trl.trainer.sft_config import SFTConfig

from dajare_rl.assets import LABELS
from dajare_rl.cli import main
from dajare_rl.data.edits import Edit
from dajare_rl.data.labels import load_labels
from dajare_rl.data.pairs import load_pairs, split_pairs
from dajare_rl.generation.verify import verify
from dajare_rl.io.text import read_text
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.reward.judge import Judge
from dajare_rl.training import trl_run
from dajare_rl.training.config import FinetuneConfig
from dajare_rl.training.finetune import example
from dajare_rl.training.judge import verified


@pytest.mark.parametrize(
    ("cue", "learned"), [("かさばる傘", "かさばる傘[SEP]かさばる傘だ</s>"), (None, "かさばる傘だ</s>")]
)
def test_the_prompt_carries_no_loss(tiny, cue, learned):
    row = example(tiny.format, Edit.parse("［かさばる］傘だ"), cue)
    assert tiny.format.tokenizer.decode([label for label in row["labels"] if label >= 0]) == learned


def test_finetuning_lowers_the_loss_on_held_out_pairs(tmp_path, capsys):
    assert main(["finetune", "--output", str(tmp_path), "--limit", "96", "--epochs", "1", "--batch_size", "8"]) == 0
    assert capsys.readouterr().out == f"{tmp_path}\n"

    def loss(name):
        model = LanguageModel.load(name)
        rows = [example(model.format, pair.edit, pair.cue) for pair in split_pairs(load_pairs())[1][::20]]
        return sum(model.network(**{key: torch.tensor([ids]) for key, ids in row.items()}).loss.item() for row in rows)

    assert loss(tmp_path) < 0.95 * loss("base")


def test_a_sheet_is_proposed_labelled_and_read_back(tmp_path, rewriter):
    sheet = tmp_path / "sheet.csv"
    assert main(["propose", "--output", str(sheet), "--sentences", "3"]) == 0
    header, *rows = csv.reader(sheet.read_text(encoding="utf-8-sig").splitlines())
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([*row[:3], 1, 0, 1] for row in rows)])
    assert 3 <= len(rows) == len(verified(load_labels([sheet]), rewriter.policy.lexicon)) <= 12
    assert main(["propose", "--output", str(sheet)]) == 2


def test_a_judge_learns_a_planted_rule(tmp_path, tiny_folder, rewriter, capsys):
    rows = [line.split("\t") for line in read_text(LABELS / "round1.tsv.xz").splitlines()]
    planted = [[*row[:3], "1", str(int(row[2].rstrip("。").endswith("］"))), "1"] for row in rows[1::6]]
    (tmp_path / "labels.tsv").write_text("\n".join(map("\t".join, [rows[0][:6], *planted])), encoding="utf-8")
    flags = ["--labels", f"[{tmp_path}/labels.tsv]", "--model", str(tiny_folder), "--output", str(tmp_path / "judge")]
    assert main(["train-judge", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["test_auc"] > 0.9
    source = "駅で傘を買った。"
    puns = verify([(source, "駅でかさばる傘を買った。", rewriter.policy.lexicon.plans(source))])
    assert 0 < Judge.load(tmp_path / "judge", torch.device("cpu")).score(puns)[0] < 1


def test_the_bundled_judge_prefers_a_phrase_in_its_place(rewriter):
    source = "週末に家族でステーキを食べた。"
    texts = ["週末に家族で素敵なステーキを食べた。", "週末に家族でステーキを素敵な食べた。"]
    right, wrong = rewriter.judge.score(verify((source, text, rewriter.policy.lexicon.plans(source)) for text in texts))
    assert right > wrong + 0.1


def log_probability(name, source, cue, rewrite):
    model = LanguageModel.load(name)
    row = example(model.format, Edit.between(source, rewrite), cue)
    loss = model.network(**{key: torch.tensor([ids]) for key, ids in row.items()}).loss.item()
    return -loss * sum(label >= 0 for label in row["labels"])


def test_finetuning_on_a_table_of_rewrites(tmp_path):
    source, pun = "布団が飛んでいった。", "布団が吹っ飛んだ。"
    (tmp_path / "pairs.csv").write_text(f"source,pun\n{source},{pun}\n", encoding="utf-8")
    flags = ["finetune", "--rewrites", f"{tmp_path}/pairs.csv", "--output", f"{tmp_path}/out", "--limit", "1"]
    assert main(flags) == 2
    assert main([*flags, "--plan", "false", "--epochs", "4"]) == 0
    assert log_probability(tmp_path / "out", source, None, pun) > log_probability("base", source, None, pun) + 3


def test_dpo_moves_the_policy_to_the_good_rewrite(tmp_path, capsys):
    source, good, bad = "駅で傘を買った。", "駅で傘を買った。［かさばる］", "駅で［かさばる］傘を買った。"
    header, labels = "anchor,echo,sentence,pun,natural,faithful\n", tmp_path / "labels.csv"
    flags = ["dpo", "--labels", f"[{labels}]", "--output", f"{tmp_path}/out", "--epochs", "4", "--sft_weight", "0"]
    labels.write_text(f"{header}傘,かさば,{good},1,1,1\n", encoding="utf-8")
    assert main(flags) == 2
    assert "both a good and a bad" in capsys.readouterr().err
    labels.write_text(f"{header}傘,かさば,{good},1,1,1\n傘,かさば,{bad},1,0,1\n", encoding="utf-8")
    assert main(flags) == 0

    def margin(name):
        better, worse = (log_probability(name, source, "かさばる傘", Edit.parse(t).rewrite) for t in (good, bad))
        return better - worse

    assert margin(tmp_path / "out") > margin("sft") + 1


@pytest.mark.parametrize("command", ["finetune", "dpo"])
def test_trl_sends_no_telemetry(tmp_path, monkeypatch, command):
    queued = []
    monkeypatch.delenv("CI", raising=False)  # TRL keeps quiet in CI by itself
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.utils._telemetry._start_telemetry_thread", lambda: None)
    monkeypatch.setattr("huggingface_hub.utils._telemetry._TELEMETRY_QUEUE.put", queued.append)
    labels = ["--labels", str(LABELS / "round1.tsv.xz")]
    assert main([command, "--output", str(tmp_path), "--limit", "1", "--epochs", "1", *labels]) == 0
    assert queued == []


def test_trl_takes_one_of_two_gpus_and_refuses_a_launcher(tmp_path, monkeypatch):
    config = FinetuneConfig(output=tmp_path)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", (selected := []).append)
    monkeypatch.setattr(trl_run, "fast_dtype", lambda device: torch.float32)
    with trl_run.trl_arguments(SFTConfig, config, (1e-3, 1e-5), second := torch.device("cuda:1")) as arguments:
        assert (arguments.n_gpu, arguments.device, arguments.train_batch_size) == (1, second, config.batch_size)
        assert selected[-1] == second
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert main(["finetune", "--output", str(tmp_path / "out")]) == 2
    assert not (tmp_path / "out").exists()
