"""Resuming: after kills, from elsewhere, with changed inputs, with a new length. The model is tiny."""

import json
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from itertools import pairwise
from pathlib import Path

import pytest
import torch
import yaml
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from dajare_rl.cli import main
from dajare_rl.cli.settings import parse_config
from dajare_rl.errors import DajareError
from dajare_rl.io.folders import locked
from dajare_rl.training.ppo import ranks
from dajare_rl.training.ppo.config import TrainConfig
from dajare_rl.training.ppo.resuming import Identity, saved_settings
from dajare_rl.training.ppo.run_folder import RunFolder
from dajare_rl.training.ppo.schedule import Schedule
from dajare_rl.training.ppo.trainer import Trainer

SETTINGS = {
    "model": "model",
    "prompts": "prompts.txt",
    "threads": 1,
    "device": "cpu",
    "ppo": {"episodes": 8, "batch_size": 4, "samples_per_prompt": 2, "lora_rank": 2, "value_width": 4},
    "decoding": {"plan": False, "max_new_tokens": 4},
    "validation": {"every": 4, "sentences": 2},
    "reward": {"pun": 0, "similarity": 0, "quality": 0, "custom": [{"function": "my.py:longer"}]},
}
REWARD = "def longer(sources, rewrites):\n    return [len(text) + sum(text.encode()) % 97 / 97 for text in rewrites]\n"
START = ["--config", "settings.yaml", "--output", "runs/one"]


@pytest.fixture
def project(tmp_path, tiny_folder, monkeypatch):
    """The current directory. Its model often ends a rewrite at once, so that there are rewards to learn from."""
    folder = tmp_path / "project"
    shutil.copytree(tiny_folder, folder / "model")
    weights = load_file(tiny_folder / "model.safetensors")
    weights["transformer.ln_f.bias"][0], weights["transformer.wte.weight"][2, 0] = 5.0, 1.5
    save_file(weights, folder / "model/model.safetensors")
    (folder / "prompts.txt").write_text("".join(f"傘を{n}本買った。\n" for n in range(10)), encoding="utf-8")
    (folder / "my.py").write_text(REWARD)
    (folder / "settings.yaml").write_text(yaml.safe_dump(SETTINGS))
    monkeypatch.chdir(folder)
    threads = torch.get_num_threads()
    yield folder
    torch.set_num_threads(threads)


def configured(*flags, base=None):
    return parse_config(TrainConfig, "train", flags, base)


def result(folder):
    rows = [
        json.loads(line) | {"episodes_per_second": 0} for line in (folder / "metrics.jsonl").read_bytes().splitlines()
    ]
    files = ("checkpoint.safetensors", "best/adapter_model.safetensors")
    return rows, [{name: tensor.tolist() for name, tensor in load_file(folder / file).items()} for file in files]


@pytest.mark.parametrize("flags", ["", "--decoding.plan true --decoding.max_new_tokens 64"], ids=["free", "edits"])
def test_twenty_kills_at_random_moments_give_the_unbroken_runs_weights(project, flags):
    """Each life is forked from a trainer that has loaded everything and done nothing, as a new process's would be."""
    updates, rng = 24, random.Random(0)
    trainer = Trainer(configured(*START, "--ppo.episodes", str(4 * updates), *flags.split()))

    def run(resume):
        # Forks share tqdm's own lock, so a life that was killed while it held that would block the next for ever.
        tqdm.set_lock(threading.RLock())
        trainer.run(resume)

    def live(folder, seconds=None):
        trainer.folder = RunFolder(folder)
        life = multiprocessing.get_context("fork").Process(target=run, args=[(folder / "config.yaml").exists()])
        life.start()
        life.join(seconds)
        life.kill()
        life.join()
        assert life.exitcode in (0, -9)
        return life.exitcode == 0

    started = time.perf_counter()
    live(project / "whole")
    duration, unbroken = time.perf_counter() - started, result(project / "whole")
    assert len({row["reward"] for row in unbroken[0]}) > updates / 2
    kills = 0
    while kills < 20:  # a run that outlives its share of the kills is followed by another
        folder = project / f"broken{kills}-{rng.random()}"
        while not live(folder, rng.uniform(0, duration / 5) if kills < 20 else None):
            kills += 1
        assert result(folder) == unbroken


def test_a_run_goes_on_from_another_directory_and_after_its_project_moves(project, tmp_path, monkeypatch, capsys):
    assert main(["train", *START]) == 0
    shutil.copytree(project / "runs/one", tmp_path / "alone")
    (tmp_path / "my.py").write_text("raise SystemExit('another file of the same name')")
    monkeypatch.chdir(tmp_path)
    longer = ["train", "--resume", "--threads", "1", "--device", "cpu", "--ppo.episodes", "24", "--output"]
    assert main([*longer, "alone"]) == 0
    assert "from 0% of the peak to 50% by episode 16" in capsys.readouterr().err
    rates = [row["learning_rate"] / 5e-4 for row in result(tmp_path / "alone")[0][1:]]
    assert rates == pytest.approx([1, 1 / 2, 1 / 3, 1 / 2, 1 / 3, 1 / 6])

    project.rename(tmp_path / "moved")
    assert main([*longer, "moved/runs/one"]) == 0
    assert result(tmp_path / "moved/runs/one") == result(tmp_path / "alone")


@pytest.mark.parametrize(
    ("file", "setting"),
    [("my.py", "reward.custom.0.function"), ("prompts.txt", "prompts"), ("model/model.safetensors", "model"),
     ("mine.py", "reward.custom.1.function"), ("pairs.tsv", "pairs.0")],
)  # fmt: skip
def test_a_changed_input_is_named(project, monkeypatch, file, setting):
    (project / "mine.py").write_text(REWARD)
    (project / "pairs.tsv").touch()
    monkeypatch.syspath_prepend(project)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    custom = '--reward.custom=[{"function": "my.py:longer"}, {"function": "mine:longer"}]'
    config = configured(*START, "--pairs", "pairs.tsv", custom)
    before = Identity.of(config, config.output)
    (project / "model/README.md").write_text("A note is no change.")
    before.require_same(Identity.of(config, config.output))
    with (project / file).open("a") as opened:
        opened.write("\n")
    with pytest.raises(DajareError, match=f": the content of {setting} has changed [^;]*$"):
        before.require_same(Identity.of(config, config.output))


def test_a_config_cut_short_at_any_byte_is_refused(project):
    run = project / "runs/one"
    Identity.of(configured(*START, "--validation.sentences", "25"), run).save(run)
    whole = (run / "config.yaml").read_bytes().rstrip()
    for end in range(len(whole)):
        (run / "config.yaml").write_bytes(whole[:end])
        with pytest.raises(DajareError, match=r"damaged|was 25 and is now 2\b"):
            Identity.load(run).require_same(Identity.of(configured(base=saved_settings(run)), run))


def test_a_run_is_not_resumed_while_in_use_or_shortened_or_begun_again(project):
    trainer = Trainer(configured(*START))
    run = trainer.run()
    before = result(run)
    with locked(run), pytest.raises(DajareError, match="another command is writing"):
        trainer.run(resume=True)
    with pytest.raises(DajareError, match="has played 8 episodes"):
        Trainer(configured(*START, "--ppo.episodes", "4")).run(resume=True)
    (run / "checkpoint.safetensors").rename("aside")
    with pytest.raises(DajareError, match="has lost its checkpoint"):
        trainer.run(resume=True)
    Path("aside").rename(run / "checkpoint.safetensors")
    assert result(run) == before


def test_a_run_of_version_0_2_goes_on(project):
    """It has no run.json, relative paths in its config, and no schedule in its checkpoint."""
    run = Trainer(configured(*START)).run()
    shutil.copytree(run, "new")
    (run / "run.json").unlink()
    config = (run / "config.yaml").read_text(encoding="utf-8")
    (run / "config.yaml").write_text(config.replace(f"{project}{os.sep}m", "m"), encoding="utf-8")
    with safe_open("new/checkpoint.safetensors", "pt") as file:
        progress = json.loads(file.metadata()["progress"])
    del progress["schedule"]
    metadata = {"format_version": "1", "progress": json.dumps(progress)}
    save_file(load_file("new/checkpoint.safetensors"), run / "checkpoint.safetensors", metadata)
    for folder in (run, Path("new")):
        Trainer(configured("--output", str(folder), "--ppo.episodes", "16", base=saved_settings(folder))).run(True)
    assert result(run) == result(Path("new"))


@given(st.integers(1, 200), st.integers(1, 200), st.integers(8, 400))
def test_a_new_length_never_makes_the_rate_jump(updates, done, more):
    old, done = Schedule(updates), min(done, updates)
    new = old.resized(done + more, done)
    shares = [old.share(done), *map(new.share, range(done, done + more))]
    assert all(abs(second - first) <= 5 / more for first, second in pairwise(shares))
    assert min(shares[1:]) > 0 and shares[-1] == pytest.approx(1 / (done + more))


@pytest.mark.parametrize(
    ("mine", "flags", "chosen"),
    [(None, [], True), ("1", [], False), (None, ["--num_cpu_threads_per_process=1"], False)],
)
def test_the_launchers_own_thread_limit_is_told_from_the_users(mine, flags, chosen, monkeypatch):
    """A stand-in for the launcher, with its command line and environment, is the parent."""
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    environment |= {"OMP_NUM_THREADS": mine} if mine else {}
    waiting = [sys.executable, "-c", "print(flush=True); input()", *flags]
    with subprocess.Popen(waiting, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        launcher.stdout.readline()
        monkeypatch.setattr(os, "getppid", lambda: launcher.pid)
        monkeypatch.setattr(ranks, "_cores", lambda: 8)
        monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
        monkeypatch.setenv("OMP_NUM_THREADS", "1")
        monkeypatch.delenv("MKL_NUM_THREADS", raising=False)
        assert ranks.default_threads() == 1
        monkeypatch.setenv("TORCHELASTIC_RUN_ID", "none")
        monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
        assert ranks.default_threads() == (4 if chosen else 1)
        launcher.kill()
