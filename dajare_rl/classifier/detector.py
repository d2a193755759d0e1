"""Say whether a text is a pun, how sure that is, and where the pun lies."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from dajare_rl.assets import ASSETS, DETECTORS
from dajare_rl.classifier import window_cpdn
from dajare_rl.classifier.checkpoint import Architecture, Checkpoint
from dajare_rl.classifier.features import GUESSED
from dajare_rl.classifier.windows import Arrays, encode_candidates
from dajare_rl.errors import DajareError
from dajare_rl.japanese import Span, is_japanese
from dajare_rl.phonetics.echoes import find_echoes_of
from dajare_rl.phonetics.hearings import hear, read_lines
from dajare_rl.phonetics.lines import Floats, Ints, Lines

BUNDLED = ASSETS / "detector"
MAX_CHARACTERS = 20_000
THRESHOLD = 0.5
_BATCH = 256
_BATCH_CHARACTERS = 40_000
_BLAS_LOCK = threading.Lock()  # the limit is the whole process's, so two at once would restore the wrong one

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

    lines: Lines
    arrays: Arrays
    owners: Ints
    """For each row, the index of its text."""
    places: tuple[Ints, Ints] | None = None
    """For each row of the default network, the first and the last beat (2, N) of its two sides."""


def view(texts: Sequence[str], architecture: Architecture) -> Views:
    japanese = [text if is_japanese(text) else "" for text in texts]
    if architecture != "window-cpdn":
        from dajare_rl.classifier.cpdn import encode_readings

        lines = read_lines(japanese)
        arrays, owners = encode_readings(lines.readings(range(len(texts))))
        return Views(lines, arrays, np.array(owners, np.intp))
    # A final です is left out like final punctuation, so that adding one cannot change the answer.
    lines = hear(japanese, without="です")
    arrays, first, last = encode_candidates(lines)
    return Views(lines, arrays, lines.texts_of(lines.owners[first[0]]), (first, last))


def batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Enough text at a time to spread the cost of NumPy's calls, and little enough to bound the memory."""
    if isinstance(texts, str):
        raise DajareError("the detector takes a list of texts; put the one text in a list")
    start, size = 0, 0
    for end, length in enumerate(map(len, texts), 1):
        if length > MAX_CHARACTERS:
            raise DajareError(f"a text of {length:,} characters is over the limit of {MAX_CHARACTERS:,}; split it")
        size += length + 1
        if size >= _BATCH_CHARACTERS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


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
        return [score for batch in batches(texts) for score in self._judge(batch)[1].tolist()]

    def detect(self, texts: Sequence[str]) -> list[Detection]:
        detections: list[Detection] = []
        for batch in batches(texts):
            views, scores, rows = self._judge(batch)
            lines, is_pun, heard = views.lines, scores >= THRESHOLD, np.arange(len(batch))
            puns = np.flatnonzero(is_pun).tolist()
            spans: dict[int, tuple[Span, ...]]
            if views.places:
                first, last = (beats[:, rows[is_pun]] for beats in views.places)
                spans = dict(zip(puns, zip(*map(lines.spans, first, last), strict=True), strict=True))
                heard[is_pun] = lines.line_of[lines.owners[first[0]]]
            else:  # the paper's networks name no place
                echoes = zip(puns, find_echoes_of([batch[n] for n in puns]), strict=True)
                spans = {n: (own[0].first, own[0].second) for n, own in echoes if own}
            found = [spans.get(n, ()) for n in range(len(batch))]
            detections += map(Detection, batch, is_pun.tolist(), scores.tolist(), lines.readings(heard.tolist()), found)
        return detections

    def _judge(self, texts: Sequence[str]) -> tuple[Views, Floats, Ints]:
        """The views, and for each text its score and the row that gave it."""
        views = view(texts, self.checkpoint.architecture)
        logits = np.zeros(len(views.owners))
        for start in range(0, len(logits), _BATCH):
            rows = slice(start, start + _BATCH)
            logits[rows] = self._network({name: array[rows] for name, array in views.arrays.items()})
        by_row = 0.5 + 0.5 * np.tanh((self.checkpoint.slope * logits + self.checkpoint.intercept) / 2)
        scores, best = np.zeros(len(texts)), np.full(len(texts), len(logits))
        np.fmax.at(scores, views.owners, by_row)
        winners = np.flatnonzero(by_row == scores[views.owners])
        np.minimum.at(best, views.owners[winners], winners)
        return views, scores, best


def _window_network(checkpoint: Checkpoint) -> Network:
    weights, shapes, pools = checkpoint.weights, window_cpdn.SHAPES, ThreadpoolController()

    def run(batch: Arrays) -> NDArray[np.float32]:
        # On matrices this small a second BLAS thread gains nothing, and then spins on its core through the alignment.
        with _BLAS_LOCK, pools.limit(limits=1, user_api="blas"):
            logits: NDArray[np.float32] = window_cpdn.decide(np, weights, window_cpdn.embed(np, weights, batch), batch)
        return logits

    def run_format_1(batch: Arrays) -> NDArray[np.float32]:
        """These weights get the features and the kinds of candidate that they were trained on. NaN is no verdict."""
        features = batch["features"]
        return np.where(features[:, GUESSED], np.nan, run(batch | {"features": features[:, :GUESSED]}))

    format_1 = shapes | {"features.weight": (GUESSED, shapes["features.weight"][1])}
    if _shapes(checkpoint) == format_1:
        return run_format_1
    _check_shapes(checkpoint, shapes)
    return run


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


def _shapes(checkpoint: Checkpoint) -> dict[str, tuple[int, ...]]:
    return {name: w.shape for name, w in checkpoint.weights.items()}


def _check_shapes(checkpoint: Checkpoint, shapes: Mapping[str, tuple[int, ...]]) -> None:
    if _shapes(checkpoint) != shapes:
        raise DajareError(f"the detector's weights are not those of a {checkpoint.architecture}; train it again")
