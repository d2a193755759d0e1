"""Seconds until a plain reward reaches a level: our PPO against TRL's GRPO and RLOO, from one model and its prompts.

    python benchmarks/ppo_race.py [--rates R ...] [--seeds N] [--precision float32|bfloat16]

The reward is 1 for a rewrite that ends in よ。, and a run stops at the first batch whose mean is 0.5. Each side tries
each learning rate, and its best median over the seeds counts. A run that does not get there counts as infinite.
"""

import argparse
import json
import math
import sys
from collections.abc import Callable
from functools import partial
from statistics import median
from subprocess import CalledProcessError

from ppo_sides import PRECISIONS, run_ours, run_trl

PEER = "1.21.0"
DIVERGED = "probability tensor contains"
"""At too high a rate the weights become NaN, and torch's sampler raises this."""
SETTINGS = {
    "batch_size": 64, "samples": 8, "new_tokens": 40, "epochs": 1, "minibatches": 2, "lora_rank": 24, "kl_weight": 0.0,
    "reward": "ending", "level": 0.5, "updates": 12,
}  # fmt: skip


def seconds_to_the_level(run: Callable[[dict], dict], job: dict) -> float:
    try:
        result = run(job)
    except CalledProcessError as error:
        if DIVERGED not in (error.stderr or ""):
            raise
        result = {"reached": False, "diverged": True}
    print(job["method"], job["learning_rate"], result, file=sys.stderr)
    return result["seconds"] if result["reached"] else math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rates", type=float, nargs="+", default=[1e-3, 2e-3, 4e-3])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--precision", choices=PRECISIONS, default=PRECISIONS[0])
    arguments = parser.parse_args()
    trl = partial(run_trl, PEER, "ppo_trl_online.py")
    best = {}
    for side, run in {"ours": run_ours, "GRPO": trl, "RLOO": trl}.items():
        times = {}
        for rate in arguments.rates:
            job = SETTINGS | {"method": side, "learning_rate": rate, "precision": arguments.precision}
            times[rate] = median(seconds_to_the_level(run, job | {"seed": seed}) for seed in range(arguments.seeds))
        best[side] = {"seconds": round(min(times.values()), 1), "learning_rate": min(times, key=times.get)}
    ratio = min(best[side]["seconds"] for side in ("GRPO", "RLOO")) / best["ours"]["seconds"]
    print(json.dumps(best | {"ratio": round(ratio, 2)}))


if __name__ == "__main__":
    main()
