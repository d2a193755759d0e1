"""Whole runs: in this process, under `accelerate launch`, on two ranks, and killed."""

import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
import yaml
from safetensors.torch import load_file

from dajare_rl.cli import main

ROOT = Path(__file__).parents[2]
SCRIPT = str(ROOT / "scripts" / "ppo_train.py")
REWARDS = """
import os

def closing(sources, rewrites):
    return [float(text.startswith(source)) for source, text in zip(sources, rewrites)]

def rank(sources, rewrites):
    with open(f"{__file__}.rank{os.environ['RANK']}", "a", encoding="utf-8") as file:
        print(*sources, sep="\\n", file=file)
    return [float(os.environ["RANK"])] * len(sources)

calls = []
def broken(sources, rewrites):
    calls.append(1)
    return [float("nan") if len(calls) > 4 else 0.0] * len(sources)
"""
RANKS = """
import os, sys, torch
from dajare_rl.cli.settings import parse_config
from dajare_rl.training.ppo import trainer as module

trainer, returns, learn = module.Trainer(parse_config(module.TrainConfig, "train", sys.argv[1:])), [], module.learn

def spy(agent, optimizer, experiences, *rest):
    returns.extend(item.returns[-1].item() for item in experiences)
    return learn(agent, optimizer, experiences, *rest)

def weights():
    return torch.cat([p.detach().flatten() for p in trainer.agent.parameters() if p.requires_grad])

module.learn, start = spy, weights()
trainer.run()
torch.save({"returns": returns, "start": start, "weights": weights()}, f"{__file__}.{os.environ['RANK']}")
"""


@pytest.fixture
def flags(tmp_path):
    """Flags for a short run with no downloads, rewarded by a function above."""
    prompts = (ROOT / "dajare_rl/assets/data/prompts.txt").read_text(encoding="utf-8").splitlines()[:160]
    (tmp_path / "prompts.txt").write_text("\n".join(prompts), encoding="utf-8")
    (tmp_path / "rewards.py").write_text(REWARDS, encoding="utf-8")

    def flags(name, reward="closing", episodes=48):
        config = {
            "prompts": str(tmp_path / "prompts.txt"),
            "threads": 1,
            "ppo": {"episodes": episodes, "batch_size": 8, "samples_per_prompt": 2},
            "validation": {"every": 16, "sentences": 8},
            "reward": {"similarity": 0, "quality": 0, "custom": [{"function": f"{tmp_path}/rewards.py:{reward}"}]},
        }
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
        return ["--config", str(tmp_path / "config.yaml"), "--output", str(tmp_path / name)]

    threads = torch.get_num_threads()
    yield flags
    torch.set_num_threads(threads)


def metrics(folder):
    rows = [json.loads(line) for line in (folder / "metrics.jsonl").read_text(encoding="utf-8").splitlines()]
    return [{name: value for name, value in row.items() if name != "episodes_per_second"} for row in rows]


def on_two_ranks(*command):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    return subprocess.run([*torchrun, *loopback, *command, "--device", "cpu"], capture_output=True, text=True)


def test_accelerate_launch_learns_and_prints_puns(flags, tmp_path):
    bigger = "--ppo.batch_size 32 --ppo.learning_rate 1e-3 --validation.sentences 32 --validation.every 128"
    launch = [sys.executable, "-m", "accelerate.commands.launch", SCRIPT, "--tensorboard", "true"]
    done = subprocess.run([*launch, *flags("run", episodes=256), *bigger.split()], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = metrics(tmp_path / "run")
    assert [row["episodes"] for row in rows] == list(range(0, 257, 32))
    assert all("reward" in row for row in rows)
    assert rows[-1]["validation_reward_closing"] > rows[0]["validation_reward_closing"] + 0.2
    assert yaml.safe_load((tmp_path / "run/config.yaml").read_bytes())["ppo"]["batch_size"] == 32
    assert list((tmp_path / "run/tensorboard").glob("events.*"))
    assert "【" in done.stdout


def test_a_stopped_run_resumes_to_the_same_result(flags, tmp_path):
    assert main(["train", *flags("whole")]) == 0
    process = subprocess.Popen([sys.executable, SCRIPT, *flags("broken")], stderr=subprocess.PIPE, text=True)
    log = tmp_path / "broken/metrics.jsonl"
    while process.poll() is None and not (log.exists() and log.read_bytes().count(b"\n") >= 4):
        time.sleep(0.01)
    process.send_signal(signal.SIGTERM)
    errors = process.communicate()[1]
    assert process.returncode == 130, errors
    assert "--resume" in errors

    assert main(["train", "--resume", "--output", str(tmp_path / "broken"), "--threads", "1"]) == 0
    assert metrics(tmp_path / "broken") == metrics(tmp_path / "whole")
    for name in ("checkpoint.safetensors", "best/adapter_model.safetensors"):
        torch.testing.assert_close(*(load_file(tmp_path / run / name) for run in ("whole", "broken")), atol=0, rtol=0)


def test_two_ranks_share_the_work_and_one_writes(flags, tmp_path):
    done = on_two_ranks(SCRIPT, *flags("run", "rank", episodes=16))
    assert done.returncode == 0, done.stderr
    rows = metrics(tmp_path / "run")
    assert [(row["episodes"], row.get("reward_rank")) for row in rows] == [(0, None), (8, 0.5), (16, 0.5)]
    first, second = (set((tmp_path / f"rewards.py.rank{r}").read_text(encoding="utf-8").split()) for r in (0, 1))
    assert first and second and not first & second


def test_two_ranks_compare_samples_across_ranks_and_keep_equal_weights(flags, tmp_path):
    """Each rank has one of a sentence's two samples, and is paid its rank."""
    (tmp_path / "ranks.py").write_text(RANKS, encoding="utf-8")
    shape = "--ppo.batch_size 2 --ppo.minibatches 1 --ppo.kl_weight 0 --reward.pun 0 --reward.length 0"
    done = on_two_ranks(tmp_path / "ranks.py", *flags("run", "rank", episodes=6), *shape.split())
    assert done.returncode == 0, done.stderr
    first, second = (torch.load(tmp_path / f"ranks.py.{rank}") for rank in (0, 1))
    assert (first["returns"], second["returns"]) == (pytest.approx([-1] * 3), pytest.approx([1] * 3))
    assert torch.equal(first["weights"], second["weights"])
    assert not torch.equal(first["weights"], first["start"])


def test_a_nan_reward_stops_and_keeps_the_checkpoint(flags, tmp_path, capsys):
    assert main(["train", *flags("run", "broken")]) == 2
    assert "the reward broken gave nan" in capsys.readouterr().err
    assert load_file(tmp_path / "run/checkpoint.safetensors")["optimizer/0/step"] == 4


def test_a_full_disk_stops_and_keeps_the_checkpoint(flags, tmp_path):
    def fill_disk():
        # Room for the first checkpoint, which has no optimiser state, and not for the second.
        resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, 4_000_000))

    done = subprocess.run([sys.executable, SCRIPT, *flags("run")], capture_output=True, text=True, preexec_fn=fill_disk)
    assert done.returncode == 2 and "cannot save to" in done.stderr and "Traceback" not in done.stderr
    assert main(["train", *flags("run"), "--resume"]) == 0
    assert [row["episodes"] for row in metrics(tmp_path / "run")] == list(range(0, 49, 8))


def test_an_old_run_is_never_overwritten_or_changed(flags, tmp_path, capsys):
    assert main(["train", *flags("run", episodes=8)]) == 0
    before = metrics(tmp_path / "run")
    assert main(["train", *flags("run", episodes=8)]) == 2
    assert "already holds a run" in capsys.readouterr().err
    assert main(["train", *flags("run", episodes=8), "--resume", "--ppo.clip", "0.3"]) == 2
    assert "ppo.clip was 0.2 and is now 0.3" in capsys.readouterr().err
    prompts = tmp_path / "prompts.txt"
    prompts.write_text(prompts.read_text(encoding="utf-8") + "\n駅で傘を買った。", encoding="utf-8")
    assert main(["train", *flags("run", episodes=8), "--resume"]) == 2
    assert "the content of prompts has changed" in capsys.readouterr().err
    assert metrics(tmp_path / "run") == before


def test_the_papers_recipe_runs_and_its_decoding_is_saved(flags, tmp_path):
    small = "--ppo.episodes 8 --ppo.epochs 2 --validation.sentences 2 --reward.similarity 0 --model base"
    paper = ["--config", str(ROOT / "configs/paper_small.yaml")]
    assert main(["train", *flags("run"), *paper, *small.split()]) == 0
    decoding = json.loads((tmp_path / "run/best/dajare.json").read_bytes())["decoding"]
    assert (decoding["plan"], decoding["bonus"], decoding["repeat"]) == (False, 2.0, "penalty")
