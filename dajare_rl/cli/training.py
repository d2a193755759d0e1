"""The commands that train. Each imports its trainer once its settings are read, so a mistake shows at once."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace

from dajare_rl.cli.generate import show
from dajare_rl.cli.settings import parse_config
from dajare_rl.meaning.config import DistillationConfig
from dajare_rl.reward.config import JudgeConfig
from dajare_rl.training.config import DPOConfig, FinetuneConfig, ProposeConfig
from dajare_rl.training.ppo.config import TrainConfig, run_to_resume
from dajare_rl.training.tact.config import TactConfig

SHOWN_SENTENCES = 5


def train(argv: Sequence[str]) -> None:
    first = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    first.add_argument("--resume", action="store_true")
    given, rest = first.parse_known_args(argv)
    note = "--resume continues the run in --output, or else the latest under runs/, with its saved settings."
    config = parse_config(TrainConfig, "train", rest, note=note)
    if given.resume:
        from dajare_rl.training.ppo.resuming import saved_settings

        output = run_to_resume(config.output)
        config = replace(parse_config(TrainConfig, "train", rest, saved_settings(output)), output=output)

    from dajare_rl.rewriter import Rewriter
    from dajare_rl.training.ppo.trainer import Trainer

    trainer = Trainer(config)
    folder = trainer.run(given.resume)
    if trainer.accelerator.is_main_process:
        print("On the validation sentences, at the start and with the best policy:", file=sys.stderr)
        for name, (start, end) in trainer.folder.summary().items():
            print(f"  {name:24}{start:7.3f} -> {end:.3f}", file=sys.stderr)
        print(f"Use the best policy with: dajare generate TEXT --model {folder}", file=sys.stderr)
        rewriter = Rewriter.load(folder, config.pairs, config.reward.judge, config.device)
        for result in rewriter.generate_many(trainer.held_out[:SHOWN_SENTENCES], n=2):
            print(show(asdict(result)))


def finetune(argv: Sequence[str]) -> None:
    config = parse_config(FinetuneConfig, "finetune", argv)
    from dajare_rl.training.finetune import finetune

    print(finetune(config))


def dpo(argv: Sequence[str]) -> None:
    config = parse_config(DPOConfig, "dpo", argv)
    from dajare_rl.training.dpo import dpo

    print(dpo(config))


def train_classifier(argv: Sequence[str]) -> None:
    from dajare_rl.classifier.training import ClassifierConfig, train_classifier

    print(train_classifier(parse_config(ClassifierConfig, "train-classifier", argv)))


def train_rater(argv: Sequence[str]) -> None:
    from dajare_rl.classifier.training.rating import RaterConfig, train_rater

    print(train_rater(parse_config(RaterConfig, "train-rater", argv)))


def propose(argv: Sequence[str]) -> None:
    config = parse_config(ProposeConfig, "propose", argv)
    from dajare_rl.training.propose import propose

    print(propose(config))


def train_judge(argv: Sequence[str]) -> None:
    config = parse_config(JudgeConfig, "train-judge", argv)
    from dajare_rl.reward.judge_training import train_judge

    print(json.dumps(train_judge(config)))


def train_tact(argv: Sequence[str]) -> None:
    config = parse_config(TactConfig, "train-tact", argv)
    from dajare_rl.training.tact.training import train_tact

    print(train_tact(config))


def distil(argv: Sequence[str]) -> None:
    config = parse_config(DistillationConfig, "distil", argv)
    from dajare_rl.meaning.distillation import distil

    print(json.dumps(distil(config)))
