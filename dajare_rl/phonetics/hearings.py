"""The ways to hear a text: as the tagger reads it, with decorative katakana undone, or with a word read otherwise."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter

import numpy as np

from dajare_rl.japanese import to_hiragana, to_katakana
from dajare_rl.japanese.spelling import Spelling, spelling_of
from dajare_rl.phonetics.lines import Lines, Rereading
from dajare_rl.phonetics.places import BEGINNINGS
from dajare_rl.phonetics.tokens import EDGE, Reading, Token, place_token, read_as, tokenize
from dajare_rl.phonetics.traits import Is

MAX_DISTANCE = 80
"""Beats between a sound and its echo. No reader hears further, and the bound keeps time linear."""

_FINAL_MARKS = "。.．!！?？…‥、,， 　"
_CONTEXT_WORDS = 50
_PLACE_WORDS = 3
_KATAKANA_ONLY = re.compile("[^ぁ-ゖ一-鿿]{6,}")

_Replacement = tuple[int, int, Token, bool]
"""The start and end of some tokens, the token to hear in their place, and whether that is a common reading."""


def read_lines(texts: Sequence[str], without: str = "") -> Lines:
    """A line for each text. Final punctuation is left out, because it can change how the last words are split.

    So is the ending `without`, which is in kana and comes back only in `Lines.readings`.
    """
    stems = [text.rstrip(_FINAL_MARKS) for text in texts]
    endings = {n: to_katakana(without) for n, stem in enumerate(stems) if without and stem.endswith(without)}
    for n in endings:
        stems[n] = stems[n].removesuffix(without).rstrip(_FINAL_MARKS)
    spellings = list(map(spelling_of, stems))
    tokens = tokenize([spelling.text for spelling in spellings])
    if any(map(attrgetter("glosses"), spellings)):
        _add_glosses(tokens, spellings)
    return Lines(spellings, endings).plus(tokens[1:], range(len(texts)))


def hear(texts: Sequence[str], without: str = "") -> Lines:
    """As `read_lines`, and then a line for each other way to hear a text in which some sound may come twice."""
    return _with_rereadings(_with_hiragana(read_lines(texts, without)))


def _add_glosses(tokens: list[Token], spellings: Sequence[Spelling]) -> None:
    """A bracketed reading becomes one more way to read the word before it."""
    edge = 0
    for spelling in spellings:
        start, edge, last = edge + 1, tokens.index(EDGE, edge + 1), -1
        for n in range(start, edge) if spelling.glosses else ():
            last += len(tokens[n].surface)
            if gloss := spelling.glosses.get(last):
                tokens[n] = replace(tokens[n], others=(*tokens[n].others, Reading.of(to_katakana(gloss))))


def _with_hiragana(lines: Lines) -> Lines:
    """Add a line in hiragana where katakana are used for effect, which the tagger cannot follow."""
    last = lines.words["last_character"][:-1]
    # Katakana that finish a word begun in hiragana: くだサイ.
    begun = (last >= ord("ぁ")) & (last <= ord("ゖ")) & (lines.traits[:-1] & Is.BEFORE_NOUN == 0)
    finishing = np.flatnonzero(begun & (lines.traits[1:] & Is.KATAKANA > 0)) + 1
    switched, plain = set(finishing.tolist()), {}
    for text in dict.fromkeys(lines.line_of[finishing].tolist()):
        own = {n: lines.tokens[n].surface for n in range(lines.edges[text] + 1, lines.edges[text + 1])}
        plain[text] = "".join([to_hiragana(surface) if n in switched else surface for n, surface in own.items()])
    for text, spelling in enumerate(lines.spellings):
        if _KATAKANA_ONLY.fullmatch(spelling.text):
            plain[text] = to_hiragana(spelling.text)
    return lines.plus(tokenize(plain.values())[1:], list(plain))


def _with_rereadings(lines: Lines) -> Lines:
    tokens, added = lines.tokens, list[Token]()
    texts, rereadings = [], []
    for start, end, token, common in chain(_other_readings(lines), _place_names(lines)):
        line = lines.line_of[start]
        added += tokens[max(lines.edges[line] + 1, start - _CONTEXT_WORDS) : start]
        rereadings.append(Rereading(start, end, len(tokens) + len(added), common))
        added += [token, *tokens[end : min(lines.edges[line + 1], end + _CONTEXT_WORDS)], EDGE]
        texts.append(lines.texts[line])
    return lines.plus(added, texts, rereadings)


def _other_readings(lines: Lines) -> Iterator[_Replacement]:
    """Those that share some sound with the rest of the line."""
    words = np.flatnonzero(lines.traits & Is.AMBIGUOUS > 0)
    line, start, end = lines.line_of[words], lines.starts[words], lines.starts[words + 1]
    low = np.maximum(start - MAX_DISTANCE, lines.starts[lines.edges[line] + 1])
    high = np.minimum(end + MAX_DISTANCE, lines.starts[lines.edges[line + 1]])
    key, tokens = lines.key_text, lines.tokens
    for n, a, b, y, z in zip(*np.array([words, low, start, end, high]).tolist(), strict=True):
        elsewhere = f"{key[a:b]} {key[y:z]}"
        for kana, own, common in tokens[n].others:
            if _shares_two_beats(key[b - 1] + own + key[y], elsewhere) if common else own in elsewhere:
                yield n, n + 1, read_as(tokens[n], kana), common


def _place_names(lines: Lines) -> Iterator[_Replacement]:
    """Runs of tokens that spell a place name, and are not read as it is."""
    tokens = lines.tokens
    words = np.flatnonzero(lines.traits & Is.BEGINS_PLACE > 0)
    for start in words[lines.has(words + 1, Is.KANJI | Is.AFFIX) | (lines.words["characters"][words] > 1)].tolist():
        name = ""
        for end, token in enumerate(tokens[start : start + _PLACE_WORDS], start + 1):
            if token is EDGE or (end > start + 1 and name not in BEGINNINGS and not token.traits & Is.KANJI):
                break
            name += token.surface
            if (place := place_token(name)) and place.sounds != "".join([own.sounds for own in tokens[start:end]]):
                yield start, end, place, True


def _shares_two_beats(key: str, elsewhere: str) -> bool:
    for i in range(len(key) - 1):  # noqa: SIM110 (a generator would double the time)
        if key[i : i + 2] in elsewhere:
            return True
    return False
