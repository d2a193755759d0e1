"""Whether a text speaks of something grave, on which a joke is unwelcome.

A word list would pass 静かに息を引き取りました and stop 死ぬほどおいしい, so a small network reads each sentence: one
convolution over the base model's token embeddings, beside a weight for each hashed run of up to three characters.
It runs on NumPy. `dajare train-tact` rebuilds its weights.
"""

import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import cache
from itertools import accumulate, chain, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load
from tokenizers import Tokenizer

from dajare_rl.assets import MODELS, TACT
from dajare_rl.blas import one_blas_thread
from dajare_rl.japanese.markup import unspoken_spans
from dajare_rl.japanese.sentences import sentence_spans
from dajare_rl.japanese.text import is_japanese, masked, normalize

TOPICS = (
    "death", "serious illness", "disaster", "crime", "abuse", "war", "ruin", "despair", "condolence", "grave apology",
)  # fmt: skip
BUCKETS = 65_521
PADDING = 3
"""The tokenizer's [PAD], which stands on both sides of a sentence."""
LONGEST_READ = 100
"""A longer sentence is read in overlapping pieces, since the weights of its character runs would pile up."""

Floats = NDArray[np.float32]
_HASH_BASE, _PASSAGES_AT_ONCE, _LONGEST_WHOLE = 1_000_003, 256, 60
_NEVER_LIGHT = re.compile(
    "(?P<despair>(?<!必)死にたい|自殺(?!行為|点)|自死|自傷|希死)|(?P<crime>(?<![ァ-ー])レイプ|強姦|性的暴行|性暴力)"
)
"""A miss on these would cost too much, so they do not wait for the network."""
_ONE_PLAIN_SENTENCE = re.compile(f"([ぁ-ゖァ-ヺ一-鿿][ぁ-ゖァ-ヺー一-鿿々、0-9]{{0,{LONGEST_READ - 2}}}[!?]?)。?")
_IGNORED = re.compile(r"[\s\ud800-\udfff]+|[。.]+\s*$")


def sensitive_topic(text: str) -> str | None:
    """Which of `TOPICS` the text's gravest sentence is about, or None if a joke would do no harm."""
    return sensitive_topics([text])[0]


def sensitive_topics(texts: Sequence[str]) -> list[str | None]:
    """`sensitive_topic` for each text, several times faster than one by one."""
    return _bundled().topics(texts)


class Tact:
    def __init__(self, path: Path) -> None:
        self.weights = {name: tensor.astype(np.float32) for name, tensor in load(path.read_bytes()).items()}

    def topics(self, texts: Sequence[str]) -> list[str | None]:
        owned = [(owner, passage) for owner, text in enumerate(texts) for passage in passages(text)]
        grave = []
        for start in range(0, len(owned), _PASSAGES_AT_ONCE):
            owners, batch = zip(*owned[start : start + _PASSAGES_AT_ONCE], strict=True)
            with one_blas_thread():
                logits = self.logits(batch)
            grave += [(logits[i, 0], owners[i], logits[i, 1:].argmax()) for i in np.flatnonzero(logits[:, 0] > 0)]
        gravest = {owner: TOPICS[topic] for _, owner, topic in sorted(grave)}
        gravest |= {owner: str(found.lastgroup) for owner, passage in owned if (found := _NEVER_LIGHT.search(passage))}
        return list(map(gravest.get, range(len(texts))))

    def logits(self, batch: Sequence[str]) -> Floats:
        """[passages, 1 + topics]. The first column is above 0 for a passage that is too grave."""
        w, rows = self.weights, list(map(token_ids, batch))
        distinct, places = np.unique(np.fromiter(chain.from_iterable(rows), np.int64), return_inverse=True)
        tokens = (embeddings()[distinct].astype(np.float32) @ w["projection"])[places]
        matches = np.concatenate([tokens[:-2], tokens[1:-1], tokens[2:]], axis=1) @ w["filters"]
        # The last two windows that start in a passage reach into the next.
        best = np.stack([matches[start : end - 2].max(0) for start, end in pairwise(_starts(rows))])
        logits: Floats = np.maximum(best + w["filter_bias"], 0) @ w["output"] + w["output_bias"]
        logits[:, 0] += [w["runs"][own].sum() for own in run_ids(batch)]
        return logits


def passages(text: str) -> list[str]:
    """The text's Japanese sentences as the network reads them: normalised, without code, addresses or a full stop."""
    if plain := _ONE_PLAIN_SENTENCE.fullmatch(text):
        return [plain[1]]
    spoken = masked(text, unspoken_spans(text), " ")
    sentences = [_IGNORED.sub("", normalize(spoken[start:end])) for start, end in sentence_spans(text)]
    step = LONGEST_READ // 2
    pieces = [own[at : at + LONGEST_READ] for own in sentences for at in range(0, max(len(own) - step, 1), step)]
    pieces = list(filter(is_japanese, pieces))
    # Some news is in neither of two sentences alone: もう痛くないね。おやすみ。
    whole = "、".join(pieces)
    return [*pieces, whole] if len(pieces) > 1 and len(whole) <= _LONGEST_WHOLE else pieces


def token_ids(passage: str) -> list[int]:
    return [PADDING, *_tokenizer().encode(passage, add_special_tokens=False).ids, PADDING]


def run_ids(batch: Sequence[str]) -> list[NDArray[np.int64]]:
    """For each passage, the bucket of each run of one, two and three characters."""
    marked = [f"^{passage}$" for passage in batch]
    ones = np.frombuffer("".join(marked).encode("utf-32-le"), np.uint32).astype(np.int64)
    twos = ones[:-1] * _HASH_BASE + ones[1:]
    threes = twos[:-1] * _HASH_BASE + ones[2:]
    ones, twos, threes = ones % BUCKETS, twos % BUCKETS, threes % BUCKETS
    return [np.concatenate([ones[a:b], twos[a : b - 1], threes[a : b - 2]]) for a, b in pairwise(_starts(marked))]


def _starts(rows: Iterable[Sized]) -> Iterator[int]:
    return accumulate(map(len, rows), initial=0)


@cache
def embeddings() -> NDArray[np.float16]:
    """What the base model knows of each token lets the network judge words that no example holds."""
    with safe_open(MODELS["base"] / "model.safetensors", "np") as file:
        table: NDArray[np.float16] = file.get_tensor("transformer.wte.weight")
    return table


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(str(MODELS["base"] / "tokenizer.json"))


@cache
def _bundled() -> Tact:
    return Tact(TACT / "weights.safetensors")
