"""How naturally a text reads to the bundled base model. A forced pun and a heap of words both surprise it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from dajare_rl.assets import MODELS
from dajare_rl.japanese import has_kanji, normalize, reading_of
from dajare_rl.models.bundled import Floats, OnnxNetwork
from dajare_rl.models.prompt import Ids
from dajare_rl.models.trees import TokenTree

MEASURES, STATE_WIDTH = 16, 384
_PASS_TOKENS = 128
"""Short texts share a pass, as the branches of one tree. Attention over a larger tree costs more than it saves."""
_EXPECTED, _STARTLING = 3, 9
"""Surprisals, in nats."""
_PAUSE = re.compile(r"[^\w()]+")


class Fluency:
    def __init__(self) -> None:
        self._network = OnnxNetwork(MODELS["base"])
        format = self._network.format
        self._endings = [format.eos, *(format.encode(mark)[-1] for mark in "。!")]

    def measure(self, texts: Sequence[str]) -> Floats:
        """(N, MEASURES + STATE_WIDTH): figures of each text's surprisal, and the model's mean state on it."""
        # The base model has seen little of how entries are punctuated, and that says nothing of their quality.
        bare = [_PAUSE.sub("、", normalize(text)).strip("、") or "、" for text in texts]
        rows = [
            [*_measures(text, surprisals, ending), *state]
            for text, (surprisals, ending, state) in zip(bare, self._read(bare), strict=True)
        ]
        return np.array(rows, np.float32).reshape(len(texts), MEASURES + STATE_WIDTH)

    def _read(self, texts: Sequence[str]) -> Iterator[tuple[Floats, float, Floats]]:
        """For each text, the surprisal of each token, that of its ending there, and the mean state."""
        network, format = self._network, self._network.format
        for group in _groups([(format.start + format.encode(text))[: network.positions] for text in texts]):
            tree = TokenTree()
            paths = [tree.add(ids) for ids in group]
            states = network.states(tree)
            logits = network.all_logits(states)
            logits -= logits.max(1, keepdims=True)
            totals = np.log(np.exp(logits).sum(1))
            for ids, path in zip(group, paths, strict=True):
                ending = totals[path[-1]] - np.logaddexp.reduce(logits[path[-1], self._endings])
                yield totals[path[:-1]] - logits[path[:-1], ids[1:]], ending, states[path[1:]].mean(0)


def _groups(sequences: Sequence[Ids]) -> Iterator[list[Ids]]:
    group: list[Ids] = []
    for ids in sequences:
        if group and sum(map(len, group)) + len(ids) > _PASS_TOKENS:
            yield group
            group = []
        group.append(ids)
    if group:
        yield group


def _measures(text: str, surprisals: Floats, ending: float) -> list[float]:
    tokens, kana, worst = len(surprisals), max(len(reading_of(text)), 1), np.sort(surprisals)[::-1]
    return [
        *(surprisals.sum() / size for size in (tokens, kana, len(text))),
        *(worst[:count].mean() for count in (1, 3)),
        # The first word only names the subject, and a rare subject is no fault.
        *(surprisals[start:].mean() for start in (min(1, tokens - 1), tokens // 2, tokens - 1)),
        surprisals[1:].max(initial=0),
        np.log(ending + 0.1),
        np.log1p(np.count_nonzero(surprisals < _EXPECTED)),
        np.log1p(np.count_nonzero(surprisals > _STARTLING)),
        np.log(len(text)),
        np.log(kana),
        tokens / len(text),
        sum(map(has_kanji, text)) / len(text),
    ]
