"""Token sequences by their prefixes."""

from collections.abc import Iterable

from dajare_rl.models.prompt import Ids


class Trie:
    """No sequence may be a prefix of another. Nodes are built when they are reached, as a sample visits few."""

    def __init__(self, sequences: Iterable[Ids], when_decided: int | None = None) -> None:
        """`when_decided` is a token to offer, in place of the rest, once a single sequence is left."""
        self._nodes: dict[Ids, list[Ids]] = {(): list(dict.fromkeys(sequences))}
        self._when_decided = when_decided

    def starting(self, prefix: Ids) -> list[Ids]:
        """The sequences that start with `prefix`."""
        if prefix not in self._nodes:
            self._nodes[prefix] = [ids for ids in self.starting(prefix[:-1]) if ids[: len(prefix)] == prefix]
        return self._nodes[prefix]

    def after(self, prefix: Ids) -> list[int]:
        """The tokens that can follow `prefix`. There are none once a sequence is complete."""
        sequences = self.starting(prefix)
        if self._when_decided is not None and len(sequences) == 1:
            return [self._when_decided]
        return list(dict.fromkeys(ids[len(prefix)] for ids in sequences if len(ids) > len(prefix)))
