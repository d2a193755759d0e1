"""How much of one reading can be heard in another."""

from functools import lru_cache

from dajare_rl.phonetics.kana import UNVOICED, beats, parts

SKIP_COST = 0.5


@lru_cache(maxsize=1 << 14)
def _beat_likeness(first: str, second: str) -> float:
    """1 for the same beat, less for another length (キ, キー), voicing (カ, ガ), or consonant (カ, サ)."""
    if first == second:
        return 1.0
    (onset, vowel), (other_onset, other_vowel) = parts(first), parts(second)
    if vowel != other_vowel:
        return 0.0 if onset == other_onset else -0.5
    if onset == other_onset:
        return 0.85
    return 0.7 if UNVOICED.get(onset[:1], onset[:1]) == UNVOICED.get(other_onset[:1], other_onset[:1]) else 0.25


@lru_cache(maxsize=1 << 16)
def shared_beats(first: str, second: str) -> float:
    """The score of the best local alignment, at 1 for each equal beat: カサ and カサバル share 2."""
    others, best = beats(second), 0.0
    above = [0.0] * (len(others) + 1)
    for beat in beats(first):
        row = [0.0]
        for column, other in enumerate(others):
            skipped = max(above[column + 1], row[column]) - SKIP_COST
            row.append(max(0.0, above[column] + _beat_likeness(beat, other), skipped))
        above, best = row, max(best, *row)
    return best


def sound_likeness(reading: str, echo: str) -> float:
    """From 0 to 1: the share of `reading` that `echo` repeats."""
    return shared_beats(reading, echo) / max(1, len(beats(reading)))
