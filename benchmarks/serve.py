"""`dajare serve` under load: errors, speed and memory, measured through HTTP.

    python benchmarks/serve.py [--input FILE] [--clients N] [--sentences N] [--checkout DIR]

It starts a server of its own on loopback. No sentence is sent twice, so no cache flatters the speed, and the caches
count in the memory. Mapped files, mostly the dictionary, are counted apart: the system can drop their pages at will.
`--checkout` serves another version of the project, such as a `git worktree` of a release, on the same sentences.
It needs Linux. The exit status is 1 if a request failed.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

import httpx
import psutil

from dajare_rl.assets import PROMPTS
from dajare_rl.io.records import read_sentences

ALONE = 40
"""Requests timed with nothing else running."""
STAGES = 5
PARAGRAPH = 60
"""Sentences in the long `generate`."""


def post(client: httpx.Client, path: str, text: str) -> float | None:
    """The seconds that it took, or None if it failed or the answer was to another text."""
    started = time.perf_counter()
    try:
        answer = client.post(f"api/{path}", json={"text": text}).raise_for_status().json()
    except httpx.HTTPError:
        return None
    answered = answer.get("source", answer.get("text")) == text and "error" not in answer
    return time.perf_counter() - started if answered else None


def summary(times: list[float | None]) -> dict[str, float]:
    good = [1000 * seconds for seconds in times if seconds is not None]
    median, slow = statistics.median(good), statistics.quantiles(good, n=20, method="inclusive")[-1]
    return {"requests": len(times), "errors": times.count(None), "median_ms": round(median, 1), "p95_ms": round(slow)}


def measure(client: httpx.Client, server: psutil.Process, texts: list[str], clients: int, count: int) -> dict:
    fresh, report = iter(texts), {}
    generate, detect = partial(post, client, "generate"), partial(post, client, "detect")

    def load(name: str, send: partial, requests: int, at_once: int) -> None:
        started, cpu, times, memory = time.perf_counter(), sum(server.cpu_times()[:2]), [], []
        with ThreadPoolExecutor(at_once) as pool:
            for seconds in pool.map(send, list(islice(fresh, requests))):
                times.append(seconds)
                if len(times) % (requests // STAGES) == 0:
                    held = server.memory_info()
                    memory.append(round((held.rss - held.shared) / 1e6))
        report[name] = summary(times) | {
            "per_second": round(requests / (time.perf_counter() - started), 1),
            "server_cpu_ms_each": round(1000 * (sum(server.cpu_times()[:2]) - cpu) / requests, 1),
            "own_mb_by_fifth": memory,
            "mapped_files_mb": round(server.memory_info().shared / 1e6),
        }

    load("generate, 1 client", generate, ALONE, 1)
    load("detect, 1 client", detect, ALONE, 1)
    load(f"generate, {clients} clients", generate, count, clients)
    load(f"detect, {clients} clients", detect, count, clients)
    with ThreadPoolExecutor(1) as pool:
        # Blank lines part the sentences, because one on a grave matter would have its whole paragraph declined.
        paragraph = "\n\n".join(text.rstrip("。") + "。" for text in islice(fresh, PARAGRAPH))[:2000]
        long, times = pool.submit(generate, paragraph), []
        while not long.done() or len(times) < 2:
            times.append(detect(next(fresh, texts[0])))
            time.sleep(0.05)
    report["detect during a long generate"] = summary(times) | {"generate_s": round(long.result(), 1)}
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--input", type=Path, default=PROMPTS)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--sentences", type=int, default=800, help="for each of generate and detect")
    parser.add_argument("--checkout", type=Path, default=Path(__file__).parents[1], help="default: this one")
    arguments = parser.parse_args()
    if not (arguments.checkout / "dajare_rl").is_dir():
        parser.error(f"{arguments.checkout} is not a checkout of the project")
    texts = list(dict.fromkeys(read_sentences(arguments.input)))
    if not STAGES <= arguments.sentences <= (most := len(texts) // 2 - 500):
        parser.error(f"--sentences must be from {STAGES} to {most} for this file")
    random.Random(0).shuffle(texts)

    command = [sys.executable, "-m", "dajare_rl", "serve", "--port", "0"]
    checkout = arguments.checkout.resolve()
    where = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout)}}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **where) as process:
        try:
            url = re.search(r"http\S+", process.stdout.readline()).group()
            with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:
                report = measure(client, psutil.Process(process.pid), texts, arguments.clients, arguments.sentences)
        finally:
            process.terminate()
    for name, figures in report.items():
        print(json.dumps({"case": name} | figures))
    return int(any(figures["errors"] for figures in report.values()))


if __name__ == "__main__":
    sys.exit(main())
