"""Find a word's usages and cluster them by sense. torch is imported only when an encoder is loaded."""

from dajare_rl.senses.config import MAX_USAGES, SenseConfig
from dajare_rl.senses.induction import Score, Senses, cluster_senses
from dajare_rl.senses.usages import Usage, find_usages

__all__ = ["MAX_USAGES", "Score", "SenseConfig", "Senses", "Usage", "cluster_senses", "find_usages"]
