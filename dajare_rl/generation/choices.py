"""The policy's distribution over one sentence's legal edits.

After `<s>source[CLS]` the policy writes a plan, held to the legal ones by a trie. Only the trie's forks leave it a
choice, so one pass over the source and the tokens that lead to a fork gives the probability of every plan. `generate`
computes this with NumPy and training with torch, through the same function.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from dajare_rl.generation.entries import Pun
from dajare_rl.generation.head import IMPRESSION, WRITING, traits
from dajare_rl.models.bundled import Floats
from dajare_rl.models.prompt import Ids
from dajare_rl.models.trees import TokenTree

Array = TypeVar("Array", bound=Any)
FLOOR = -1e4
"""The logit of a removed choice. It is finite, because entropy over -inf gives NaN gradients."""


@dataclass(frozen=True, eq=False)
class Choices:
    """An option is one token that may be written at one fork."""

    puns: Sequence[Pun]
    tree: TokenTree
    prompt_end: int
    """The node of the prompt's last token."""
    nodes: list[int]
    """[options], the node whose state chooses each."""
    tokens: list[int]
    """[options]."""
    rivals: Floats
    """[options, options], 0 for two options of one fork and FLOOR otherwise."""
    paths: Floats
    """[puns, options], 1 where the pun's plan takes the option."""
    traits: list[int]
    """The places in the head that any of the puns uses."""
    has_trait: Floats
    """[puns, traits]."""
    impressions: Floats
    """[puns], the judge's logits before it reads the sentence."""
    bonus: Floats
    """[puns], added as it is."""

    @classmethod
    def of(
        cls, puns: Sequence[Pun], prompt: Ids, plans: Sequence[Ids], impressions: Floats, bonus: Floats
    ) -> "Choices":
        following: dict[Ids, dict[int, None]] = {}
        for plan in plans:
            for step, token in enumerate(plan):
                following.setdefault(plan[:step], {})[token] = None
        tree = TokenTree()
        prompt_end = tree.add(prompt)[-1]
        forks = {prefix: tree.add(prompt + prefix)[-1] for prefix, tokens in following.items() if len(tokens) > 1}
        options = {(*prefix, token): node for prefix, node in forks.items() for token in following[prefix]}
        nodes = np.array(list(options.values()), int)
        rivals = np.where(nodes[:, None] == nodes, 0, FLOOR).astype(np.float32)
        taken = [[plan[: step + 1] for step in range(len(plan)) if plan[:step] in forks] for plan in plans]
        places = [traits(pun) for pun in puns]
        used = list(dict.fromkeys(place for own in places for place in own))
        return cls(
            puns, tree, prompt_end, nodes.tolist(), [option[-1] for option in options], rivals,
            _indicators(taken, list(options)), used, _indicators(places, used), impressions, bonus,
        )  # fmt: skip

    def log_probabilities(
        self, logits: Array, head: Array, log_softmax: Callable[[Array], Array], array: Callable[[Floats], Array]
    ) -> Array:
        """[puns], from the language model's `logits` of the options. `array` makes a NumPy array one of their kind."""
        at_forks = log_softmax(logits[None] + array(self.rivals)).diagonal() if self.nodes else logits
        scores = (
            head[WRITING] * (array(self.paths) @ at_forks)
            + head[IMPRESSION] * array(self.impressions)
            + array(self.has_trait) @ head[self.traits]
            + array(self.bonus)
        )
        return log_softmax(scores)


def _indicators(rows: Sequence[Sequence[Any]], columns: Sequence[Any]) -> Floats:
    column_of = {key: column for column, key in enumerate(columns)}
    matrix = np.zeros((len(rows), len(columns)), np.float32)
    for row, keys in zip(matrix, rows, strict=True):
        row[[column_of[key] for key in keys]] = 1
    return matrix


def numpy_log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(-1, keepdims=True)
    result: Floats = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    return result
