"""What the judge's reader sees of a sentence's edits: each in its place, and the next few tokens after it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dajare_rl.data.edits import Edit
from dajare_rl.models.bundled import Floats
from dajare_rl.models.prompt import PromptFormat
from dajare_rl.models.trees import TokenTree

TOKENS_AFTER = 4
"""Enough to see whether the sentence can go on after the edit. The regression knows how it ends."""
PHRASE_TOKENS = 64


@dataclass(frozen=True)
class Passages:
    tree: TokenTree
    """The edits share the tokens of the source that stand before them."""
    pooling: Floats
    """[2 * edits, nodes]. Times the states, it gives each edit's mean state on the edit, then that after it."""

    @classmethod
    def of(cls, format: PromptFormat, edits: Sequence[Edit]) -> "Passages":
        tree, parts = TokenTree(), []
        for edit in edits:
            before, new = format.start + format.encode(edit.before), format.encode(edit.new)[:PHRASE_TOKENS]
            nodes = tree.add(before + new + format.answer(edit.after)[:TOKENS_AFTER])[len(before) :]
            parts += [nodes[: len(new)], nodes[len(new) :]]
        pooling = np.zeros((len(parts), len(tree)), np.float32)
        for row, nodes in zip(pooling, parts, strict=True):
            row[nodes] = 1 / max(1, len(nodes))
        return cls(tree, pooling)
