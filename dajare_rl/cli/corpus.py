"""The commands that start from a user's corpus: pairs from puns, and a base model from plain text."""

import json
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from dajare_rl.cli.settings import parse_config
from dajare_rl.training.pair_building.config import PairsConfig
from dajare_rl.training.pretraining.config import PretrainConfig


def build_pairs(argv: Sequence[str]) -> None:
    config = parse_config(PairsConfig, "build-pairs", argv)
    from dajare_rl.training.pair_building.builder import build_pairs

    with _sigterm_as_interrupt():
        summary = build_pairs(config)
    print(json.dumps(asdict(summary)))
    if not summary.kept:
        reason = max(summary.dropped, key=summary.dropped.__getitem__)
        print(f"dajare: no pair was kept; most were dropped as {reason}", file=sys.stderr)


def pretrain(argv: Sequence[str]) -> None:
    config = parse_config(PretrainConfig, "pretrain", argv)
    from dajare_rl.training.pretraining.trainer import pretrain

    with _sigterm_as_interrupt():
        print(json.dumps(pretrain(config), ensure_ascii=False))
    print(f"Teach it puns with: dajare finetune --model {config.output} --output DIR", file=sys.stderr)


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    """Both jobs save their work on Ctrl-C, and a scheduler stops a job with SIGTERM."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
