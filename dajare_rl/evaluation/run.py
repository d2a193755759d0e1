"""An evaluation from start to end: ask each system, score the answers, sum them up."""

from collections.abc import Sequence
from importlib.metadata import version
from statistics import fmean

from tqdm import tqdm

from dajare_rl.evaluation import metrics
from dajare_rl.evaluation.cases import Case, load_cases
from dajare_rl.evaluation.config import EvaluationConfig
from dajare_rl.evaluation.folder import save_report
from dajare_rl.evaluation.report import Report
from dajare_rl.evaluation.samples import NO_ANSWER, Sample
from dajare_rl.evaluation.scorers import Scorers
from dajare_rl.evaluation.systems import System, Systems
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.io.folders import claim
from dajare_rl.japanese import normalize
from dajare_rl.models.devices import choose_device
from dajare_rl.reward.judge import Judge

INSTRUMENTS = ("language_model", "detector", "encoder", "token_encoder")


def evaluate(config: EvaluationConfig) -> Report:
    cases, device = load_cases(config), choose_device(config.device)
    lexicon, judge = Lexicon.load(config.pairs), Judge.load(None, config.device)
    systems = Systems(config, lexicon, judge, device).named(cases)
    with claim(config.output):
        scorers, count = Scorers(config, lexicon, judge, device), len(cases.chosen)
        # Users' models come last in the table. They are asked first, since they are the ones that may fail.
        answers = {system.name: _ask(system, [*cases.chosen, *cases.for_overlap]) for system in reversed(systems)}
        report = Report(
            input=cases.origin, sentences=count, skipped=cases.skipped, seed=config.seed,
            source_rep=fmean(metrics.rep(case.source) for case in cases.chosen),
            signatures={"dajare-rl": version("dajare-rl")} | {name: getattr(config, name) for name in INSTRUMENTS},
            descriptions={system.name: system.description for system in systems},
            rewarded={system.name: list(system.rewarded) for system in systems},
            yardsticks=[system.name for system in systems if system.is_yardstick],
            large_models={system.name: system.large_model for system in systems if system.large_model},
            curves={system.name: system.curve for system in systems if system.curve},
            samples=[sample for system in systems for sample in answers[system.name][:count]],
            reference_samples=[sample for system in systems for sample in answers[system.name][count:]],
        )  # fmt: skip
        scored = scorers((sample.source, sample.output) for sample in report.samples if sample.output)
        unanswered = dict.fromkeys(scorers.names) | NO_ANSWER
        for sample in report.samples:
            sample.scores, sample.spans = scored[sample.source, sample.output] if sample.output else (unanswered, ())
        report.measure_scores()
        for name, samples in answers.items():
            _measure_overlap(report, name, samples[count:] or samples)
        save_report(report, config.output)
    return report


def _ask(system: System, cases: Sequence[Case]) -> list[Sample]:
    written = tqdm(system.answer([case.source for case in cases]), system.name, len(cases), unit="sentence")
    return [
        Sample(system.name, case.source, case.reference, normalize(text or "").strip() or None, (), {}, case.kind)
        for text, case in zip(written, cases, strict=True)
    ]


def _measure_overlap(report: Report, system: str, samples: Sequence[Sample]) -> None:
    texts, references = [sample.output or "" for sample in samples], [sample.reference for sample in samples]
    for name, metric in metrics.overlap_metrics().items():
        statistic = metrics.overlap(metric, texts, references)
        report.record(system, {name: metrics.estimate(statistic, len(samples), report.seed)})
        report.signatures[name] = str(metric.get_signature()) if any(references) else None
