"""`dajare train-encoder`. The trainer is imported after the pairs are read, so a mistake shows at once."""

import json
import sys
from collections.abc import Sequence

from dajare_rl.cli.settings import parse_config
from dajare_rl.meaning.encoder.config import EncoderConfig
from dajare_rl.meaning.encoder.entailment import load_split


def run(argv: Sequence[str]) -> None:
    config = parse_config(EncoderConfig, "train-encoder", argv)
    train, validation = load_split(config)
    from dajare_rl.meaning.encoder.trainer import train_encoder

    print(json.dumps(train_encoder(config, train, validation)))
    print(f"Use it as the similarity reward with: dajare train --reward.encoder {config.output}", file=sys.stderr)
