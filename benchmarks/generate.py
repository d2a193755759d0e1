"""Seconds a sentence for `Rewriter`, against a plain `model.generate` loop with the same plans and ranking.

    python benchmarks/generate.py [--input FILE] [--sentences N]

The plain loop is what the transformers and peft manuals give: the adapter as loaded, in float32, and one `generate`
call for each sentence's plans. It is handed its plans for free, and it verifies and ranks with our code.
"""

import argparse
import json
import random
import resource
import time
from collections.abc import Callable
from pathlib import Path

from dajare_rl.generation.verify import verify
from peft import PeftModel
from transformers import AutoModelForCausalLM

from dajare_rl.assets import MODELS, PROMPTS
from dajare_rl.io.records import read_sentences
from dajare_rl.japanese import normalize
from dajare_rl.rewriter import TEMPERATURE, TRIES, Rewriter

SAMPLE = 40
"""Sentences timed one at a time. The plain loop has no other way, so this is its speed on a file too."""


def seconds_each(work: Callable, items: list) -> float:
    work(items[0])
    started = time.perf_counter()
    for item in items:
        work(item)
    return (time.perf_counter() - started) / len(items)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--input", type=Path, default=PROMPTS)
    parser.add_argument("--sentences", type=int, default=5000, help="the size of the file")
    arguments = parser.parse_args()
    rewriter = Rewriter.load()
    format = rewriter.policy.format
    sentences = [normalize(text) for text in read_sentences(arguments.input)[: arguments.sentences]]
    sample = [text for text in sentences[:: max(1, len(sentences) // SAMPLE)] if rewriter.policy.accepts(text)]
    plain = PeftModel.from_pretrained(
        AutoModelForCausalLM.from_pretrained(MODELS["base"], dtype="float32"), MODELS["ppo"]
    )
    plans = {source: list(rewriter.policy.write(source, TRIES, TEMPERATURE, random.Random(0))) for source in sample}

    def plain_loop(source: str) -> None:
        prompts = [list(format.prompt(source) + format.plan(plan.cue)) for plan in plans[source]]
        batch = format.tokenizer.pad({"input_ids": prompts}, padding_side="left", return_tensors="pt")
        output = plain.generate(**batch, do_sample=True, top_k=40, temperature=TEMPERATURE, max_new_tokens=100)
        texts = (format.rewrite_in(tuple(row)) for row in output.tolist())
        rewriter.judge.score([pun for pun in verify((source, text, plans[source]) for text in texts) if pun])

    times = {"plain": seconds_each(plain_loop, sample), "one": seconds_each(rewriter.generate, sample)}
    peaks, started = [], time.perf_counter()
    for text in sentences:
        rewriter.generate(text)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    times["file"] = (time.perf_counter() - started) / len(sentences)
    ratios = {f"{name}_ratio": times["plain"] / times[name] for name in ("one", "file")}
    growth = {"peak_memory_growth_after_a_fifth": peaks[-1] / peaks[len(peaks) // 5]}
    print(json.dumps({name: round(value, 3) for name, value in (times | ratios | growth).items()}))


if __name__ == "__main__":
    main()
