"""The line that each side of benchmarks/ppo.py ends with."""

import json
import resource
import sys


def report(seconds: float, tokens: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"seconds": seconds, "tokens": tokens, "peak_gb": round(peak / 1e9, 2)}))
