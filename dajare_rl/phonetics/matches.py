"""Measure alignments: how much sound two stretches share, which words they cover, and whether those are one word."""

from typing import NamedTuple

import numpy as np

from dajare_rl.phonetics.alignment import Pairs, align
from dajare_rl.phonetics.similarity import IS_DRAWN_OUT, IS_LONG, KEY, NEAR, SAME_SOUND, SIMILARITY
from dajare_rl.phonetics.transcript import Bools, Floats, Ints, Transcript, runs
from dajare_rl.phonetics.word_codes import Is, share_kanji


class Sides(NamedTuple):
    """The two stretches of each match. Every array is (2, N)."""

    first: Ints
    last: Ints
    word: Ints
    """The word that the stretch covers best, with content words preferred."""
    covered: Ints
    """How many of that word's beats are inside."""
    whole: Bools
    """Whether that word lies inside, if need be with a near sound at its edge."""
    content_beats: Ints


class Matches(NamedTuple):
    """The arrays are (N,), and the pairs are numbered by match."""

    echoed: Pairs
    """The pairs that sound the same, but for the repeated ones."""
    repeated: Pairs
    """The pairs that sound the same because they are plainly one word twice."""
    sides: Sides
    size: Ints
    """Echoed pairs."""
    related: Ints
    """Echoed pairs whose words may be one word or root: ねこ and 猫, 電車 and 電話."""
    sound: Floats
    """The similarity of the other echoed pairs, summed."""
    long: Ints
    """Those of them in which both beats are long."""
    near: Floats
    """The similarity of the pairs that only sound near, summed."""
    gaps: Ints
    """Beats that only one side has. A swap counts as one."""


def find_matches(transcript: Transcript, i: Ints, j: Ints) -> Matches:
    """Align these seeds, and keep what echoes two beats and most of a word, or three beats of anything."""
    matches = _measure(transcript, align(transcript.sounds, i, j), len(i))
    echoed, repeated, sides, *columns = matches
    words = transcript.words.take(sides.word)
    # One shared beat will do between two whole words (ベップ, ゲップ), or if it is long and all of a noun (象の増量).
    rhyme = sides.whole.all(0) & (words["kana"] > 2).any(0)
    rhyme |= (matches.long > 0) & (sides.whole & transcript.has(sides.word, Is.NOUN)).any(0)
    holds_word = (sides.whole | (sides.covered > 1)) & ~transcript.has(sides.word, Is.PARTICLE)
    kept = ((matches.size > 1) | rhyme) & (holds_word.any(0) | (matches.size > 2))
    sides = Sides._make(column[:, kept] for column in sides)
    return Matches._make([echoed.of(kept), repeated.of(kept), sides, *(np.asarray(own)[kept] for own in columns)])


def find_sides(transcript: Transcript, first: Ints, last: Ints, near_before: Bools, near_after: Bools) -> Sides:
    """From the first and last beats (2, N), and whether a pair of near sounds comes just before and after."""
    low, high, starts, owners = first.ravel(), last.ravel() + 1, transcript.starts, transcript.owners
    counts = owners[high - 1] - owners[low] + 1
    side, word = runs(owners[low], counts)
    covered = np.minimum(starts[word + 1], high[side]) - np.maximum(starts[word], low[side])
    content = transcript.has(word, Is.CONTENT) & (covered > 0)
    rank = covered + covered / np.maximum(transcript.words["beats"][word], 1) + 0.9 * content
    top = np.flatnonzero(rank == np.maximum.reduceat(rank, counts.cumsum() - counts)[side])
    best = top[side[top].searchsorted(np.arange(len(low)))].reshape(first.shape)
    whole = (starts[word[best]] >= first - near_before) & (starts[word[best] + 1] <= last + 1 + near_after)
    content_beats = np.bincount(side, covered * content).astype(int).reshape(first.shape)
    return Sides(first, last, word[best], covered[best], whole, content_beats)


def _compare_words(transcript: Transcript, pairs: Pairs) -> tuple[Bools, Bools]:
    """For each pair, whether its beats are plainly of one word said twice, and whether their words are related.

    The tagger is trusted on kanji, particles and inflections, and on a noun that has a particle both times. Other
    kana that it takes for a noun said again may be a pun (らくだにのるとらくだ), so those are only related.
    """
    m, n = transcript.owners[pairs.i], transcript.owners[pairs.j]
    s, t = transcript.words.take(m), transcript.words.take(n)
    both, either = s["traits"] & t["traits"], s["traits"] | t["traits"]
    in_kanji, same_lemma = both & Is.KANJI > 0, s["lemma"] == t["lemma"]
    # A name's lemma is only its reading, so 奥州 and 欧洲 share one.
    same_lemma &= ~in_kanji | (both & Is.NAME == 0)
    same = (in_kanji & (s["surface"] == t["surface"])) | ((m == n) & (both & Is.KNOWN > 0))
    same |= both & (Is.NUMERAL | Is.LATIN) > 0
    marked = transcript.has(np.array([m, n]) + 1, Is.CASE_MARKER).all(0)
    # The tagger takes ザル for the voiced form of 猿, which katakana never are.
    begins_alike = transcript.sounds[transcript.starts[m]] == transcript.sounds[transcript.starts[n]]
    marked &= begins_alike
    mistaken = same_lemma & ~begins_alike & ((either ^ both) & Is.KATAKANA > 0)
    same |= same_lemma & (in_kanji | marked | (both & Is.NOUN == 0) | (either & Is.LATIN > 0))
    related = share_kanji(s["lemma_kanji"], t["lemma_kanji"]) & ~same
    # Where the kanji are written, only the beats that are read from a shared one count: 木星 and 木製 still echo.
    written = related & in_kanji
    related[written] = np.equal(transcript.characters_of(pairs.i[written]), transcript.characters_of(pairs.j[written]))
    related |= same_lemma
    related |= (s["etymon"] == t["etymon"]) & (s["etymon"] > 0)  # デザイン and デザイナー
    return same, related & ~mistaken


def _measure(transcript: Transcript, pairs: Pairs, count: int) -> Matches:
    def total(values: Bools | Floats) -> Floats:
        return np.bincount(pairs.alignment, values, count).astype(np.float64)

    x, y = transcript.sounds[pairs.i], transcript.sounds[pairs.j]
    alike = SIMILARITY[x, y]
    # A long vowel hides a bare one only where an echo begins. カイ is not in カレー, whose レ stands in the way.
    same_key = KEY[x] == KEY[y]
    goes_on = np.roll(same_key, 1) & (np.diff(pairs.alignment, prepend=-1) == 0)
    alike[goes_on & ~same_key & (alike >= SAME_SOUND)] = NEAR
    near = alike < SAME_SOUND
    same_word, related = _compare_words(transcript, pairs)
    echoed = ~near & ~same_word
    distinct = echoed & ~related
    long = total(distinct & IS_LONG[x] & IS_LONG[y] & (IS_DRAWN_OUT[x] == IS_DRAWN_OUT[y]))
    size = total(echoed)
    kept = (size > 0) & (size + long + total(near) >= 2)
    sides, gaps = _stretches(transcript, pairs.of(kept), echoed[kept[pairs.alignment]], near[kept[pairs.alignment]])
    return Matches(
        echoed=pairs.where(echoed).of(kept),
        repeated=pairs.where(~near & same_word).of(kept),
        sides=sides,
        size=size[kept].astype(int),
        related=total(echoed & related)[kept].astype(int),
        sound=total(alike * distinct)[kept],
        long=long[kept].astype(int),
        near=total(alike * near)[kept],
        gaps=gaps,
    )


def _stretches(transcript: Transcript, pairs: Pairs, echoed: Bools, near: Bools) -> tuple[Sides, Ints]:
    """The sides that run from each alignment's first echoed pair to its last, and the gaps between those."""
    places = np.flatnonzero(echoed)
    alignment, i, j = pairs.where(places)
    size = np.bincount(alignment)
    begin, end = size.cumsum() - size, size.cumsum() - 1
    first, last = np.array([i[begin], np.minimum.reduceat(j, begin)]), np.array([i[end], np.maximum.reduceat(j, begin)])
    swapped = np.bincount(alignment[1:], (j[1:] < j[:-1]) & (alignment[1:] == alignment[:-1]), len(size)) > 0
    gaps = (last - first).sum(0) - 2 * (places[end] - places[begin]) + swapped

    def near_at(place: Ints, beats: Ints) -> Bools:
        place = np.minimum(place, len(near) - 1)
        beside: Bools = near[place] & (pairs.i[place] == beats[0]) & (pairs.j[place] == beats[1])
        beside &= pairs.alignment[place] == alignment[begin]
        return beside

    before, after = near_at(places[begin] - 1, first - 1), near_at(places[end] + 1, last + 1)
    return find_sides(transcript, first, last, before, after), gaps
