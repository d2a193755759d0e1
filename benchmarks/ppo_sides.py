"""Run one side of a PPO benchmark in a fresh process. Each TRL version goes into a venv of its own on first use."""

import json
import os
import site
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

from dajare_rl.assets import MODELS, PROMPTS
from dajare_rl.io.records import read_sentences
from dajare_rl.models.bundled import bundled_format

HERE = Path(__file__).parent
TOKENS = 14
PRECISIONS = ("float32", "bfloat16")
# dajare_rl sets these kernel caches for itself, so the peer gets them too.
ENVIRONMENT = {"HF_HUB_DISABLE_TELEMETRY": "1", "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64", "LRU_CACHE_CAPACITY": "64"}


def run_ours(job: dict) -> dict:
    return _run(sys.executable, "ppo_ours.py", job)


def run_trl(version: str, script: str, job: dict) -> dict:
    """The venv takes all that it can from ours, so both sides run the same torch."""
    folder = HERE.parent / f".venv-trl-{version}"
    python = Path(sysconfig.get_path("scripts", "venv", {"base": folder})) / Path(sys.executable).name
    if not (folder / "installed").exists():
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        link = Path(sysconfig.get_path("purelib", "venv", {"base": folder})) / "shared.pth"
        link.write_text("\n".join(site.getsitepackages()), encoding="utf-8")
        subprocess.run([python, "-m", "pip", "install", "--quiet", f"trl=={version}"], check=True, stdout=sys.stderr)
        (folder / "installed").touch()
    return _run(python, script, job)


def _run(python: Path | str, script: str, job: dict) -> dict:
    """The prompts are short statements, so that a whole rewrite fits in the job's new tokens.

    They have one length, because TRL pads on the left and does not shift GPT-2's positions to match.
    """
    encode = bundled_format().encode
    statements = [text for text in read_sentences(PROMPTS) if text.endswith("た。") and len(encode(text)) == TOKENS]
    prompts = statements[: job["updates"] * job["batch_size"] // job["samples"]]
    with tempfile.TemporaryDirectory() as scratch:
        job = {"seed": 0} | job | {"model": str(MODELS["base"]), "prompts": prompts, "scratch": scratch}
        done = subprocess.run(
            [python, HERE / script], input=json.dumps(job), capture_output=True, text=True, env=os.environ | ENVIRONMENT
        )
    sys.stderr.write(done.stderr)
    done.check_returncode()
    return json.loads(done.stdout.splitlines()[-1])
