"""What every side of a PPO benchmark shares: the job on standard input, its reward, and the line that it ends with."""

import json
import resource
import sys
import time

job = json.load(sys.stdin)
REWARDS = {"length": lambda text: min(1.0, len(text) / 60), "ending": lambda text: float(text.endswith("よ。"))}


class Meter:
    """Make it just before training starts."""

    def __init__(self) -> None:
        self.started, self.rewards, self.characters = time.perf_counter(), [], 0

    def reward(self, texts: list[str]) -> list[float]:
        self.characters += sum(map(len, texts))
        return [REWARDS[job["reward"]](text) for text in texts]

    def has_reached(self, mean_reward: float) -> bool:
        self.rewards.append(round(mean_reward, 2))
        return mean_reward >= job.get("level", float("inf"))

    def report(self) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        reached = "level" in job and self.rewards[-1] >= job["level"]
        found = {"seconds": time.perf_counter() - self.started, "characters": self.characters, "rewards": self.rewards}
        print(json.dumps(found | {"reached": reached, "peak_gb": round(peak / 1e9, 2)}))
