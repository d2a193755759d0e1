"""Cluster vectors, and score clusters against labels. Nothing here knows of words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize

from dajare_rl.senses.config import Method
from dajare_rl.senses.vectors import Vectors

Clusters = NDArray[np.intp]
"""[usages], numbered from 0, the largest cluster first."""
DIMENSIONS = 10
MOST_CHOSEN = 8
CLUSTER_COST = 0.02
"""What one more cluster must add to the silhouette, which on a few dozen usages otherwise keeps rising."""


def project(vectors: Vectors) -> Vectors:
    """The direction of each vector in the first principal components, [usages, DIMENSIONS].

    What all usages share is the word itself, and centring takes it out. The small components are mostly noise.
    """
    distinct, rows = np.unique(vectors, axis=0, return_inverse=True)
    points = np.zeros((len(distinct), DIMENSIONS), np.float32)
    if width := min(DIMENSIONS, len(distinct) - 1, distinct.shape[1]):
        points[:, :width] = normalize(PCA(width, random_state=0).fit_transform(normalize(distinct)))
    return points[rows]


def count_distinct(points: Vectors) -> int:
    return len(np.unique(points, axis=0))


def cluster(points: Vectors, count: int | None, method: Method, seed: int) -> Clusters:
    """`count` clusters, or as many as there are distinct points. With no count, the one with the best silhouette."""
    distinct = count_distinct(points)
    # A silhouette needs two clusters, and one with two members.
    counts = [min(count, distinct)] if count else range(2, min(MOST_CHOSEN, distinct, len(points) - 1) + 1)
    if max(counts, default=1) == 1:
        return np.zeros(len(points), np.intp)
    if method == "ward":
        choices = [AgglomerativeClustering(k, linkage="ward").fit_predict(points) for k in counts]
    else:
        choices = [KMeans(k, n_init=10, random_state=seed).fit_predict(points) for k in counts]
    best = choices[0] if len(choices) == 1 else max(choices, key=lambda choice: _merit(points, choice))
    _, firsts, members, sizes = np.unique(best, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((firsts, -sizes)))[members]


def typicality(points: Vectors, clusters: Clusters) -> Vectors:
    """Each point's cosine to the centre of its cluster."""
    centres = normalize([points[clusters == number].mean(0) for number in range(clusters.max() + 1)])
    cosines: Vectors = (points * centres[clusters]).sum(1)
    return cosines


def entropy_and_purity(clusters: Clusters, labels: Sequence[str]) -> tuple[float, float]:
    """The entropy of the labels within a cluster, in bits, and the share that have their cluster's commonest label."""
    table = contingency_matrix(labels, clusters)  # [labels, clusters]
    surprise = np.log2(table.sum(0) / np.maximum(table, 1))
    return float((table * surprise).sum() / len(labels)), float(table.max(0).sum() / len(labels))


def _merit(points: Vectors, clusters: Clusters) -> float:
    with config_context(working_memory=64):  # megabytes of distances at a time
        return float(silhouette_score(points, clusters) - CLUSTER_COST * clusters.max())
