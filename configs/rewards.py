"""Three example rewards. Train with one as in: dajare train --reward.custom '{function: configs/rewards.py:short}'"""

import re
from collections.abc import Sequence

KATAKANA = re.compile("[ァ-ヴ]")


def short(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
    """At most five characters are added."""
    return [float(len(rewrite) - len(source) <= 5) for source, rewrite in zip(sources, rewrites, strict=True)]


def katakana(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
    """The addition holds katakana."""
    pairs = zip(sources, rewrites, strict=True)
    return [float(len(KATAKANA.findall(rewrite)) > len(KATAKANA.findall(source))) for source, rewrite in pairs]


def opening(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
    """The addition comes before the speaker's first word."""
    return [float(rewrite.endswith(source)) for source, rewrite in zip(sources, rewrites, strict=True)]
