"""Seconds from start to exit for each command, on a small input and on one at least ten times as large.

    python benchmarks/commands.py [NAME ...] [--input FILE] [--checkout DIR] [--repeats N]

`--checkout` also times another version of the project, such as a `git worktree` of a release, right after each of our
runs, and prints how many times as long it took. A command that trains is run as on a CPU without bfloat16.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from dajare_rl.assets import LABELS, PROMPTS
from dajare_rl.io.records import read_sentences, read_table, tables_in

ROOT = Path(__file__).parents[1]
SENTENCE = "週末に家族でステーキを食べた。"
EVALUATE = "evaluate --encoder null --token_encoder null --output {out}"
# {N} stands for a file of N sentences, {grades:N} and {entailment:N} for tables, and {out} for a path that is free.
COMMANDS = {
    "generate": (f"generate {SENTENCE}", "generate --json --input {500}"),
    "about": ("generate --about 福岡", "generate --about メルカリ -n 50"),
    "echoes": ("echoes メルカリ", "echoes メルカリ -n 100"),
    "detect": (f"detect {SENTENCE}", "detect --json --input {100000}"),
    "rate": (f"rate {SENTENCE}", "rate --json --input {5000}"),
    "propose": ("propose --sentences 20 --output {out}.csv", "propose --sentences 2000 --output {out}.csv"),
    "evaluate": (EVALUATE + " --limit 20", EVALUATE + " --input {1000}"),
    "train": ("train --ppo.episodes 512 --output {out}", "train --output {out}"),
    "finetune": ("finetune --limit 100 --output {out}", "finetune --limit 1000 --output {out}"),
    "dpo": ("dpo --limit 100 --output {out}", "dpo --limit 1000 --output {out}"),
    "senses": ("senses の --input {200} --sample 100", "senses の --input {2000} --sample 1000"),
    "train-judge": tuple(f"train-judge --labels [{{grades:{n}}}] --output {{out}}" for n in (2000, 20000)),
    "train-classifier": tuple(f"train-classifier --max_examples {n} --output {{out}}" for n in (1000, 10000)),
    "train-rater": ("train-rater --output {out}",),
    "train-tact": tuple(f"train-tact --sentences {n} --output {{out}}.safetensors" for n in (300, 3000)),
    "train-encoder": tuple(f"train-encoder --pairs {{entailment:{n}}} --output {{out}}" for n in (500, 5000)),
    "distil": tuple(f"distil --sentences {n} --output {{out}}.safetensors" for n in (1000, 10000)),
    "pretrain": tuple(f"pretrain --input {{{n}}} --epochs 1 --output {{out}}" for n in (500, 5000)),
}  # fmt: skip
TRAINS = ("train", "finetune", "dpo", "distil", "pretrain")
INPUT = re.compile(r"\{(?:(\w+):)?(\d+)\}")
GRADE_COLUMNS = ("anchor", "echo", "sentence", "slot", "grade")
IN_FLOAT32 = "import sys, torch; torch.cpu.get_capabilities = dict; from dajare_rl.cli import main; sys.exit(main())"


def input_file(kind: str | None, size: int, sentences: list[str], folder: Path) -> Path:
    lines = list(islice(cycle(sentences), size))
    if kind == "grades":
        rows = read_table(tables_in([LABELS])[0], GRADE_COLUMNS)[:size]
        lines = ["\t".join(GRADE_COLUMNS), *("\t".join(row[name] for name in GRADE_COLUMNS) for row in rows)]
    elif kind == "entailment":  # The labels mean nothing, which the time does not depend on.
        rows = zip(lines, reversed(lines), cycle(["entailment", "neutral", "contradiction"]), strict=False)
        lines = ["premise\thypothesis\tlabel", *map("\t".join, rows)]
    path = folder / ("input.tsv" if kind else "input.txt")
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def timed(command: str, checkout: Path, sentences: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        words = [
            INPUT.sub(lambda found: str(input_file(found[1], int(found[2]), sentences, Path(scratch))), word)
            for word in command.split()
        ]
        start = ["-c", IN_FLOAT32] if words[0].startswith(TRAINS) else ["-m", "dajare_rl"]
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, *start, *(word.replace("{out}", str(out)) for word in words)],
            cwd=checkout, env=os.environ | {"PYTHONPATH": str(checkout)}, check=True, capture_output=True,
        )  # fmt: skip
        found = {"seconds": time.perf_counter() - started}
        if words[0] == "train":
            rows = map(json.loads, (out / "metrics.jsonl").read_text(encoding="utf-8").splitlines()[1:])
            found["episodes_per_second"] = statistics.harmonic_mean([row["episodes_per_second"] for row in rows])
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(COMMANDS)}; the default is all")
    parser.add_argument("--input", type=Path, default=PROMPTS, help="the sentences, which are repeated if too few")
    parser.add_argument("--checkout", type=Path, help="another version of the project")
    parser.add_argument("--repeats", type=int, default=1, help="runs of each small input, of which the median counts")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(COMMANDS):
        parser.error(f"there is no command named {min(unknown)}")
    sentences = read_sentences(arguments.input)
    sides = {"ours": ROOT} | ({"other": arguments.checkout.resolve()} if arguments.checkout else {})
    for name in arguments.names or COMMANDS:
        for command, repeats in zip(COMMANDS[name], (arguments.repeats, 1), strict=False):
            runs = [{side: timed(command, where, sentences) for side, where in sides.items()} for _ in range(repeats)]
            row = {
                f"{side}_{unit}": round(statistics.median(run[side][unit] for run in runs), 2)
                for side in sides
                for unit in runs[0][side]
            }
            ratio = {"ratio": round(row["other_seconds"] / row["ours_seconds"], 1)} if arguments.checkout else {}
            print(json.dumps({"command": command} | row | ratio, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
