"""Candidates for superposed puns, in which a noun is said once and stands in for other words: ごめんなサイ."""

from functools import cache
from typing import NamedTuple

import numpy as np

from dajare_rl.assets import ASSETS
from dajare_rl.classifier.counts import Codes, CountTable, bigram_codes, sound_codes
from dajare_rl.phonetics.similarity import SIMILARITY
from dajare_rl.phonetics.transcript import Floats, Ints, Transcript, runs
from dajare_rl.phonetics.word_codes import Is, share_kanji

SET_PHRASES = ASSETS / "detector" / "set_phrases.txt"
_PROBE = 3
"""Beats that a text must share exactly with a set phrase, beside the noun, for the two to be compared."""
_LEAST_LIKENESS = 0.7
_MOST_BEATS = 4


class Superposed(NamedTuple):
    """Nouns, each with how well it and its neighbours sound like a set phrase. Those three are 0 without a phrase."""

    word: Ints
    likeness: Floats
    """The mean similarity over the phrase's beats."""
    inside: Floats
    """The summed similarity of the beats that lie in the noun."""
    outside: Floats


def find_superposed(transcript: Transcript, ordinary: CountTable) -> Superposed:
    """Nouns that lie over a set phrase, and short names and katakana nouns in company that they never keep."""
    own = transcript.words[: transcript.edges[len(transcript.texts)]]
    is_noun = own["traits"] & (Is.NOUN | Is.NUMERAL) == Is.NOUN
    is_noun |= (own["traits"] & Is.AFFIX > 0) & (own["traits"] & Is.KATAKANA > 0)  # the サイ of くだサイ
    nouns = np.flatnonzero(is_noun & (own["beats"] > 1))
    unexpected = ordinary.levels(bigram_codes(transcript, np.array([nouns, nouns + 1]))).min(0) == 0
    unexpected &= ~transcript.has(nouns - 1, Is.EDGE) | ~transcript.has(nouns + 1, Is.EDGE)
    stands_out = transcript.has(nouns, Is.KATAKANA | Is.NAME)
    misplaced = unexpected & stands_out & (own["beats"][nouns] <= _MOST_BEATS)
    misplaced &= ~transcript.has(nouns + 1, Is.CASE_MARKER)
    tried = stands_out | (unexpected & ~transcript.has(nouns + 1, Is.KATAKANA))  # the noun of くだサイ is not 管
    measures = _best_phrases(transcript, nouns[tried])
    kept = misplaced[tried] | (measures[0] > 0)
    return Superposed(nouns[tried][kept], *measures[:, kept])


def _best_phrases(transcript: Transcript, nouns: Ints) -> Floats:
    """(3, N): the likeness, inside and outside of each noun's best set phrase."""
    phrases, codes, places = _phrases()
    starts, ends = transcript.starts[nouns], transcript.starts[nouns + 1]
    probes = np.array([starts - 3, starts - 2, starts - 1, ends - 2, ends - 1]).T.ravel()
    probed = sound_codes(transcript, probes, _PROBE)
    low = codes.searchsorted(probed)
    probe, hit = runs(low, codes.searchsorted(probed, "right") - low)
    noun, line = probe * len(nouns) // max(len(probes), 1), phrases.line_of[phrases.owners[places[hit]]]

    # Lay each phrase over the text so that the probed beats meet, and compare the two beat by beat.
    first = phrases.starts[phrases.edges[line] + 1]
    size = phrases.starts[phrases.edges[line + 1]] - first
    row, theirs = runs(first, size)
    ours = np.clip(theirs + (probes[probe] - places[hit])[row], 0, len(transcript.sounds) - 1)
    word, owner = nouns[noun][row], transcript.owners[ours]
    alike = SIMILARITY[transcript.sounds[ours], phrases.sounds[theirs]]
    alike *= (transcript.line_of[owner] == transcript.line_of[word]) & (transcript.sounds[ours] > 0)
    s, t = transcript.words.take(word), phrases.words.take(phrases.owners[theirs])
    is_its_own = (s["lemma"] == t["lemma"]) | (s["spelling"] == t["spelling"]) | share_kanji(s["kanji"], t["kanji"])

    total, inside, own = (np.bincount(row, x, len(size)) for x in (alike, alike * (owner == word), is_its_own))
    fits = np.flatnonzero((total >= _LEAST_LIKENESS * size) & (own == 0))
    fits = fits[np.lexsort([total[fits] ** 2 / size[fits], noun[fits]])]
    best = fits[np.diff(noun[fits], append=-1) != 0]
    measures = np.zeros((3, len(nouns)))
    measures[:, noun[best]] = total[best] / size[best], inside[best], total[best] - inside[best]
    return measures


@cache
def _phrases() -> tuple[Transcript, Codes, Ints]:
    """The set phrases, the sorted codes of all their runs of `_PROBE` beats, and the first beat of each run."""
    phrases = Transcript(SET_PHRASES.read_text(encoding="utf-8").split())
    places = np.flatnonzero(np.lib.stride_tricks.sliding_window_view(phrases.key, _PROBE).all(1))
    codes = sound_codes(phrases, places, _PROBE)
    return phrases, np.sort(codes), places[codes.argsort(kind="stable")]
