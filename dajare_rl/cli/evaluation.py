"""`dajare evaluate`, `dajare experiment`, and the commands that ask a large model."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dajare_rl.cli.settings import parse_config
from dajare_rl.errors import DajareError
from dajare_rl.evaluation.config import EvaluationConfig, ExperimentConfig
from dajare_rl.llm.config import GradeConfig, WritePairsConfig
from dajare_rl.training.config import DPOConfig, FinetuneConfig

if TYPE_CHECKING:
    from dajare_rl.evaluation.report import Report


def evaluate(argv: Sequence[str]) -> None:
    config = parse_config(EvaluationConfig, "evaluate", argv)
    if config.labels:
        from dajare_rl.evaluation.folder import updating

        with updating(config.output) as report:
            report.add_sheet(config.labels)
    else:
        from dajare_rl.evaluation.run import evaluate

        report = evaluate(config)
    _show(config.output, report)


def grade(argv: Sequence[str]) -> None:
    config = parse_config(GradeConfig, "grade", argv)
    if config.input.is_dir() == bool(config.output):
        raise DajareError("give --output for a sheet, and none for a report's folder, which takes the grades itself")
    if config.output:
        from dajare_rl.llm.grader import grade_sheet

        grade_sheet(config, config.output)
        print(config.output)
    else:
        from dajare_rl.evaluation.folder import grade_report

        _show(config.input, grade_report(config))


def write_pairs(argv: Sequence[str]) -> None:
    config = parse_config(WritePairsConfig, "write-pairs", argv)
    from dajare_rl.llm.writer import write_pairs

    print(json.dumps(write_pairs(config)))


def experiment(argv: Sequence[str]) -> None:
    config = parse_config(ExperimentConfig, "experiment", argv)
    if config.output is None:
        raise DajareError("an experiment needs a folder; give --output")
    folder = config.output.resolve()
    everywhere = {"pairs": list(map(str, config.pairs)), "device": config.device}
    shared = everywhere | {"lora_rank": config.ppo.lora_rank, "seed": config.seed}
    start = {"output": folder / "fine-tuned", "model": config.model, "plan": False}
    tuning = parse_config(FinetuneConfig, "finetune", _flags(shared, {"batch_size": 24}, config.finetune, start))
    after = {"output": folder / "dpo", "model": tuning.output}
    preference = parse_config(DPOConfig, "dpo", _flags(shared, config.dpo, after))
    flags = _flags(everywhere, {"few_shot_model": config.model}, config.evaluate, {"output": folder})
    evaluation = parse_config(EvaluationConfig, "evaluate", flags)
    from dajare_rl.evaluation.experiment import experiment

    for output, report in experiment(config, tuning, preference, evaluation):
        _show(output, report)


def _flags(*layers: Mapping[str, Any]) -> list[str]:
    """A later layer wins."""
    settings = {name: value for layer in layers for name, value in layer.items()}
    return [f"--{name}={v if isinstance(v, str | Path) else json.dumps(v)}" for name, v in settings.items()]


def _show(folder: Path, report: "Report") -> None:
    from dajare_rl.evaluation.folder import PAGE, SHEET
    from dajare_rl.evaluation.summary import Summary, labels_command, markdown

    summary = Summary(report)
    print(*summary.sentences(), sep="\n", end="\n\n")
    if ranking := summary.ranking():
        print(markdown(ranking, notes=True), end="\n\n")
    print(markdown(summary.scores(), notes=False), end="\n\n", flush=True)
    print(f"† The system was trained or ranked by this score. Read the answers in {folder / PAGE}", file=sys.stderr)
    if summary.headline != "usable":
        print(f"For the usable rate, grade {SHEET} and run:\n  {labels_command(folder / SHEET)}", file=sys.stderr)
