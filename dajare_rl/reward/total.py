"""The weighted sum of the reward's parts, the user's own among them."""

import math
import pkgutil
import runpy
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from dajare_rl.classifier import Detector
from dajare_rl.errors import DajareError, first_line
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.reward.config import RewardConfig
from dajare_rl.reward.judge import Judge
from dajare_rl.reward.parts import RewardFunction, length_reward, pun_reward, quality_reward
from dajare_rl.reward.similarity import similarity_reward


@dataclass(frozen=True)
class Reward:
    parts: dict[str, tuple[float, RewardFunction]]
    """Each part's weight and function, by name."""

    def __call__(self, sources: Sequence[str], rewrites: Sequence[str | None]) -> dict[str, list[float]]:
        """`reward`, and each part unweighted as `reward_NAME`.

        An unfinished or empty rewrite is not shown to the parts. It gets 0, or the batch's lowest reward if lower.
        """
        pairs = list(zip(sources, rewrites, strict=True))
        written = list(dict.fromkeys((source, text) for source, text in pairs if text))
        columns: dict[str, dict[tuple[str, str | None], float]] = {}
        for name, (_, function) in self.parts.items():
            columns[name] = dict(zip(written, _checked(name, function, written), strict=True))
        totals = {pair: sum(self.parts[name][0] * columns[name][pair] for name in columns) for pair in written}
        lowest = min([0.0, *totals.values()])
        scores = {f"reward_{name}": [column.get(pair, 0.0) for pair in pairs] for name, column in columns.items()}
        return {"reward": [totals[source, text] if text else lowest for source, text in pairs]} | scores


def _checked(name: str, function: RewardFunction, pairs: Sequence[tuple[str, str]]) -> list[float]:
    if not pairs:
        return []
    try:
        values = [float(value) for value in function([source for source, _ in pairs], [text for _, text in pairs])]
    except Exception as error:
        raise DajareError(f"the reward {name} failed: {type(error).__name__}: {first_line(error)}") from error
    if len(values) != len(pairs):
        raise DajareError(f"the reward {name} gave {len(values)} numbers for {len(pairs)} rewrites")
    for value, (_, text) in zip(values, pairs, strict=True):
        if not math.isfinite(value):
            raise DajareError(f"the reward {name} gave {value} for {text!r}")
    return values


def load_function(reference: str) -> RewardFunction:
    """The function named by `file.py:name` or `module:name`."""
    where, _, name = reference.rpartition(":")
    try:
        found = runpy.run_path(where)[name] if where.endswith(".py") else pkgutil.resolve_name(reference)
    except Exception as error:
        raise DajareError(f"cannot load the reward {reference}: {type(error).__name__}: {first_line(error)}") from error
    if not callable(found):
        raise DajareError(f"the reward {reference} is not a function; write file.py:name or module:name")
    function: RewardFunction = found
    return function


def build_reward(config: RewardConfig, judge: Judge, lexicon: Lexicon, device: torch.device) -> Reward:
    parts: dict[str, tuple[float, RewardFunction]] = {}
    for custom in config.custom:
        name = custom.function.rpartition(":")[2]
        if name in parts or name in config.built_in:
            raise DajareError(f"two rewards are named {name}; rename the function")
        parts[name] = (custom.weight, load_function(custom.function))
    if config.pun:
        parts["pun"] = (config.pun, pun_reward(Detector.load(config.detector)))
    if config.similarity:
        parts["similarity"] = (config.similarity, similarity_reward(config.encoder, device))
    if config.length:
        parts["length"] = (config.length, length_reward)
    if config.quality:
        parts["quality"] = (config.quality, quality_reward(judge, lexicon))
    if not parts:
        raise DajareError("every reward weight is 0, so there is nothing to learn")
    return Reward(parts)
