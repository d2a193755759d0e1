import numpy as np
import pytest

from dajare_rl.senses.clustering import cluster, entropy_and_purity, project, typicality

SIZES = [12, 30, 20, 8]


@pytest.fixture
def blobs():
    """Four tight groups, all far from the origin in one direction, as usages of one word are."""
    rng = np.random.default_rng(0)
    centres = np.repeat(np.eye(4, 32), SIZES, axis=0)
    return (5 + centres + rng.normal(0, 0.05, centres.shape)).astype(np.float32)


@pytest.mark.parametrize("count", [4, None])
@pytest.mark.parametrize("method", ["ward", "kmeans"])
def test_groups_are_found_and_numbered_by_size(blobs, method, count):
    assert cluster(project(blobs), count, method, 0).tolist() == np.repeat([2, 0, 1, 3], SIZES).tolist()


@pytest.mark.parametrize("method", ["ward", "kmeans"])
@pytest.mark.parametrize(
    ("rows", "count", "expected"),
    [
        ([0], None, [0]),
        ([0, 1], None, [0, 0]),
        ([0, 1], 2, [0, 1]),
        ([0, 0, 0], None, [0, 0, 0]),
        ([0, 1, 1], 3, [1, 0, 0]),
    ],
)
def test_few_points_and_copies(method, rows, count, expected):
    assert cluster(project(np.eye(3, dtype=np.float32)[rows]), count, method, 0).tolist() == expected


def test_the_point_between_the_others_is_the_most_typical():
    points = np.array([[0.6, 0.8], [1, 0], [0.6, -0.8], [0, 1]], np.float32)
    assert typicality(points, np.array([0, 0, 0, 1])) == pytest.approx([0.6, 1, 0.6, 1])


@pytest.mark.parametrize(
    ("clusters", "labels", "expected"),
    [
        ([0, 0, 1, 1], "bbaa", (0, 1)),
        ([0, 0, 0, 0], "abcd", (2, 0.25)),
        ([0, 0, 0, 0, 1, 1], "aaabab", (4 / 6 * 0.811278 + 2 / 6, 4 / 6)),
    ],
)
def test_entropy_in_bits_and_purity(clusters, labels, expected):
    assert entropy_and_purity(np.array(clusters), list(labels)) == pytest.approx(expected)
