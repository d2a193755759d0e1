"""Fine-tuning, DPO, the grading sheet and the judge."""

import csv
import json
import math
import random

import pytest
import torch

from dajare_rl.assets import PROMPTS
from dajare_rl.cli import main
from dajare_rl.data.labels import load_labels
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_sentences
from dajare_rl.io.sheets import write_sheet
from dajare_rl.japanese import normalize
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.models.supervised import minimise, shuffled_batches
from dajare_rl.reward.judge import Judge
from dajare_rl.rewriter import Rewriter
from dajare_rl.training.dpo import dpo_loss

SOURCE = "駅で傘を買った。"
HEADER = ("anchor", "echo", "sentence", "grade")


def row(pun, *grade):
    return (pun.entry.anchor, pun.entry.echo, pun.edit.marked, *grade)


def chances(model):
    rewriter = Rewriter.load(model)
    return dict(rewriter.policy.ranked(rewriter.lexicon.puns(SOURCE)))


def test_the_loop_finds_a_minimum_and_stops_at_a_nan():
    weight = torch.zeros(1, requires_grad=True)
    minimise(lambda target: (weight - target).square().sum(), [3.0] * 200, [{"params": [weight], "lr": 0.1}], "test")
    assert weight.item() == pytest.approx(3, abs=0.01)
    with pytest.raises(DajareError, match="not finite"):
        minimise(lambda factor: (weight * factor).sum(), [math.nan], [{"params": [weight], "lr": 0.1}], "test")
    assert weight.item() == pytest.approx(3, abs=0.01)


def test_each_epoch_holds_each_example_once():
    batches = shuffled_batches(range(10), float, 4, 2, random.Random(0))
    assert sorted(own for batch in batches[:3] for own in batch) == list(range(10)) and len(batches) == 6


def test_finetuning_learns_a_usable_rewrite(tmp_path, capsys):
    before = chances("sft")
    wanted = list(before)[10]
    write_sheet(sheet := tmp_path / "sheet.csv", [HEADER, row(wanted, 2)])
    flags = ["--model", "sft", "--labels", str(sheet), "--limit", "1", "--epochs", "8"]
    assert main(["finetune", "--output", f"{tmp_path}/out", *flags]) == 0
    assert capsys.readouterr().out == f"{tmp_path}/out\n"
    assert chances(tmp_path / "out")[wanted] > before[wanted] + 1


def test_finetuning_on_a_table_of_rewrites(tmp_path):
    source, pun = "布団が飛んでいった。", "布団が吹っ飛んだ。"
    (tmp_path / "pairs.csv").write_text(f"source,pun\n{source},{pun}\n", encoding="utf-8")
    flags = ["finetune", "--rewrites", f"{tmp_path}/pairs.csv", "--output", f"{tmp_path}/out"]
    assert main(flags) == 2
    assert main([*flags, "--plan", "false", "--epochs", "4"]) == 0

    def log_probability(name):
        model = LanguageModel.load(name)
        prompt, answer = model.format.prompt(source, plan=False), model.format.answer(pun)
        labels = torch.tensor([(-100,) * len(prompt) + answer])
        return -len(answer) * model.network(input_ids=torch.tensor([prompt + answer]), labels=labels).loss.item()

    assert log_probability(tmp_path / "out") > log_probability("base") + 3


def test_the_dpo_loss():
    policy, reference = torch.tensor([[-1.0, -4.0]]), torch.tensor([[-2.0, -3.0]])
    assert dpo_loss(policy, reference, 0.5, 0.1).item() == pytest.approx(math.log(1 + math.exp(-1)) + 0.1)


def test_dpo_moves_the_policy_to_the_usable_rewrite(tmp_path, capsys):
    before = chances("sft")
    worse, better = list(before)[:2]
    write_sheet(tmp_path / "one.csv", [HEADER, row(better, 2)])
    write_sheet(tmp_path / "both.csv", [HEADER, row(better, 2), row(worse, 1)])
    flags = ["dpo", "--output", f"{tmp_path}/out", "--epochs", "6", "--sft_weight", "0", "--labels"]
    assert main([*flags, f"{tmp_path}/one.csv"]) == 2
    assert "both a usable and an unusable" in capsys.readouterr().err
    assert main([*flags, f"{tmp_path}/both.csv"]) == 0
    after = chances(tmp_path / "out")
    assert after[better] - after[worse] > before[better] - before[worse] + 0.5


def test_a_launcher_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert main(["finetune", "--output", str(tmp_path / "out")]) == 2
    assert not (tmp_path / "out").exists()


def test_a_sheet_is_proposed_graded_and_read_back(tmp_path, rewriter):
    sheet = tmp_path / "sheet.csv"
    assert main(["propose", "--output", str(sheet), "--sentences", "3"]) == 0
    with pytest.raises(DajareError, match="has a grade yet"):
        load_labels([sheet])
    header, *rows = csv.reader(sheet.read_text(encoding="utf-8-sig").splitlines())
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([*own[:3], 2] for own in rows)])
    entries = [rewriter.lexicon.pun_behind(label.pair).entry for label in load_labels([sheet])]
    assert 3 <= len(rows) == sum(entry.fit > 0 for entry in entries) <= 12
    assert main(["propose", "--output", str(sheet)]) == 2


@pytest.mark.parametrize("bits", [False, True], ids=["grades", "three bits"])
def test_a_judge_learns_a_planted_rule(tmp_path, tiny_folder, rewriter, capsys, bits):
    puns = [pun for text in read_sentences(PROMPTS)[:300] for pun in rewriter.lexicon.puns(normalize(text))[::12]]
    liked = [int(pun.form == "closing") for pun in puns]
    rows = [row(pun, 1, own, 1) if bits else row(pun, 2 * own) for pun, own in zip(puns, liked, strict=True)]
    write_sheet(tmp_path / "sheet.csv", [(*HEADER[:3], "pun", "natural", "faithful") if bits else HEADER, *rows])
    flags = ["--labels", f"{tmp_path}/sheet.csv", "--model", str(tiny_folder), "--output", str(tmp_path / "judge")]
    assert main(["train-judge", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["test_auc"] > 0.95
    closing = [pun for pun in rewriter.lexicon.puns(SOURCE) if pun.form == "closing"]
    mean = sum(Judge.load(tmp_path / "judge").score(closing)) / len(closing)
    assert 0.1 < mean < 0.4 if bits else mean > 0.6


def test_the_bundled_judge_prefers_a_phrase_that_bears_on_its_sentence(rewriter):
    def score(source):
        return rewriter.judge.score([pun for pun in rewriter.lexicon.puns(source) if pun.phrase == "とっとと"])[0]

    assert score("予約を取っておこう。") > score("祖父は年を取って丸くなった。") + 0.1
