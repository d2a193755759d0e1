"""The pun, length and quality rewards."""

from collections.abc import Callable, Sequence

from dajare_rl.classifier import Detector
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.reward.judge import Judge

RewardFunction = Callable[[Sequence[str], Sequence[str]], Sequence[float]]
FREE_CHARACTERS = 10
FADE_CHARACTERS = 20


def pun_reward(detector: Detector) -> RewardFunction:
    """Only an echo that the rewrite brings counts, so a copy of a sentence that already rhymes earns nothing."""

    def pun(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
        distinct = list(dict.fromkeys(sources))
        before = dict(zip(distinct, detector.score(distinct), strict=True))
        return [max(0.0, after - before[own]) for own, after in zip(sources, detector.score(rewrites), strict=True)]

    return pun


def length_reward(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
    """A short addition is free. A longer one, or a loss, fades the reward to 0."""
    rewards = []
    for source, rewrite in zip(sources, rewrites, strict=True):
        growth = len(rewrite) - len(source)
        excess = max(-growth / len(source), (growth - FREE_CHARACTERS) / FADE_CHARACTERS, 0)
        rewards.append(max(0.0, 1.0 - excess))
    return rewards


def quality_reward(judge: Judge, lexicon: Lexicon) -> RewardFunction:
    """The judge learned from legal edits, and a policy that writes freely could fool it. Any other rewrite gets 0."""

    def quality(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
        wanted = set(zip(sources, rewrites, strict=True))
        legal = (pun for source in dict.fromkeys(sources) if judge.fits(source) for pun in lexicon.puns(source, "auto"))
        puns = [pun for pun in legal if (pun.edit.source, pun.edit.rewrite) in wanted]
        scores = {(pun.edit.source, pun.edit.rewrite): own for pun, own in zip(puns, judge.score(puns), strict=True)}
        return [scores.get(pair, 0.0) for pair in zip(sources, rewrites, strict=True)]

    return quality
