"""Token sequences that share their prefixes, so that a causal model reads a sentence once for all of its edits."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

ROOT = -1


@dataclass
class TokenTree:
    """A node is one token after one prefix. Nodes are numbered as they are added, so a parent precedes its children."""

    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    _nodes: dict[tuple[int, int], int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, ids: Sequence[int]) -> list[int]:
        """The node of each token of the sequence."""
        path, parent = [], ROOT
        for position, token in enumerate(ids):
            node = self._nodes.setdefault((parent, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.parents.append(parent)
                self.positions.append(position)
            path.append(node)
            parent = node
        return path

    def visibility(self) -> NDArray[np.bool_]:
        """[nodes, nodes], true where the row's node may attend to the column's: itself and its ancestors."""
        visible = np.eye(len(self), dtype=bool)
        for node, parent in enumerate(self.parents):
            if parent != ROOT:
                visible[node] |= visible[parent]
        return visible

    def branches(self) -> list[list[int]]:
        """The nodes from the root to each leaf."""
        paths: dict[int, list[int]] = {ROOT: []}
        for node, parent in enumerate(self.parents):
            paths[node] = [*paths[parent], node]
        inner = {ROOT, *self.parents}
        return [path for node, path in paths.items() if node not in inner]


def attention_mask(trees: Sequence[TokenTree]) -> NDArray[np.float32]:
    """The additive mask for trees padded to one length, [trees, 1, nodes, nodes]. Padding attends to itself."""
    size = max(map(len, trees))
    visible = np.tile(np.eye(size, dtype=bool), (len(trees), 1, 1, 1))
    for row, tree in enumerate(trees):
        visible[row, 0, : len(tree), : len(tree)] = tree.visibility()
    return np.where(visible, np.float32(0), np.float32(-1e9))
