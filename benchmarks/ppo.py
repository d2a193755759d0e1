"""PPO episodes a second, ours against TRL's last PPOTrainer, one after the other in fresh processes.

    python benchmarks/ppo.py [--json] [--updates N]

Both sides train the bundled base model on the same prompts, with the settings below. docs/results.md lists
what still differs. The peer needs an older TRL, which goes into .venv-trl on the first run.
"""

import argparse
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

HERE = Path(__file__).parent
PEER_VENV = HERE.parent / ".venv-trl"
PEER = "trl==1.12.0"
SETTINGS = {"batch_size": 64, "new_tokens": 40, "epochs": 4, "minibatches": 2}


def peer_python() -> Path:
    """A venv that holds the old TRL and takes all else from ours, so both sides run the same torch."""
    python = Path(sysconfig.get_path("scripts", "venv", {"base": PEER_VENV})) / Path(sys.executable).name
    link = Path(sysconfig.get_path("purelib", "venv", {"base": PEER_VENV})) / "shared.pth"
    if not link.exists():
        venv.create(PEER_VENV, with_pip=True, symlinks=os.name != "nt")
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-deps", PEER], check=True, stdout=sys.stderr)
        link.write_text("\n".join(site.getsitepackages()), encoding="utf-8")
    return python


def measure(python: Path | str, script: str, job: dict) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"}
        command = [python, HERE / script, json.dumps(job | {"scratch": scratch})]
        done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=environment)
    result = json.loads(done.stdout.splitlines()[-1])
    seconds = result.pop("seconds")
    rates = {"episodes_per_second": job["updates"] * job["batch_size"], "tokens_per_second": result.pop("tokens")}
    return {name: round(count / seconds, 2) for name, count in rates.items()} | result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--updates", type=int, default=4, help="timed updates on each side")
    arguments = parser.parse_args()
    job = SETTINGS | {"model": str(MODELS["base"]), "prompts": str(PROMPTS), "updates": arguments.updates}
    sides = {
        "ours": measure(sys.executable, "ppo_ours.py", job | {"lora_rank": 24}),
        "ours_full": measure(sys.executable, "ppo_ours.py", job | {"lora_rank": 0}),
        "trl": measure(peer_python(), "ppo_trl.py", job),
    }
    speeds = {name: side["episodes_per_second"] for name, side in sides.items()}
    ratio = round(speeds["ours"] / speeds["trl"], 2)
    if arguments.json:
        print(json.dumps(speeds | {"ratio": ratio, "details": sides}))
    else:
        for name, side in sides.items():
            print(f"{name:10}", *(f"{value:9} {unit.replace('_', ' ')}" for unit, value in side.items()))
        print(f"ours / trl: {ratio}")


if __name__ == "__main__":
    main()
