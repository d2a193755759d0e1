"""Say whether a text is a pun, how sure that is, and where the pun lies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dajare_rl.assets import ASSETS, DETECTORS
from dajare_rl.classifier import window_cpdn
from dajare_rl.classifier.checkpoint import Architecture, Checkpoint
from dajare_rl.classifier.windows import Arrays, Candidate, encode_candidates, find_candidates
from dajare_rl.errors import DajareError
from dajare_rl.phonetics import find_echoes, is_japanese
from dajare_rl.phonetics.lines import Parse, parse_text
from dajare_rl.phonetics.words import Span

BUNDLED = ASSETS / "detector"
MAX_CHARACTERS = 20_000
THRESHOLD = 0.5
_BATCH = 256

Network = Callable[[Arrays], NDArray[np.float32]]


@dataclass(frozen=True)
class Detection:
    text: str
    is_pun: bool
    score: float
    """The chance of a pun, if puns and ordinary sentences are equally common. 0 if no sound comes twice."""
    reading: str
    """In katakana, as the pun needs it read."""
    spans: tuple[Span, ...]
    """For a pun, the (start, end) of its two halves in `text`. A superposed pun has the same span twice."""


@dataclass(frozen=True)
class Views:
    """What a network sees of some texts: any number of rows for each."""

    parses: list[Parse | None]
    arrays: Arrays
    owners: list[int]
    """For each row, the index of its text."""
    candidates: list[Candidate]
    """For each row of the default network, where it came from."""


def view(texts: Sequence[str], architecture: Architecture) -> Views:
    for text in texts:
        if len(text) > MAX_CHARACTERS:
            raise DajareError(f"a text of {len(text):,} characters is over the limit of {MAX_CHARACTERS:,}; split it")
    parses = [parse_text(text) if is_japanese(text) else None for text in texts]
    if architecture != "window-cpdn":
        from dajare_rl.classifier.cpdn import encode_readings

        return Views(parses, *encode_readings([parse.reading() if parse else "" for parse in parses]), [])
    found = [find_candidates(parse) if parse else [] for parse in parses]
    candidates = [candidate for own in found for candidate in own]
    return Views(parses, encode_candidates(candidates), [n for n, own in enumerate(found) for _ in own], candidates)


class Detector:
    """A text scores as its best row does. A detector holds no state, so threads can share one."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self._network = (
            _window_network(checkpoint) if checkpoint.architecture == "window-cpdn" else _paper_network(checkpoint)
        )

    @classmethod
    def load(cls, path: str | Path | None = None) -> "Detector":
        """The default detector, the paper's `cpdn` or `simple-cpdn`, or a folder that `train_classifier` wrote."""
        return cls(Checkpoint.load(DETECTORS.get(path, Path(path)) if isinstance(path, str) else path or BUNDLED))

    def score(self, texts: Sequence[str]) -> list[float]:
        """The scores of `detect`, without the work of finding spans. Unfinished sentences are fine."""
        return [score for batch in _batches(texts) for score in self._judge(batch)[1]]

    def detect(self, texts: Sequence[str]) -> list[Detection]:
        detections = []
        for batch in _batches(texts):
            views, scores, rows = self._judge(batch)
            for text, parse, score, row in zip(batch, views.parses, scores, rows, strict=True):
                spans: tuple[Span, ...] = ()
                if score >= THRESHOLD and views.candidates:
                    reading, spans = views.candidates[row].reading(), views.candidates[row].spans()
                else:
                    reading = parse.reading() if parse else ""
                    if score >= THRESHOLD and (echoes := find_echoes(text)):  # the paper's networks name no place
                        spans = echoes[0].first, echoes[0].second
                detections.append(Detection(text, score >= THRESHOLD, score, reading, spans))
        return detections

    def _judge(self, texts: Sequence[str]) -> tuple[Views, list[float], list[int]]:
        """The views, and for each text its score and the row that gave it."""
        views = view(texts, self.checkpoint.architecture)
        scores, rows = [0.0] * len(texts), [0] * len(texts)
        for start in range(0, len(views.owners), _BATCH):
            logits = self._network({name: array[start : start + _BATCH] for name, array in views.arrays.items()})
            calibrated = self.checkpoint.slope * logits.astype(np.float64) + self.checkpoint.intercept
            for row, score in enumerate((0.5 + 0.5 * np.tanh(calibrated / 2)).tolist(), start):
                if score > scores[views.owners[row]]:
                    scores[views.owners[row]], rows[views.owners[row]] = score, row
        return views, scores, rows


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    if isinstance(texts, str):
        raise DajareError("the detector takes a list of texts; put the one text in a list")
    return (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))


def _window_network(checkpoint: Checkpoint) -> Network:
    weights = checkpoint.weights
    _check_shapes(checkpoint, window_cpdn.SHAPES)
    return lambda batch: window_cpdn.decide(np, weights, window_cpdn.embed(np, weights, batch), batch)


def _paper_network(checkpoint: Checkpoint) -> Network:
    import torch

    from dajare_rl.classifier.cpdn import CPDN

    with torch.random.fork_rng(devices=[]):  # loading a reward must not move a training run's seed
        model = CPDN(simple=checkpoint.architecture == "simple-cpdn").eval()
    _check_shapes(checkpoint, {name: tuple(w.shape) for name, w in model.state_dict().items()})
    model.load_state_dict({name: torch.from_numpy(w) for name, w in checkpoint.weights.items()})

    @torch.inference_mode()
    def run(arrays: Arrays) -> NDArray[np.float32]:
        batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
        logits: NDArray[np.float32] = model(model.embed(batch)[0], batch).float().numpy()
        return logits

    return run


def _check_shapes(checkpoint: Checkpoint, shapes: Mapping[str, tuple[int, ...]]) -> None:
    if {name: w.shape for name, w in checkpoint.weights.items()} != shapes:
        raise DajareError(f"the detector's weights are not those of a {checkpoint.architecture}; train it again")
