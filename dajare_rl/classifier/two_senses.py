"""Wordplay on one spelling in two senses, such as 帽子をかけて電話をかけた, which the ear takes for a repeat."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from dajare_rl.classifier.detector import Detection, Detector
from dajare_rl.senses.repeats import find_repeats

if TYPE_CHECKING:
    from dajare_rl.senses.meter import SenseMeter

_LOCK = threading.Lock()  # a tokenizer changes its own settings at each call


class TwoSenseDetector(Detector):
    """A detector that also accepts one spelling in two senses.

    It imports torch and loads its encoder, which is a download, at the first text that repeats a word.
    """

    @cached_property
    def meter(self) -> "SenseMeter":
        from dajare_rl.senses.meter import SenseMeter

        return SenseMeter()

    def score(self, texts: Sequence[str]) -> list[float]:
        return [detection.score for detection in self.detect(texts)]

    def detect(self, texts: Sequence[str]) -> list[Detection]:
        detections = super().detect(texts)
        repeats = [(n, own) for n, one in enumerate(detections) if not one.is_pun for own in find_repeats(one.text)]
        if not repeats:
            return detections
        with _LOCK:
            chances = self.meter.chances([repeat for _, repeat in repeats])
        for (n, repeat), score in zip(repeats, chances, strict=True):
            if score > detections[n].score:
                spans = tuple((word.start, word.end) for word in (repeat.first, repeat.second)) if score >= 0.5 else ()
                detections[n] = replace(detections[n], is_pun=bool(spans), score=score, spans=spans)
        return detections
