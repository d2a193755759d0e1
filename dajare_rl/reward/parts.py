"""The pun, length and quality rewards."""

from collections.abc import Callable, Sequence

from dajare_rl.classifier import Detector
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.verify import Pun, verify
from dajare_rl.reward.judge import Judge

RewardFunction = Callable[[Sequence[str], Sequence[str]], Sequence[float]]
FREE_CHARACTERS = 10
FADE_CHARACTERS = 20


def pun_reward(detector: Detector) -> RewardFunction:
    """Only an echo that the rewrite brings counts, so a copy of a sentence that already rhymes earns nothing."""

    def pun(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
        scores = zip(detector.score(sources), detector.score(rewrites), strict=True)
        return [max(0.0, after - before) for before, after in scores]

    return pun


def length_reward(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
    """A short addition is free. A longer one, or a loss, fades the reward to 0."""
    rewards = []
    for source, rewrite in zip(sources, rewrites, strict=True):
        growth = len(rewrite) - len(source)
        excess = max(-growth / len(source), (growth - FREE_CHARACTERS) / FADE_CHARACTERS, 0)
        rewards.append(max(0.0, 1.0 - excess))
    return rewards


def judged(
    judge: Judge, lexicon: Lexicon, sources: Sequence[str], rewrites: Sequence[str]
) -> list[tuple[Pun | None, float]]:
    """The judge learned from verified rewrites alone, so it is never asked about any other. Those score 0."""
    plans = (lexicon.plans(source) if judge.fits(source) else () for source in sources)
    puns = verify(zip(sources, rewrites, plans, strict=True))
    scores = iter(judge.score([pun for pun in puns if pun]))
    return [(pun, next(scores) if pun else 0.0) for pun in puns]


def quality_reward(judge: Judge, lexicon: Lexicon) -> RewardFunction:
    return lambda sources, rewrites: [score for _, score in judged(judge, lexicon, sources, rewrites)]
