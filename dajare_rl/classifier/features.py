"""The network's input: for each candidate its beats, the words around it, and what was measured and counted."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dajare_rl.classifier.candidates import Candidates
from dajare_rl.classifier.counts import (
    LONGEST_RUN,
    Counts,
    CountTable,
    bigram_codes,
    echo_codes,
    sound_codes,
    word_codes,
)
from dajare_rl.phonetics.echoes import strengths
from dajare_rl.phonetics.kana import SOUNDS
from dajare_rl.phonetics.matches import Matches, Sides
from dajare_rl.phonetics.similarity import SIMILARITY
from dajare_rl.phonetics.transcript import Transcript
from dajare_rl.phonetics.word_codes import Is, share_kanji

Column = NDArray[Any]
Arrays = dict[str, Column]

WINDOW = 8
"""Beats on each side. Longer echoes are cut, and are plain enough without their ends."""
BEAT_IDS = len(SOUNDS)
ROLE_IDS = 5
_TAG_IDS, _COMMON_WORD_IDS = 1021, 2039
WORD_IDS = BEAT_IDS + _TAG_IDS + _COMMON_WORD_IDS
WORDS = 10
"""For each side the word before it, its first, best covered and last words, and the word after it."""
ECHO_FEATURES = 78
"""The first features, which describe the echo alone. Formats 1 and 2 had the same ones in the same order."""
UNLIKELY = ECHO_FEATURES
"""The feature that marks what formats 1 and 2 refused by rule."""
DISTINCT = UNLIKELY + 1
"""The feature that counts the echoed beats of unrelated words."""
KNOWN_PUN = 98
"""The feature that marks a pair of words on which a training pun plays."""
FEATURES = 143

_COMMON_LEVEL = 10
"""Only words that were counted 512 times get an embedding. A rarer one would be learned by heart."""
_WORD_TRAITS = 1 << np.arange(16)[:, None, None]
_PART_OF_SPEECH = (Is.NAME - 1) | Is.AUXILIARY


def encode(candidates: Candidates, counts: Counts) -> Arrays:
    """`beats` and `roles` (N, 2 WINDOW), `path` (N, WINDOW, WINDOW, 2), `words` (N, WORDS, 3) and `features`.

    In `words` and `features` the anchor, which is the side more like a whole word, comes first.
    """
    transcript, matches = candidates.transcript, candidates.matches
    sides = matches.sides
    rank = (transcript.has(sides.word, Is.CONTENT) << 17) + (sides.whole << 16) + sides.covered
    anchor_first = rank[0] >= rank[1]
    ordered = Sides._make(np.where(anchor_first, column, column[::-1]) for column in sides)
    start, end = transcript.owners[ordered.first], transcript.owners[ordered.last]
    words = np.array([start - 1, start, ordered.word, end, end + 1])
    levels = counts.ordinary.levels(word_codes(transcript, words))
    columns = [
        *_echo_features(transcript, matches, anchor_first),
        *_by_side(_side_features(transcript, ordered)),
        *_same_word_features(candidates, ordered, counts.ordinary),
        *_chance_features(candidates, counts),
        *_by_side([*levels / 8, *_context_features(transcript, ordered, counts)]),
    ]
    beats = [ordered.first - 1, ordered.first, transcript.starts[ordered.word], ordered.last, ordered.last + 1]
    ids = [
        transcript.sounds[np.array(beats)],
        BEAT_IDS + transcript.words["tag"][words] % _TAG_IDS,
        BEAT_IDS + _TAG_IDS + transcript.words["surface"][words] % _COMMON_WORD_IDS * (levels >= _COMMON_LEVEL),
    ]
    return _windows(transcript, matches) | {
        "words": np.array(ids, np.int32).reshape(3, WORDS, -1).T,
        "features": np.array(columns, np.float32).T,
    }


def _by_side(columns: list[Column]) -> list[Column]:
    return [column[side] for side in (0, 1) for column in columns]


def _windows(transcript: Transcript, matches: Matches) -> Arrays:
    """Each side's beats, with 0 for padding. The channels of `path` mark the echoed pairs and the repeated ones."""
    first, last, owners, starts = matches.sides.first, matches.sides.last, transcript.owners, transcript.starts
    # A window starts a beat early, and shows a beat of context on either side where the words go on.
    places = (first.T - 1)[..., None] + np.arange(WINDOW)
    low = np.maximum(first - 1, starts[owners[first]]).T[..., None]
    high = np.minimum(last + 2, starts[owners[last] + 1]).T[..., None]
    shown = (places * ((places >= low) & (places < high))).reshape(-1, 2 * WINDOW)  # beat 0 is silent
    words = owners[shown]
    roles = (shown > 0) * (1 + (starts[words] == shown) + 2 * transcript.has(words, Is.CONTENT))

    path = np.zeros((len(shown), WINDOW, WINDOW, 2), bool)
    for channel, (match, i, j) in enumerate((matches.echoed, matches.repeated)):
        i, j = i - first[0, match] + 1, j - first[1, match] + 1
        inside = (np.minimum(i, j) >= 0) & (np.maximum(i, j) < WINDOW)
        path[match[inside], i[inside], j[inside], channel] = True
    return {"beats": transcript.sounds[shown].astype(np.int32), "roles": roles.astype(np.int32), "path": path}


def _echo_features(transcript: Transcript, matches: Matches, anchor_first: Column) -> list[Column]:
    sides, size, echoed = matches.sides, matches.size, matches.echoed
    s, t = transcript.words.take(sides.word)
    key, distance = transcript.key[echoed.i], np.maximum(sides.first[1] - sides.last[0], 1)
    rereading = transcript.rereading_kinds(sides.word[0])
    ordered = np.sort(echoed.alignment << 16 | key)

    def count(marked: Column) -> Column:
        return np.bincount(echoed.alignment[marked], minlength=len(size))

    return [
        # How much sound is shared, and how exactly.
        strengths(transcript, matches),
        np.minimum(size, 6) / 2,
        size > 2,
        size > 3,
        size - matches.related - matches.sound,
        matches.long,
        matches.near,
        matches.gaps,
        matches.related / 2,
        matches.related == size,
        sides.last[0] - sides.first[0] + 1 - size,
        np.minimum(np.bincount(matches.repeated.alignment, minlength=len(size)), 4) / 2,
        # Sounds that meet by chance all the time.
        count(key == ord("ン")),
        count((key == ord("イ")) | (key == ord("ウ"))),
        count(np.diff(ordered, prepend=-1) == 0),
        # Where the two sides stand, and how they are read.
        np.log(distance),
        distance == 1,
        anchor_first,
        rereading == 1,
        rereading == 2,
        # Signs that the two words are one.
        (s["traits"] ^ t["traits"]) & _PART_OF_SPEECH == 0,
        s["lemma"] == t["lemma"],
        s["spelling"] == t["spelling"],
        s["last_character"] == t["last_character"],
    ]


def _holds(transcript: Transcript, sides: Sides, marked: Column) -> Column:
    """Whether each side has any of the marked words."""
    before = np.concatenate([[0], marked.cumsum()])
    return np.asarray(before[transcript.owners[sides.last] + 1] > before[transcript.owners[sides.first]])


def _side_features(transcript: Transcript, sides: Sides) -> list[Column]:
    starts = transcript.starts
    start, end = transcript.owners[sides.first], transcript.owners[sides.last] + 1
    ends_word = starts[end] == sides.last + 1

    return [
        sides.whole,
        starts[start] == sides.first,
        ends_word,
        np.minimum(sides.covered, 6) / 2,
        sides.covered / transcript.words["beats"][sides.word],
        starts[sides.word] == sides.first,
        np.minimum(end - start, 4) / 2,
        sides.content_beats / (sides.last - sides.first + 1),
        ends_word & transcript.has(end, Is.CASE_MARKER),
        _holds(transcript, sides, transcript.traits & Is.KANJI > 0),
        _holds(transcript, sides, transcript.words["beats"] == 0),
        *(transcript.traits[sides.word] & _WORD_TRAITS > 0),
    ]


def _same_word_features(candidates: Candidates, sides: Sides, ordinary: CountTable) -> list[Column]:
    """Signs of a repeat, a respelling or a shared root, and of a superposed pun."""
    transcript, matches, superposed = candidates
    anchor, other = transcript.words.take(sides.word)
    # The tagger may take the かめ of かめが亀を見た for a verb, but the dictionary also lists it as a spelling of 亀.
    listed = sides.whole.all(0) & (anchor["lemma"] != other["lemma"]) & (anchor["kana"] == other["kana"])
    pairs = [map(transcript.tokens.__getitem__, side) for side in sides.word[:, listed].tolist()]
    listed[listed] = [
        f"\t{a.lemma}\t" in b.listing or f"\t{b.lemma}\t" in a.listing for a, b in zip(*pairs, strict=True)
    ]
    measures = np.zeros((3, len(listed)))
    measures[:, matches.size == 0] = superposed.likeness, superposed.inside / 2, superposed.outside / 2
    distinct = matches.size - matches.related
    marked = transcript.has(transcript.owners[sides.last] + 1, Is.CASE_MARKER)
    # Kana that the tagger takes for the same noun, in a place where that noun has never stood: チリがどこかチリません.
    later = sides.word.max(0)
    misplaced = (anchor["lemma"] == other["lemma"]) & ~transcript.has(later, Is.KANJI)
    misplaced &= transcript.has(later - 1, Is.CONTENT | Is.PARTICLE | Is.AFFIX | Is.INTERJECTION | Is.PRONOUN)
    misplaced &= ~transcript.has(later + 1, Is.CASE_MARKER) & (ordinary.levels(bigram_codes(transcript, later)) == 0)
    # However the tagger splits a respelling, it is in one script, and the あるミカン that answers アルミ缶 is not.
    script = transcript.traits & (Is.KANJI | Is.KATAKANA | Is.LATIN)
    hiragana, katakana = (_holds(transcript, sides, script == own) for own in (0, Is.KATAKANA))
    scripts = _holds(transcript, sides, script == Is.KANJI).astype(int) + hiragana + katakana
    return [
        (distinct + matches.long < 1 + ~sides.whole.all(0)) & ~(misplaced & (matches.size > 1)),
        np.minimum(distinct, 4) / 2,
        listed,
        marked[0] & marked[1],
        anchor["surface"] == other["surface"],
        sides.word[0] == sides.word[1],
        share_kanji(anchor["kanji"], other["kanji"]),
        share_kanji(anchor["lemma_kanji"], other["lemma_kanji"]),
        matches.size == 0,
        measures[0] == 1,
        *measures,
        *hiragana,
        *katakana,
        (scripts > 1).any(0),
    ]


def _chance_features(candidates: Candidates, counts: Counts) -> list[Column]:
    """How likely the echo is by chance, and how many tries its sentences offered."""
    transcript, matches, _ = candidates
    sides, echoed = matches.sides, matches.echoed
    echo, size = echo_codes(transcript, sides.word), len(matches.size)
    level = counts.ordinary.levels(echo)
    sentences = transcript.sentence_of(sides.word)
    start, end = transcript.starts[transcript.sentence_starts[[sentences[0], sentences[1] + 1]]]
    first, last = transcript.starts[transcript.sources[sides.word] + np.arange(2)[:, None]]
    alike = SIMILARITY[transcript.sounds[echoed.i], transcript.sounds[echoed.j]]
    # A chant, or the word that a text is about, makes many candidates of one sound.
    sound = sound_codes(transcript, sides.first[0], 2) + transcript.line_of[sides.word[0]].astype(np.uint64)
    _, group, alikes = np.unique(sound, return_inverse=True, return_counts=True)
    return [
        level / 4,
        level > 0,
        counts.puns.levels(echo) > 0,
        sentences[0] < sentences[1],
        np.log(end - start) - 3,
        np.minimum(2 * matches.size / (end - start), 1),
        np.log1p(first - start) / 2,
        np.log1p(end - last) / 2,
        np.log(np.maximum(np.abs(sides.word[1] - sides.word[0]), 1)),
        np.bincount(echoed.alignment, alike < 1, size),
        np.bincount(echoed.alignment, alike < 0.9, size),
        np.log(alikes[group]),
        (sides.first[1] - sides.last[0]) < 4,
    ]


def _context_features(transcript: Transcript, sides: Sides, counts: Counts) -> list[Column]:
    """How expected each side's words are beside their neighbours, and how common its sounds are."""
    start, end = transcript.owners[sides.first], transcript.owners[sides.last]
    bigrams = counts.ordinary.levels(bigram_codes(transcript, np.array([start, end + 1, sides.word, sides.word + 1])))
    # A sound that is common across a word's edge, where the words themselves are not, hides other words.
    firsts = np.array([sides.first, sides.first, sides.first - 2, sides.first - 1, sides.last - 1, sides.last - 2])
    firsts = np.maximum(firsts, transcript.starts[transcript.edges[transcript.line_of[start]]])  # not the text before
    sizes = np.full_like(firsts, LONGEST_RUN)
    sizes[0], sizes[1] = 2, sides.last + 1 - sides.first
    return [*bigrams / 8, *(bigrams[2:] == 0), *counts.ordinary.levels(sound_codes(transcript, firsts, sizes)) / 8]
