"""Which part of a word each beat comes from, so that a shared root is not taken for an echo."""

import re
from functools import lru_cache

from dajare_rl.phonetics.kana import beats
from dajare_rl.phonetics.spelling import KANJI

_KANJI = re.compile(f"[{KANJI}]")
_PIECES = re.compile(f"[{KANJI}]|[^{KANJI}]+")
_CODAS = ("ン", "イ", "ク", "キ", "ツ", "チ")


@lru_cache(maxsize=1 << 16)
def beat_places(surface: str, sounds: tuple[str, ...]) -> tuple[int, ...]:
    """For each beat, the index of the character that it is read from: 電車 gives 0, 0, 1.

    Kana take their own beats. Kanji share the rest evenly, with a preference for the shape of a Sino-Japanese
    syllable, whose second beat is one of a few codas. That is an estimate, but it needs no kanji dictionary.
    """
    pieces = [(m.start(), m[0], bool(_KANJI.match(m[0]))) for m in _PIECES.finditer(surface)]
    kanji_left = sum(is_kanji for _, _, is_kanji in pieces)
    if not kanji_left:
        return _spread(0, surface, len(sounds))
    spare = len(sounds) - sum(len(beats(piece)) for _, piece, is_kanji in pieces if not is_kanji)
    places: list[int] = []
    for start, piece, is_kanji in pieces:
        if not is_kanji:
            places += _spread(start, piece, len(beats(piece)))
            continue
        share, extra = divmod(max(spare, kanji_left), kanji_left)
        following = len(places) + share
        if extra and (share > 1 or (following < len(sounds) and sounds[following] in _CODAS)):
            share += 1
        places += [start] * share
        spare, kanji_left = spare - share, kanji_left - 1
    return tuple((places + [len(surface) - 1] * len(sounds))[: len(sounds)])


@lru_cache(maxsize=1 << 16)
def beat_kanji(surface: str, lemma: str, sounds: tuple[str, ...]) -> tuple[str, ...]:
    """For each beat, the kanji that it is read from, or "". A word in kana borrows its lemma's spelling."""
    spelled = surface if _KANJI.search(surface) else lemma
    characters = [spelled[max(place - (spelled[place] == "々"), 0)] for place in beat_places(spelled, sounds)]
    return tuple(character if _KANJI.match(character) else "" for character in characters)


def _spread(start: int, piece: str, count: int) -> tuple[int, ...]:
    if count != len(piece) and len(piece) <= 32 and count == len(beats(piece)):
        begun = [len(beats(piece[: i + 1])) for i in range(len(piece))]
        return tuple(start + begun.index(beat + 1) for beat in range(count))
    return tuple(start + beat * len(piece) // count for beat in range(count))
