"""The `dajare` command. Results go to stdout; progress and errors go to stderr."""

import argparse
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib.metadata import version

from dajare_rl.errors import DajareError, first_line

COMMANDS = {
    "generate": ("generate:run", "rewrite sentences into puns"),
    "echoes": ("echoes:run", "list words and phrases that sound like a word"),
    "detect": ("detect:run", "tell whether sentences are puns"),
    "rate": ("rate:run", "give puns a quality from 0 to 1"),
    "senses": ("senses:run", "cluster the usages of a word by sense"),
    "serve": ("serve:run", "serve a web page and a JSON API"),
    "evaluate": ("evaluation:evaluate", "compare systems, and write a report"),
    "experiment": ("evaluation:experiment", "train and compare the PPO paper's baselines and ablations"),
    "train": ("training:train", "train a policy by PPO"),
    "finetune": ("training:finetune", "fine-tune a language model on pun pairs"),
    "train-classifier": ("training:train_classifier", "train the pun detector"),
    "train-rater": ("training:train_rater", "train the rater on marked puns"),
    "propose": ("training:propose", "write a sheet of a policy's rewrites, to be graded"),
    "grade": ("evaluation:grade", "have your own large model grade a sheet or a report"),
    "write-pairs": ("evaluation:write_pairs", "have your own large model write pun pairs"),
    "train-judge": ("training:train_judge", "train the judge on graded rewrites"),
    "train-tact": ("training:train_tact", "train the network that tells when a joke is unwelcome"),
    "train-encoder": ("encoder:run", "train a sentence encoder on entailment pairs"),
    "distil": ("training:distil", "distil a sentence encoder into the bundled token vectors"),
    "dpo": ("training:dpo", "tune a fine-tuned policy by DPO, as a baseline"),
    "build-pairs": ("corpus:build_pairs", "make pun pairs from puns by round-trip translation"),
    "pretrain": ("corpus:pretrain", "train a base model on plain text"),
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="dajare",
        description="Japanese puns: write them, detect them, train the models.",
        epilog="commands:\n" + "\n".join(f"  {name:18}{summary}" for name, (_, summary) in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=version("dajare-rl"))
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of the commands below")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, metavar="...", help="see dajare COMMAND --help")
    given = parser.parse_args(argv)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # downloads would otherwise describe this machine
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status: int | None = pkgutil.resolve_name(f"{__name__}.{COMMANDS[given.command][0]}")(given.arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout again at exit, so it has to lead somewhere.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (DajareError, OSError) as error:
        print(f"dajare: {first_line(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as stop:
        print("dajare: interrupted", *stop.args, sep="; ", file=sys.stderr)
        return 130
    return status or 0
