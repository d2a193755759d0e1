"""Example rewards, for `reward.custom` in a config or `dajare evaluate --reward configs/rewards.py:short`."""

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


def inline(sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
    """The pun is worked into the sentence, and is no remark after it."""
    return [float(not rewrite.startswith(source)) for source, rewrite in zip(sources, rewrites, strict=True)]
