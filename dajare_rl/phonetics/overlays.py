"""Superposed puns, in which a noun is said once and stands in for other words: ごめんなサイ."""

from functools import lru_cache, partial
from itertools import accumulate, takewhile
from typing import NamedTuple

import numpy as np

from dajare_rl.japanese import to_hiragana
from dajare_rl.japanese.mecab import is_unknown, look_up, path_cost, surface_of
from dajare_rl.phonetics.kana import spell
from dajare_rl.phonetics.lines import Ints, Lines
from dajare_rl.phonetics.slots import is_misplaced, is_predicate
from dajare_rl.phonetics.tokens import EDGE, Token
from dajare_rl.phonetics.traits import Is

_CONTEXT_WORDS = 2
_MOST_BEATS = 4
_LEAST_SAVING = -4000


class Overlays(NamedTuple):
    word: Ints
    saving: Ints
    """How much likelier the tagger finds the text once the noun is only a sound, in MeCab's units of cost."""
    dissolves: Ints
    """1 if the sound then joins a neighbour to make one word."""
    guessed: Ints
    """1 if the tagger hears no other words, and the only sign is that the noun stands where none can."""


def find_overlays(lines: Lines) -> Overlays:
    """Names and katakana nouns that fit their place about as well, or better, when heard as other words."""
    katakana_noun = Is.COMMON_NOUN | Is.KATAKANA
    noun = (lines.traits & Is.NAME > 0) | (lines.traits & katakana_noun == katakana_noun)
    noun[lines.edges[len(lines.spellings)] :] = False  # the other lines only repeat the first ones
    words = np.flatnonzero(noun)
    beats = lines.words["beats"][words]
    ordinary = lines.has(words + 1, Is.MARKS_NOUN) | is_predicate(lines, words)
    words = words[~ordinary & (beats > 1) & (beats <= _MOST_BEATS)]
    found = map(partial(_overlay, lines.tokens), words.tolist(), is_misplaced(lines, words).tolist())
    return Overlays(*np.array(list(filter(None, found)), np.intp).reshape(-1, 4).T)


@lru_cache(maxsize=1 << 12)
def _is_noun(name: str) -> bool:
    return next(look_up([name]))[0].pos == "名詞"


def _overlay(tokens: list[Token], n: int, misplaced: bool) -> tuple[int, int, bool, bool] | None:
    word = tokens[n]
    earlier = list(takewhile(lambda token: token is not EDGE, tokens[max(n - _CONTEXT_WORDS, 0) : n][::-1]))[::-1]
    # The text is cut at です, so that the ending cannot change the answer.
    later = list(
        takewhile(lambda token: token is not EDGE and token.lemma != "です", tokens[n + 1 : n + 1 + _CONTEXT_WORDS])
    )
    if not misplaced and word.sounds in [token.sounds for token in earlier + later]:  # 机、ツクエ is for the aligner
        return None
    before, after = "".join([token.surface for token in earlier]), "".join([token.surface for token in later])
    sound = to_hiragana(spell(word.reading))
    cost, path = path_cost(before + sound + after)
    surfaces = list(map(surface_of, path))
    unheard = any(map(is_unknown, path)) or (sound in surfaces and _is_noun(path[surfaces.index(sound)]))
    saving = _LEAST_SAVING - 1 if unheard else path_cost(before + word.surface + after)[0] - cost
    if saving < _LEAST_SAVING and not misplaced:
        return None
    edges = {0, *accumulate(map(len, surfaces))}
    return n, max(saving, _LEAST_SAVING), not {len(before), len(before + sound)} <= edges, saving < _LEAST_SAVING
