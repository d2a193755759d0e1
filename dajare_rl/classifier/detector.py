"""Say whether a text is a pun, how sure that is, and where the pun lies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dajare_rl.assets import DETECTORS
from dajare_rl.blas import one_blas_thread
from dajare_rl.classifier import window_cpdn
from dajare_rl.classifier.candidates import find_candidates
from dajare_rl.classifier.checkpoint import BUNDLED, Checkpoint
from dajare_rl.classifier.counts import Counts
from dajare_rl.classifier.features import Arrays, encode
from dajare_rl.errors import DajareError
from dajare_rl.japanese import Span, is_japanese, sensitive_topic
from dajare_rl.phonetics.echoes import find_echoes_of
from dajare_rl.phonetics.matches import Sides
from dajare_rl.phonetics.transcript import Floats, Ints, Transcript

MAX_CHARACTERS = 20_000
THRESHOLD = 0.5
_BATCH = 192
"""Rows. With more, the network's temporary arrays no longer fit in the processor's cache."""
_BATCH_CHARACTERS = 80_000
_FREE_SENTENCES, _MOST_SENTENCES = 2, 12
_PENALTY_WITHIN, _PENALTY_ACROSS = 1.2, 3.5
"""Logits that a row loses for each e-fold of sentences, if it lies in one sentence and if it joins two."""

Network = Callable[[Arrays], NDArray[np.float32]]


@dataclass(frozen=True)
class Detection:
    text: str
    is_pun: bool
    score: float
    """From 0 to 1, and at least `THRESHOLD` for a pun. It is 0 if the text has no candidate."""
    reading: str
    """In katakana, as the pun needs it read."""
    spans: tuple[Span, ...]
    """For a pun, the (start, end) of its two halves in `text`. A superposed pun has the same span twice."""

    @cached_property
    def sensitive(self) -> bool:
        """Whether the text speaks of something grave, so that a bot should not laugh at it.

        This costs as much as the verdict, so it waits until it is read. `sensitive_topics` is faster for many texts.
        """
        return sensitive_topic(self.text) is not None


@dataclass(frozen=True)
class Views:
    """What a network sees of some texts: any number of rows for each."""

    transcript: Transcript
    arrays: Arrays
    owners: Ints
    """For each row, the index of its text."""
    sides: Sides | None = None
    """For each row of the default network, the two stretches of its candidate."""


def view(texts: Sequence[str], counts: Counts | None) -> Views:
    """For the default network, or without counts for a network that sees whole readings."""
    japanese = [text if is_japanese(text) else "" for text in texts]
    if counts is None:
        from dajare_rl.classifier.cpdn import encode_readings

        transcript = Transcript(japanese)
        arrays, owners = encode_readings(transcript.readings(range(len(texts))))
        return Views(transcript, arrays, np.array(owners, np.intp))
    candidates = find_candidates(japanese, counts.ordinary)
    return Views(candidates.transcript, encode(candidates, counts), candidates.texts, candidates.matches.sides)


def batches(texts: Sequence[str], longest: int = MAX_CHARACTERS) -> Iterator[Sequence[str]]:
    """Enough text at a time to spread the cost of NumPy's calls, and little enough to bound the memory."""
    if isinstance(texts, str):
        raise DajareError("a list of texts is needed; put the one text in a list")
    start, size = 0, 0
    for end, length in enumerate(map(len, texts), 1):
        if length > longest:
            raise DajareError(f"a text of {length:,} characters is over the limit of {longest:,}; split it")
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
        """The default detector, the PPO paper's `cpdn` or `simple-cpdn`, or a folder that `train_classifier` wrote."""
        return cls(Checkpoint.load(DETECTORS.get(path, Path(path)) if isinstance(path, str) else path or BUNDLED))

    def score(self, texts: Sequence[str]) -> list[float]:
        """The scores of `detect`, without the work of finding spans. Unfinished sentences are fine."""
        return [score for batch in batches(texts) for score in sigmoid(self.judge(batch)[1]).tolist()]

    def detect(self, texts: Sequence[str]) -> list[Detection]:
        return [detection for batch in batches(texts) for detection in self._detect(batch)]

    def judge(self, texts: Sequence[str]) -> tuple[Views, Floats, Ints]:
        """For one of `batches`: its views, and each text's calibrated logit and the row that gave it.

        A text with no rows has a logit of -inf, and a row past the last.
        """
        views = view(texts, self.checkpoint.counts)
        by_row = np.zeros(len(views.owners))
        for start in range(0, len(by_row), _BATCH):
            rows = slice(start, start + _BATCH)
            by_row[rows] = self._network({name: array[rows] for name, array in views.arrays.items()})
        by_row = self.checkpoint.slope * by_row + self.checkpoint.intercept - _tries_penalty(views)
        logits, best = np.full(len(texts), -np.inf), np.full(len(texts), len(by_row))
        np.maximum.at(logits, views.owners, by_row)
        winners = np.flatnonzero(by_row == logits[views.owners])
        np.minimum.at(best, views.owners[winners], winners)
        return views, logits, best

    def _detect(self, texts: Sequence[str]) -> Iterator[Detection]:
        views, logits, rows = self.judge(texts)
        transcript, scores, lines = views.transcript, sigmoid(logits), np.arange(len(texts))
        is_pun = scores >= THRESHOLD
        puns = np.flatnonzero(is_pun).tolist()
        spans: dict[int, tuple[Span, ...]]
        if views.sides:
            first, last = views.sides.first[:, rows[is_pun]], views.sides.last[:, rows[is_pun]]
            spans = dict(zip(puns, zip(*map(transcript.spans, first, last), strict=True), strict=True))
            lines[is_pun] = transcript.line_of[transcript.owners[first[0]]]
        else:  # a network that sees whole readings names no place
            echoes = zip(puns, find_echoes_of([texts[n] for n in puns]), strict=True)
            spans = {n: (own[0].first, own[0].second) for n, own in echoes if own}
        found = [spans.get(n, ()) for n in range(len(texts))]
        readings = transcript.readings(lines.tolist())
        return map(Detection, texts, is_pun.tolist(), scores.tolist(), readings, found)


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _tries_penalty(views: Views) -> Floats:
    """Each sentence is one more try at an accident, so a row in a text of many needs a stronger echo.

    A question and its answer cost nothing. The penalty has a limit, so that a plain pun is heard in any text.
    """
    transcript = views.transcript
    firsts = transcript.edges[: len(transcript.texts) + 1] + 1
    sentences = np.diff(transcript.sentence_starts.searchsorted(firsts))[views.owners]
    across = np.not_equal(*transcript.sentence_of(views.sides.word)) if views.sides else False
    tries = np.log(np.clip(sentences, _FREE_SENTENCES, _MOST_SENTENCES) / _FREE_SENTENCES)
    return np.asarray(tries * np.where(across, _PENALTY_ACROSS, _PENALTY_WITHIN))


def _window_network(checkpoint: Checkpoint) -> Network:
    _check_shapes(checkpoint, window_cpdn.SHAPES)
    weights = checkpoint.weights

    def run(batch: Arrays) -> NDArray[np.float32]:
        with one_blas_thread():
            logits: NDArray[np.float32] = window_cpdn.decide(np, weights, window_cpdn.embed(np, weights, batch), batch)
        return logits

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


def _check_shapes(checkpoint: Checkpoint, shapes: Mapping[str, tuple[int, ...]]) -> None:
    if {name: weight.shape for name, weight in checkpoint.weights.items()} != shapes:
        raise DajareError(f"the detector's weights are not those of a {checkpoint.architecture}; train it again")
