"""The metrics that need no model, and their intervals.

A statistic is a function of how often each sentence is counted, so that one bootstrap serves them all.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from dajare_rl.japanese import words_of

RESAMPLES = 1000
Statistic = Callable[[NDArray[np.float64]], float]
"""It gives NaN where it has nothing to go on."""


@dataclass(frozen=True)
class Estimate:
    value: float | None = None
    interval: tuple[float, float] | None = None
    """95%."""

    def exp(self) -> "Estimate":
        """From a loss for each token to a perplexity."""
        interval = self.interval and (math.exp(self.interval[0]), math.exp(self.interval[1]))
        return Estimate(None if self.value is None else math.exp(self.value), interval)


def estimate(statistic: Statistic, sentences: int, seed: int) -> Estimate:
    """The percentile bootstrap. Its ends are values that the statistic took, so they never leave its scale."""
    if math.isnan(value := statistic(np.ones(sentences))):
        return Estimate()
    if sentences == 1:
        return Estimate(value)
    rng = np.random.default_rng(seed)
    counts = (np.bincount(rng.integers(sentences, size=sentences), minlength=sentences) for _ in range(RESAMPLES))
    values = np.array([statistic(count.astype(np.float64)) for count in counts])
    low, high = np.nanquantile(values, [0.025, 0.975])
    return Estimate(value, (float(low), float(high)))


def ratio(tops: Sequence[float], bottoms: Sequence[float]) -> Statistic:
    top, bottom = np.array(tops, np.float64), np.array(bottoms, np.float64)
    return lambda counts: float(counts @ top / total) if (total := counts @ bottom) else math.nan


def mean(values: Sequence[float | None]) -> Statistic:
    """Over the values that are not None."""
    return ratio([value or 0.0 for value in values], [value is not None for value in values])


def distinct(texts: Sequence[str], n: int) -> float | None:
    """Distinct character n-grams as a share of all. It has no interval: a resample repeats texts, which lowers it."""
    grams = [text[start : start + n] for text in texts for start in range(len(text) - n + 1)]
    return len(set(grams)) / len(grams) if grams else None


def rep(text: str) -> int:
    """How many words are repeats of an earlier one. Punctuation and single hiragana are not words here."""
    words = [word.surface for word in words_of(text) if not regex.fullmatch(r"\p{Hiragana}|\W+", word.surface)]
    return len(words) - len(set(words))


def overlap(metric: Metric, texts: Sequence[str], references: Sequence[str | None]) -> Statistic:
    """BLEU or chrF from 0 to 100, over the texts that have a reference."""
    rows = [row for row, reference in enumerate(references) if reference]
    if not rows:
        return lambda counts: math.nan
    # sacreBLEU's own bootstrap uses these two methods. We cannot call it: it fails if a resample scores 0.
    matches = np.array(
        metric._extract_corpus_statistics([texts[row] for row in rows], [list(filter(None, references))])
    )
    return lambda counts: (
        float(metric._compute_score_from_stats((counts[rows] @ matches).tolist()).score)
        if counts[rows].any()
        else math.nan
    )


def overlap_metrics() -> dict[str, Metric]:
    """sacreBLEU's default tokenizer cuts at spaces, and would take a Japanese sentence for one word."""
    return {"bleu": BLEU(tokenize="char"), "chrf": CHRF()}
