"""The systems of an evaluation: the bundled ones, users' models and files of outputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import torch
import yaml

from dajare_rl.assets import MODELS
from dajare_rl.errors import DajareError
from dajare_rl.evaluation import baselines
from dajare_rl.evaluation.cases import Cases, read_outputs
from dajare_rl.evaluation.columns import reward_column
from dajare_rl.evaluation.config import BUNDLED_SYSTEMS, EvaluationConfig
from dajare_rl.generation.free_policy import FreePolicy
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.loading import load_policy
from dajare_rl.generation.policy import Policy
from dajare_rl.models.folder import BEST, locate, read_settings
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.reward.config import RewardConfig
from dajare_rl.reward.judge import Judge
from dajare_rl.rewriter import Rewriter
from dajare_rl.training.ppo.config import CONFIG
from dajare_rl.training.ppo.run_folder import METRICS, read_curve


@dataclass(frozen=True)
class System:
    name: str
    description: str
    answer: Callable[[Sequence[str]], Iterable[str | None]]
    rewarded: tuple[str, ...] = ()
    """The metrics that it was trained or ranked by, and that therefore flatter it."""
    curve: list[dict[str, Any]] = field(default_factory=list)
    """The lines of its training log."""
    is_yardstick: bool = False
    large_model: str | None = None


class Systems:
    """Models load when they are first asked, and only the latest stays in memory."""

    def __init__(self, config: EvaluationConfig, lexicon: Lexicon, judge: Judge, device: torch.device) -> None:
        self.config, self.lexicon, self.judge, self.device = config, lexicon, judge, device
        self._policy = lru_cache(maxsize=1)(self._load)

    def _load(self, model: str) -> Policy | FreePolicy:
        return load_policy(model, self.lexicon, self.judge.first_impressions, self.config.device)

    def named(self, cases: Cases) -> list[System]:
        """Those that the config asks for, and the references if every sentence has one. Names are made distinct."""
        config = self.config
        found = [self._bundled(name) for name in BUNDLED_SYSTEMS if name in config.systems]
        found += [system for model in config.model for system in self._of_model(model)]
        found += [_stored(path.stem, f"the file {path.name}", read_outputs(path, cases)) for path in config.outputs]
        found += [self._large_model()] if config.llm.url else []
        references = {case.source: case.reference for case in cases.chosen if case.reference}
        if len(references) == len(cases.chosen):
            found.append(replace(_stored("reference", "the reference puns", references), is_yardstick=True))
        distinct: dict[str, System] = {}
        for system in found:
            names = (system.name if n == 1 else f"{system.name}-{n}" for n in range(1, len(found) + 1))
            name = next(name for name in names if name not in distinct)
            distinct[name] = replace(system, name=name)
        return list(distinct.values())

    def _bundled(self, name: str) -> System:
        model = {"sft": "sft", "ours": "ppo"}.get(name.removesuffix("-sample"))
        if model:
            system = self._of_policy(name, model, ranked=not name.endswith("-sample"))
        elif name == "few-shot":
            system = self._prompted(name, self.config.few_shot_model)
        elif name == "insertion":
            system = System(name, "", lambda sources: baselines.insertion(self.lexicon, sources, self.config.seed))
        else:
            system = System(name, "", list, is_yardstick=True)
        return replace(system, description=BUNDLED_SYSTEMS[name])

    def _large_model(self) -> System:
        from dajare_rl.llm.baseline import rewrite

        llm = self.config.llm
        return System("llm", f"{llm.model}, asked for a pun", partial(rewrite, llm), large_model=llm.model)

    def _of_model(self, model: str) -> Iterator[System]:
        """A policy with plans is shown as `generate` uses it and as one sample. A free policy is only sampled."""
        where = Path(locate(model))
        name = model if model in MODELS else (where.parent if where.name == BEST else where).name
        decoding = read_settings(where).get("decoding")
        if decoding is None:
            yield self._prompted(name, model)
        elif decoding["plan"]:
            yield self._of_policy(f"{name}-sample", model, ranked=False)
            yield self._of_policy(name, model, ranked=True)
        else:
            yield self._of_policy(name, model, ranked=False, has_curve=True)

    def _prompted(self, name: str, model: str) -> System:
        locate(model)

        def answer(sources: Sequence[str]) -> baselines.Answers:
            return baselines.few_shot(LanguageModel.load(model), sources, self.config.seed, self.device)

        return System(name, f"{name}, shown three examples", answer)

    def _of_policy(self, name: str, model: str, ranked: bool, has_curve: bool = False) -> System:
        reward, curve = _training(model)
        rewarded = {"quality"} if ranked or reward.get("quality") else set()
        if reward.get("similarity"):
            rewarded |= {"content_kept", *(["similarity"] if reward["encoder"] == self.config.encoder else [])}
        if reward.get("pun") and reward.get("detector") == self.config.detector:
            rewarded.add("pun")
        rewarded |= {reward_column(own["function"]) for own in reward.get("custom", ()) if own["weight"]}

        def answer(sources: Sequence[str]) -> baselines.Answers:
            if ranked:
                return baselines.first_ranked(
                    Rewriter(self._policy(model), self.judge, self.lexicon), sources, self.config.seed
                )
            return baselines.one_sample(self._policy(model), sources, self.config.seed)

        description = "dajare generate with this policy" if ranked else "one sample from this policy"
        return System(name, description, answer, tuple(sorted(rewarded)), curve if ranked or has_curve else [])


def _stored(name: str, description: str, answers: dict[str, str]) -> System:
    return System(name, description, lambda sources: map(answers.get, sources))


def _training(model: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The reward and the log of the PPO run that a policy came from, as far as they lie with it."""
    where = Path(locate(model))
    run = where.parent if where.name == BEST else where
    try:
        curve = read_curve(run / METRICS) if (run / METRICS).is_file() else []
        if (run / CONFIG).is_file():
            return yaml.safe_load((run / CONFIG).read_bytes())["reward"], curve
    except (yaml.YAMLError, ValueError, KeyError, TypeError) as error:
        raise DajareError(f"the run in {run} has a damaged {CONFIG} or {METRICS}") from error
    return vars(RewardConfig()) if model == "ppo" else {}, curve
