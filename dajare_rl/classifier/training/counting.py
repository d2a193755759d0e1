"""Build the count tables that the default network reads."""

from collections.abc import Sequence

import numpy as np

from dajare_rl.classifier.candidates import find_candidates
from dajare_rl.classifier.counts import LONGEST_RUN, CountTable, bigram_codes, echo_codes, sound_codes, word_codes
from dajare_rl.classifier.detector import batches
from dajare_rl.phonetics.alignment import find_seeds
from dajare_rl.phonetics.matches import find_matches
from dajare_rl.phonetics.rereadings import transcribe

_ORDINARY_CELLS, _PUN_CELLS = 3 << 20, 1 << 20
_LEAST_COUNTS = (2, 2, 16, 2)
"""Of a word, a bigram, a run of sounds and an echo. Leaving the rarer ones out keeps the table under a megabyte."""


def count_ordinary(sentences: Sequence[str]) -> CountTable:
    kinds = []
    for batch in batches(sentences):
        transcript = transcribe(batch)
        matches = find_matches(transcript, *find_seeds(transcript))
        words = np.arange(1, transcript.edges[len(batch)] + 1)
        beats = np.flatnonzero(transcript.sounds[: transcript.starts[words[-1]]])
        sounds = np.concatenate([sound_codes(transcript, beats, size) for size in range(2, LONGEST_RUN + 1)])
        echoes = echo_codes(transcript, matches.sides.word)
        kinds.append((word_codes(transcript, words), bigram_codes(transcript, words), sounds, echoes))
    codes = map(np.concatenate, zip(*kinds, strict=True))
    return CountTable.of(_ORDINARY_CELLS, zip(codes, _LEAST_COUNTS, strict=True))


def count_puns(puns: Sequence[str], ordinary: CountTable) -> CountTable:
    """Each pun counts once for each pair of words that echo in it, even if they share a kanji, as 相談 and 冗談 do."""
    codes = [np.zeros(0, np.uint64)]
    for batch in batches(puns):
        candidates = find_candidates(batch, ordinary)
        matches = candidates.matches
        echoes = np.array([echo_codes(candidates.transcript, matches.sides.word), candidates.texts.astype(np.uint64)])
        first, second = candidates.transcript.words["lemma"][matches.sides.word]
        codes.append(np.unique(echoes[:, (matches.size > matches.related) | (first != second)], axis=1)[0])
    return CountTable.of(_PUN_CELLS, [(np.concatenate(codes), 1)])
