"""From a word and some texts to the word's senses."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from dajare_rl.errors import DajareError
from dajare_rl.senses.clustering import cluster, count_distinct, entropy_and_purity, project, typicality
from dajare_rl.senses.config import MAX_USAGES, METHODS, Method, SenseConfig
from dajare_rl.senses.usages import Usage, find_usages
from dajare_rl.senses.vectors import Vectors, contextual_vectors, feature_vectors, load_encoder, neighbour_vectors

if TYPE_CHECKING:
    from dajare_rl.models.encoders import TokenEncoder

RANDOM_RUNS = 10


@dataclass(frozen=True)
class Score:
    vectors: str
    """`random`, `features`, `neighbours` or `contextual`."""
    method: Method
    entropy: float
    """Of the labels within a cluster, in bits. 0 is best."""
    purity: float
    """The share of labelled usages that have their cluster's commonest label. 1 is best."""


@dataclass(frozen=True)
class Senses:
    """`clusters`, `typicality`, `points` and `labels` hold one item for each of `usages`."""

    word: str
    usages: list[Usage]
    clusters: list[int]
    """Numbered from 0, the largest first."""
    typicality: list[float]
    """The cosine to the centre of the cluster."""
    points: list[tuple[float, float]]
    """The place in the 2-D plot."""
    labels: list[str | None]
    scores: list[Score]
    """For each kind of vector and each method, with the same number of clusters. Empty without labels."""

    @property
    def count(self) -> int:
        return max(self.clusters) + 1

    def typical(self, cluster: int, n: int = 3) -> list[Usage]:
        """The usages nearest to the centre of a cluster, without copies of one sentence."""
        members = [row for row, own in enumerate(self.clusters) if own == cluster]
        examples: dict[tuple[str, str], Usage] = {}
        for row in sorted(members, key=lambda row: -self.typicality[row]):
            examples.setdefault(self.usages[row].sides(), self.usages[row])
        return list(examples.values())[:n]


def cluster_senses(
    word: str | Sequence[str],
    texts: Sequence[str],
    config: SenseConfig | None = None,
    labels: Sequence[str | None] | None = None,
    encoder: "TokenEncoder | None" = None,
) -> Senses:
    """Cluster the usages of a word, or of several spellings of one.

    `labels` has a sense or None for each text, and is used only for `scores`. `encoder` saves loading the config's.
    """
    config = config or SenseConfig()
    spellings = [word] if isinstance(word, str) else list(word)
    if not spellings:
        raise DajareError("name a word to look for")
    if labels is not None and len(labels) != len(texts):
        raise DajareError(f"{len(texts):,} texts need as many labels, not {len(labels):,}")
    name = spellings[0].strip()
    usages = _collect(spellings, texts, config)
    own_labels = [labels[usage.index] or None if labels else None for usage in usages]
    if labels is not None and not any(own_labels):
        raise DajareError(f"no text with a usage of {name} has a label")

    encoder = encoder or load_encoder(config.encoder, config.device)
    points = project(contextual_vectors([name] * len(usages), usages, encoder, config.layer, config.neighbourhood))
    if (distinct := count_distinct(points)) < (config.clusters or 1):
        raise DajareError(f"the usages of {name} are copies of {distinct}, too few for {config.clusters} clusters")
    clusters = cluster(points, config.clusters, config.method, config.seed)
    scores = []
    if labels is not None:
        spaces = {
            "features": project(feature_vectors(usages)),
            "neighbours": project(neighbour_vectors(usages, encoder, config.layer)),
            "contextual": points,
        }
        scores = _compare(spaces, own_labels, int(clusters.max()) + 1, config.seed)
    flat = [(x, y) for x, y in points[:, :2].tolist()]
    return Senses(name, usages, clusters.tolist(), typicality(points, clusters).tolist(), flat, own_labels, scores)


def _collect(spellings: Sequence[str], texts: Sequence[str], config: SenseConfig) -> list[Usage]:
    """The search stops at the limit, so that a huge file is refused quickly."""
    order = random.Random(config.seed).sample(range(len(texts)), len(texts)) if config.sample else None
    usages = list(islice(find_usages(spellings, texts, order), config.sample or MAX_USAGES + 1))
    name = spellings[0]
    if not usages:
        raise DajareError(f"{name} never occurs as a word of its own in that spelling")
    if len(usages) > MAX_USAGES:
        raise DajareError(f"{name} has more usages than the limit of {MAX_USAGES:,}; take some of them with --sample N")
    if len(usages) < (config.clusters or 1):
        found = "1 usage" if len(usages) == 1 else f"{len(usages)} usages"
        raise DajareError(f"{name} has only {found}, fewer than the {config.clusters} clusters asked for")
    return sorted(usages, key=lambda usage: (usage.index, usage.span))


def _compare(spaces: dict[str, Vectors], labels: Sequence[str | None], count: int, seed: int) -> list[Score]:
    rows = [row for row, label in enumerate(labels) if label]
    known = [label for label in labels if label]
    draws = np.random.default_rng(seed).integers(count, size=(RANDOM_RUNS, len(rows)), dtype=np.intp)
    chance = np.mean([entropy_and_purity(draw, known) for draw in draws], axis=0).tolist()
    return [Score("random", method, *chance) for method in METHODS] + [
        Score(name, method, *entropy_and_purity(cluster(points, count, method, seed)[rows], known))
        for name, points in spaces.items()
        for method in METHODS
    ]
