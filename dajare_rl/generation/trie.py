"""Token sequences by their prefixes."""

from collections.abc import Iterable

from dajare_rl.models.prompt import Ids


class Trie:
    """No sequence may be a prefix of another. Nodes are built when they are reached, as a sample visits few."""

    def __init__(self, sequences: Iterable[Ids]) -> None:
        self._nodes: dict[Ids, list[Ids]] = {(): list(dict.fromkeys(sequences))}

    def starting(self, prefix: Ids) -> list[Ids]:
        """The sequences that start with `prefix`."""
        if prefix not in self._nodes:
            self._nodes[prefix] = [ids for ids in self.starting(prefix[:-1]) if ids[: len(prefix)] == prefix]
        return self._nodes[prefix]

    def after(self, prefix: Ids) -> list[int]:
        """The tokens that can follow `prefix`. There are none once a sequence is complete."""
        return list(dict.fromkeys(ids[len(prefix)] for ids in self.starting(prefix) if len(ids) > len(prefix)))
