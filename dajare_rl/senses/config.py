"""How usages are embedded and clustered."""

from dataclasses import dataclass
from typing import Literal, get_args

from dajare_rl.assets import SENTENCE_ENCODER
from dajare_rl.errors import require, require_seed

MAX_USAGES = 10_000
"""Ward holds the distance of every pair twice, which at this size is 0.8 GB."""
MAX_CLUSTERS = 100
Method = Literal["kmeans", "ward"]
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True, kw_only=True)
class SenseConfig:
    clusters: int | None = None
    """The number of senses. Without it, the number with the best silhouette is taken."""
    method: Method = "kmeans"
    """k-means, or Ward's hierarchical clustering."""
    encoder: str = SENTENCE_ENCODER
    """A Hugging Face name or a folder."""
    layer: int = -2
    """The encoder's layer: 0 is its input, and -1 its last."""
    neighbourhood: int = 6
    """Tokens within this many characters are averaged with the word's own. 0 is the clustering paper's method."""
    sample: int | None = None
    """Cluster only this many usages, from texts taken at random."""
    seed: int = 0
    """For k-means, the sample and the random baseline."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        require(self, f"from 1 to {MAX_CLUSTERS}", lambda n: n is None or 1 <= n <= MAX_CLUSTERS, "clusters")
        require(self, f"from 1 to {MAX_USAGES:,}", lambda n: n is None or 1 <= n <= MAX_USAGES, "sample")
        require(self, " or ".join(METHODS), lambda name: name in METHODS, "method")
        require(self, "0 or more", lambda n: n >= 0, "neighbourhood")
        require_seed(self.seed)
