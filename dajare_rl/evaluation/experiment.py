"""The PPO paper's experiment: its baselines, its ablations of one PPO recipe, and the comparison of them all."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from pathlib import Path

from dajare_rl.errors import DajareError
from dajare_rl.evaluation.cases import load_cases
from dajare_rl.evaluation.config import EvaluationConfig, ExperimentConfig
from dajare_rl.evaluation.folder import REPORT
from dajare_rl.evaluation.report import Report
from dajare_rl.evaluation.run import evaluate
from dajare_rl.io.folders import claim, staged
from dajare_rl.models.folder import SETTINGS
from dajare_rl.training.config import DPOConfig, FinetuneConfig
from dajare_rl.training.dpo import dpo
from dajare_rl.training.finetune import finetune
from dajare_rl.training.ppo.config import CONFIG, TrainConfig
from dajare_rl.training.ppo.trainer import Trainer

PLAN = "experiment.json"


def ablations(config: ExperimentConfig, fine_tuned: Path) -> dict[str, TrainConfig]:
    """Banned and Penalty from either model, then the other weights with Banned from the base, as in the PPO paper."""
    recipe = TrainConfig(**{field.name: getattr(config, field.name) for field in fields(TrainConfig)})
    runs = {
        f"{start}-{rule}": replace(recipe, model=model, decoding=decoding)
        for start, model in {"base": recipe.model, "fine-tuned": str(fine_tuned)}.items()
        for rule, decoding in {
            "banned": replace(recipe.decoding, repeat="ban"),
            "penalty": replace(recipe.decoding, repeat="penalty"),
        }.items()
    }
    for weights in config.weights:
        pun, similarity, length = (weight / sum(weights) for weight in weights)
        reward = replace(recipe.reward, pun=pun, similarity=similarity, length=length)
        runs["base-banned-" + "-".join(f"{weight:g}" for weight in weights)] = replace(
            runs["base-banned"], reward=reward
        )
    return {name: replace(run, output=fine_tuned.parent / name) for name, run in runs.items()}


def experiment(
    config: ExperimentConfig, tuning: FinetuneConfig, preference: DPOConfig, evaluation: EvaluationConfig
) -> Iterator[tuple[Path, Report]]:
    """Each new report with its folder. What an earlier call finished is kept, and PPO goes on where it stopped."""
    folder, runs = tuning.output.parent, ablations(config, tuning.output)
    models = [str(tuning.output), str(preference.output), *(str(run.output) for run in runs.values())]
    evaluations = [
        replace(evaluation, output=folder / f"report-{name}", input=path, model=[*evaluation.model, *models])
        for name, path in [("held-out", None), *((path.stem, path) for path in config.inputs)]
    ]
    if len({each.output for each in evaluations}) < len(evaluations):
        raise DajareError("two inputs have the same name, and their reports would share a folder; rename one")
    for each in evaluations:
        load_cases(each)  # a bad file should not wait for the training
    open_folder(folder, config)
    if not (tuning.output / SETTINGS).is_file():
        finetune(tuning)
    if not (preference.output / SETTINGS).is_file():
        dpo(preference)
    for name, run in runs.items():
        print(f"PPO: {name}", file=sys.stderr)
        try:
            Trainer(run).run(resume=(folder / name / CONFIG).is_file())
        except KeyboardInterrupt:
            raise KeyboardInterrupt("the same command goes on from here") from None
    for each in evaluations:
        if (each.output / REPORT).is_file():  # it may hold grades
            print(f"{each.output} is kept as it is; move it away to evaluate again", file=sys.stderr)
        else:
            yield each.output, evaluate(each)


def open_folder(folder: Path, config: ExperimentConfig) -> None:
    """A new folder, or one that the same experiment left. Only threads, device and evaluation may differ."""
    settings = asdict(replace(config, output=None, threads=None, inputs=[], evaluate={}))
    del settings["device"]
    if config.prompts == TrainConfig.prompts:
        del settings["prompts"]  # its path depends on where the package lies
    plan = json.dumps(settings, default=str, indent=1)
    if not (folder / PLAN).is_file():
        with claim(folder), staged(folder) as stage:
            (stage / PLAN).write_text(plan, encoding="utf-8")
    elif (folder / PLAN).read_text(encoding="utf-8") != plan:
        raise DajareError(f"{folder} holds an experiment with other settings than these; see its {PLAN}")
