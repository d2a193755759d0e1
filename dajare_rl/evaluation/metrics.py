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


def estimate(statistic: Statistic, sentences: int, seed: int) -> Estimate:
    """The percentile bootstrap, moved by its own bias: a resample repeats sentences, which lowers Distinct-N."""
    if math.isnan(value := statistic(np.ones(sentences))):
        return Estimate()
    rng = np.random.default_rng(seed)
    counts = (np.bincount(rng.integers(sentences, size=sentences), minlength=sentences) for _ in range(RESAMPLES))
    values = np.array([statistic(count.astype(np.float64)) for count in counts])
    values = values[~np.isnan(values)]
    low, high = np.clip(np.quantile(values, [0.025, 0.975]) - values.mean() + value, 0 if value >= 0 else None, None)
    return Estimate(value, (float(low), float(high)))


def ratio(tops: Sequence[float], bottoms: Sequence[float]) -> Statistic:
    top, bottom = np.array(tops, np.float64), np.array(bottoms, np.float64)
    return lambda counts: float(counts @ top / total) if (total := counts @ bottom) else math.nan


def mean(values: Sequence[float | None]) -> Statistic:
    """Over the values that are not None."""
    return ratio([value or 0.0 for value in values], [value is not None for value in values])


def perplexity(losses: Sequence[float], tokens: Sequence[int]) -> Statistic:
    """Of all the tokens together, from each text's negative log-probability."""
    per_token = ratio(losses, tokens)
    return lambda counts: math.exp(per_token(counts))


def distinct(texts: Sequence[str], n: int) -> Statistic:
    """Distinct character n-grams as a share of all, over all the texts."""
    ids: dict[str, int] = {}
    found = [
        (row, ids.setdefault(text[start : start + n], len(ids)))
        for row, text in enumerate(texts)
        for start in range(len(text) - n + 1)
    ]
    rows, grams = np.array(found, np.int64).reshape(-1, 2).T

    def statistic(counts: NDArray[np.float64]) -> float:
        uses = np.bincount(grams, counts[rows])
        return float(np.count_nonzero(uses) / total) if (total := uses.sum()) else math.nan

    return statistic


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
