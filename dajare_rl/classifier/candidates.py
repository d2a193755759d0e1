"""The places in some texts that may be puns. The search is generous, and leaves every verdict to the network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dajare_rl.classifier.counts import CountTable
from dajare_rl.classifier.superposed import Superposed, find_superposed
from dajare_rl.phonetics.alignment import find_seeds
from dajare_rl.phonetics.matches import Matches, Sides, find_matches
from dajare_rl.phonetics.rereadings import transcribe
from dajare_rl.phonetics.transcript import Ints, Transcript


class Candidates(NamedTuple):
    transcript: Transcript
    matches: Matches
    """The echoes, and then the superposed nouns, each as a match with no pairs and with the noun on both sides."""
    superposed: Superposed

    @property
    def texts(self) -> Ints:
        """For each candidate, the index of its text."""
        return self.transcript.text_of(self.matches.sides.word[0])


def find_candidates(texts: Sequence[str], ordinary: CountTable) -> Candidates:
    transcript = transcribe(texts)
    echoed, repeated, sides, *columns = find_matches(transcript, *find_seeds(transcript))
    superposed = find_superposed(transcript, ordinary)
    word = np.array([superposed.word] * 2)
    first, end = transcript.starts[word], transcript.starts[word + 1]
    nouns = Sides(first, end - 1, word, end - first, np.ones(word.shape, bool), end - first)
    sides = Sides._make(np.concatenate(both, 1) for both in zip(sides, nouns, strict=True))
    padded = [np.concatenate([own, np.zeros_like(own, shape=len(superposed.word))]) for own in map(np.asarray, columns)]
    return Candidates(transcript, Matches._make([echoed, repeated, sides, *padded]), superposed)
