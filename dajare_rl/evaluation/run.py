"""An evaluation from start to end: ask each system, score the answers, sum them up."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from statistics import fmean

from tqdm import tqdm

from dajare_rl.evaluation import metrics
from dajare_rl.evaluation.cases import load_cases
from dajare_rl.evaluation.config import EvaluationConfig
from dajare_rl.evaluation.report import Report, Sample
from dajare_rl.evaluation.scorers import Scorers, Scores
from dajare_rl.evaluation.systems import Systems
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.io.folders import claim
from dajare_rl.japanese import normalize
from dajare_rl.models.devices import choose_device
from dajare_rl.reward.judge import Judge

MEANS = ("rep", "pun", "similarity", "bertscore", "content_kept", "quality")
INSTRUMENTS = ("language_model", "detector", "encoder", "token_encoder")


def evaluate(config: EvaluationConfig) -> Report:
    cases, device = load_cases(config), choose_device(config.device)
    lexicon, judge = Lexicon.load(config.pairs), Judge.load(None, config.device)
    systems = Systems(config, lexicon, judge, device).named(cases)
    with claim(config.output):
        scorers = Scorers(config, lexicon, judge, device)
        sources, references = [case.source for case in cases.chosen], [case.reference for case in cases.chosen]
        answers: dict[str, list[str | None]] = {system.name: [] for system in systems}
        for system in reversed(systems):  # users' models come last in the table, and are the ones that may not load
            written = tqdm(system.answer(sources), system.name, len(sources), unit="sentence")
            answers[system.name] = [normalize(text or "").strip() or None for text in written]
        scores = scorers(
            (source, text) for own in answers.values() for source, text in zip(sources, own, strict=True) if text
        )

        report = Report(
            input=cases.origin, sentences=len(sources), skipped=cases.skipped, seed=config.seed,
            source_rep=fmean(map(metrics.rep, sources)),
            signatures={"dajare-rl": version("dajare-rl")} | {name: getattr(config, name) for name in INSTRUMENTS},
            descriptions={system.name: system.description for system in systems},
            rewarded={system.name: list(system.rewarded) for system in systems},
            curves={system.name: system.curve for system in systems if system.curve},
        )  # fmt: skip
        for name, texts in answers.items():
            own = [scores[source, text] if text else Scores() for source, text in zip(sources, texts, strict=True)]
            report.measure(name, statistics(texts, own))
            for key, metric in metrics.overlap_metrics().items():
                report.measure(name, {key: metrics.overlap(metric, [text or "" for text in texts], references)})
                report.signatures[key] = str(metric.get_signature()) if any(references) else None
            for case, text, score in zip(cases.chosen, texts, own, strict=True):
                numbers = asdict(score)
                report.samples.append(Sample(name, case.source, case.reference, text, numbers.pop("spans"), numbers))
        report.save(config.output)
    return report


def statistics(texts: Sequence[str | None], scores: Sequence[Scores]) -> dict[str, metrics.Statistic]:
    return {
        "coverage": metrics.mean([text is not None for text in texts]),
        "ppl": metrics.perplexity([score.loss for score in scores], [score.tokens for score in scores]),
        **{f"distinct_{n}": metrics.distinct([text or "" for text in texts], n) for n in (1, 2)},
        **{name: metrics.mean([getattr(score, name) for score in scores]) for name in MEANS},
    }
