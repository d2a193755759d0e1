"""PPO episodes a second, ours against TRL's last PPOTrainer, one after the other in fresh processes.

    python benchmarks/ppo.py [--json] [--updates N] [--precision float32|bfloat16]

Both sides train a rank-24 adapter on the bundled base model and write freely, with the settings below. TRL is run with
each kind of attention, and its faster run counts. docs/results.md lists what still differs.
"""

import argparse
import json

from ppo_sides import PRECISIONS, run_ours, run_trl

PEER = "1.12.0"
SETTINGS = {
    "batch_size": 64, "samples": 8, "new_tokens": 40, "epochs": 4, "minibatches": 2, "lora_rank": 24,
    "learning_rate": 1e-5, "kl_weight": 0.05, "reward": "length",
}  # fmt: skip


def rates(run: dict, episodes: int) -> dict[str, float]:
    counts = {"episodes_per_second": episodes, "characters_per_second": run["characters"]}
    return {name: round(count / run["seconds"], 2) for name, count in counts.items()} | {"peak_gb": run["peak_gb"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--updates", type=int, default=4, help="timed updates on each side")
    parser.add_argument("--precision", choices=PRECISIONS, default=PRECISIONS[0])
    arguments = parser.parse_args()
    job = SETTINGS | {"updates": arguments.updates, "precision": arguments.precision}
    runs = {"ours": run_ours(job)}
    runs |= {f"trl_{kind}": run_trl(PEER, "ppo_trl.py", job | {"attention": kind}) for kind in ("sdpa", "eager")}
    sides = {name: rates(run, job["updates"] * job["batch_size"]) for name, run in runs.items()}
    ours, *peers = (side["episodes_per_second"] for side in sides.values())
    ratio = round(ours / max(peers), 2)
    if arguments.json:
        print(json.dumps({"ours": ours, "trl": max(peers), "ratio": ratio, "details": sides}))
    else:
        for name, side in sides.items():
            print(f"{name:10}", *(f"{value:9} {unit.replace('_', ' ')}" for unit, value in side.items()))
        print(f"ours / trl: {ratio}")


if __name__ == "__main__":
    main()
