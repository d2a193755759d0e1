"""What dajare-rl 0.2 saved. The files in format1/ were written by that release, with adapters of rank 1."""

import json
import shutil
from pathlib import Path

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from dajare_rl.cli import main
from dajare_rl.reward.judge import Judge
from dajare_rl.rewriter import Rewriter

STORED = Path(__file__).parent / "format1"
SOURCE = "駅で傘を買った。"


def test_a_policy_and_a_judge_still_write_and_score():
    candidates = Rewriter.load(STORED / "run", judge=STORED / "judge").generate(SOURCE, n=30).candidates
    assert "駅でかさばる傘を買った。" in [candidate.text for candidate in candidates]
    scores = [candidate.score for candidate in candidates]
    assert 0 < min(scores) < max(scores) < 0.6  # It was taught what is good, which says little of what is usable.


def test_a_judges_counts_of_labels_keep_their_weight(rewriter):
    judge, weights = Judge.load(STORED / "judge"), load_file(STORED / "judge" / "heads.safetensors")["weights"]
    assert len(judge.regression.keys) > 1000 and weights[3] in judge.regression.weights
    assert len(set(judge.first_impressions(rewriter.lexicon.puns(SOURCE)).tolist())) > 10


def test_a_checkpoint_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))
    before = load_file("run/checkpoint.safetensors")
    assert main(["train", "--resume", "--output", "run", "--ppo.episodes", "16"]) == 0
    after = load_file("run/checkpoint.safetensors")
    assert [json.loads(line)["episodes"] for line in Path("run/metrics.jsonl").read_bytes().splitlines()] == [0, 8, 16]
    assert after["optimizer/0/step"] == pytest.approx(2 * before["optimizer/0/step"])
    assert before.keys() < after.keys() and Path("run/best/head.safetensors").exists()


def test_a_run_from_a_bundled_policy_of_another_rank_resumes_twice(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))
    config = Path("run/config.yaml")
    config.write_text(config.read_text("utf-8").replace("model: base", "model: sft"), "utf-8")
    before = load_file("run/checkpoint.safetensors")
    for episodes in ("16", "24"):
        assert main(["train", "--resume", "--output", "run", "--ppo.episodes", episodes]) == 0
    after = load_file("run/checkpoint.safetensors")
    for name in [name for name in before if "lora_A" in name]:
        assert after[name] == pytest.approx(before[name], abs=0.01)
    assert json.loads(Path("run/best/adapter_config.json").read_bytes())["r"] == 1
    assert Rewriter.load("run").generate(SOURCE).candidates


def test_a_run_goes_on_after_a_release_has_replaced_the_bundled_policy_and_dictionary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("prompts.txt").write_text("".join(f"傘を{n}本買った。\n" for n in range(10)), "utf-8")
    flags = "--prompts prompts.txt --output run --ppo.episodes 8 --ppo.batch_size 8 --ppo.samples_per_prompt 2"
    assert main(["train", *flags.split()]) == 0
    identity = json.loads(Path("run/run.json").read_bytes())
    identity["fingerprints"]["model"] = "of that release's sft"
    Path("run/run.json").write_text(json.dumps(identity), "utf-8")
    with safe_open("run/checkpoint.safetensors", "np") as file:
        metadata = file.metadata()
    progress = json.loads(metadata["progress"]) | {"prompts_checksum": 1, "best_reward": 99.0}

    def resumed():
        weights = {name: own.copy() for name, own in load_file("run/checkpoint.safetensors").items()}
        save_file(weights, "run/checkpoint.safetensors", metadata | {"progress": json.dumps(progress)})
        return main(["train", "--resume", "--output", "run", "--ppo.episodes", "16"])

    assert resumed() == 2, "within one release, other prompts are refused"
    del progress["bundled"]
    assert resumed() == 0
    with safe_open("run/checkpoint.safetensors", "np") as file:
        assert json.loads(file.metadata()["progress"])["best_reward"] < 2
