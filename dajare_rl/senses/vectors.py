"""A vector for each usage: its contextual embedding, and the two older kinds that are the clustering paper's rivals."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer

from dajare_rl.japanese import Word, words_of
from dajare_rl.senses.usages import Usage

if TYPE_CHECKING:
    from dajare_rl.models.encoders import TokenEncoder

Vectors = NDArray[np.float32]
"""[usages, width]."""
WINDOW = (-2, -1, 1, 2)
MAX_FEATURES = 3000


def load_encoder(name: str, device: str | None = None) -> "TokenEncoder":
    from dajare_rl.models.devices import choose_device
    from dajare_rl.models.encoders import TokenEncoder

    return TokenEncoder.load(name, choose_device(device))


def contextual_vectors(
    words: Sequence[str], usages: Sequence[Usage], encoder: "TokenEncoder", layer: int, neighbourhood: int
) -> Vectors:
    """The embedding of each usage in its sentence, with `words` as their dictionary forms.

    The dictionary form stands between spaces in the usage's place. Otherwise かけ and かける are different tokens, or
    a token takes in a particle, and usages gather by their form and not by their sense.
    """
    keys = []
    for word, usage in zip(words, usages, strict=True):
        before, after = usage.sides()
        start = len(before) + 1
        # A lone surrogate, which JSON can hold, is refused by tokenizers.
        text = f"{before} {word} {after}".encode(errors="replace").decode()
        keys.append((text, (max(0, start - neighbourhood), start + len(word) + neighbourhood)))
    # Copies of a sentence get the very same vector, which different batches would not give them.
    rows = {key: row for row, key in enumerate(dict.fromkeys(keys))}
    vectors = encoder.encode_spans([text for text, _ in rows], [span for _, span in rows], layer)
    return vectors.numpy()[[rows[key] for key in keys]]


def feature_vectors(usages: Sequence[Usage]) -> Vectors:
    """Standard word-sense features: each neighbour's form, lemma and part of speech, and the bag of content words."""
    counter = CountVectorizer(analyzer=_features, binary=True, max_features=MAX_FEATURES, dtype=np.float32)
    vectors: Vectors = counter.fit_transform(usages).toarray()
    return vectors


def neighbour_vectors(usages: Sequence[Usage], encoder: "TokenEncoder", layer: int) -> Vectors:
    """The vectors of two words on each side, end to end. A word's vector is its embedding out of any context."""
    neighbours = [_context(usage)[0] for usage in usages]
    forms = sorted({word.surface for own in neighbours for word in own.values()})
    table = {}
    for index, tokens in encoder.encode(forms, layer):
        if len(tokens.vectors):
            mean = tokens.vectors.mean(0)
            table[forms[index]] = (mean / mean.norm()).numpy()
    blank = np.zeros_like(next(iter(table.values()), np.zeros(1, np.float32)))
    rows = [[table.get(own[at].surface, blank) if at in own else blank for at in WINDOW] for own in neighbours]
    return np.array(rows).reshape(len(usages), -1)


def _context(usage: Usage) -> tuple[dict[int, Word], list[Word]]:
    """The words next to a usage, by their distance from it, and all the other words of its sentence."""
    before, after = usage.sides()
    words = words_of(before + usage.surface + after)
    left = [word for word in words if word.end <= len(before)]
    right = [word for word in words if word.start >= len(before) + len(usage.surface)]
    places = dict(enumerate(left, -len(left))) | dict(enumerate(right, 1))
    return {at: places[at] for at in WINDOW if at in places}, left + right


def _features(usage: Usage) -> list[str]:
    neighbours, others = _context(usage)
    features = [f"form {usage.surface}", *(f"bag {word.lemma}" for word in others if word.is_content)]
    for at, word in neighbours.items():
        features += [f"{at} form {word.surface}", f"{at} lemma {word.lemma}"]
        features += [f"{at} pos {word.pos}", f"{at} pos {word.pos} {word.subpos}"]
    return features
