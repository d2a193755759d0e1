"""Which part of a word each beat comes from, so that a shared root is not taken for an echo."""

import re
from functools import lru_cache

from dajare_rl.phonetics.kana import beat_key, beats, sound_key
from dajare_rl.phonetics.mecab import entries
from dajare_rl.phonetics.spelling import KANJI, has_kanji
from dajare_rl.phonetics.tokens import Token

_PIECES = re.compile(f"[{KANJI}]|[^{KANJI}]+")
_CODAS = "ンイクキツチ"
"""What the second beat of a Sino-Japanese syllable can be."""


@lru_cache(maxsize=1 << 16)
def beat_places(surface: str, sounds: tuple[str, ...]) -> tuple[int, ...]:
    """For each beat, the index of the character that it is read from: 電車 gives 0, 0, 1.

    Kana take their own beats. A kanji takes one of its dictionary readings if that fits, and else an even share.
    """
    pieces = [(m.start(), m[0], has_kanji(m[0])) for m in _PIECES.finditer(surface)]
    kanji_left = sum(is_kanji for _, _, is_kanji in pieces)
    if not kanji_left:
        return _spread(0, surface, len(sounds))
    key = "".join(map(beat_key, sounds))
    spare = len(sounds) - sum(len(beats(piece)) for _, piece, is_kanji in pieces if not is_kanji)
    places: list[int] = []
    for start, piece, is_kanji in pieces:
        if not is_kanji:
            places += _spread(start, piece, len(beats(piece)))
            continue
        share = max(spare // kanji_left, 1)
        if 1 < kanji_left < spare:
            room = key[len(places) : len(places) + spare - kanji_left + 1]
            fitting = [len(own) for own in _keys(piece) if room.startswith(own)]
            share = max(fitting) if fitting else share + (spare % kanji_left > 0 and room[1] in _CODAS)
        places += [start] * share
        spare, kanji_left = spare - share, kanji_left - 1
    return tuple((places + [len(surface) - 1] * len(sounds))[: len(sounds)])


@lru_cache(maxsize=1 << 16)
def beat_roots(token: Token) -> tuple[str, ...]:
    """For each beat, the kanji that it is read from, or "". Kana borrow the spelling of the lemma."""
    written = _kanji_by_beat(token.surface, token.beats)
    # An inflected form has other beats than its lemma, and its own kanji say enough.
    if token.pos != "名詞" and any(written):
        return tuple(written)
    listed = _kanji_by_beat(token.lemma, token.beats)
    return tuple(own or borrowed for own, borrowed in zip(written, listed, strict=True))


def _kanji_by_beat(spelled: str, sounds: tuple[str, ...]) -> list[str]:
    if not has_kanji(spelled):
        return [""] * len(sounds)
    characters = [spelled[max(place - (spelled[place] == "々"), 0)] for place in beat_places(spelled, sounds)]
    return [character if has_kanji(character) else "" for character in characters]


@lru_cache(maxsize=1 << 14)
def _keys(kanji: str) -> frozenset[str]:
    return frozenset(sound_key(entry.reading) for entry in entries(kanji)) - {""}


def _spread(start: int, piece: str, count: int) -> tuple[int, ...]:
    if count != len(piece) and len(piece) <= 32 and count == len(beats(piece)):
        begun = [len(beats(piece[: i + 1])) for i in range(len(piece))]
        return tuple(start + begun.index(beat + 1) for beat in range(count))
    return tuple(start + beat * len(piece) // count for beat in range(count))
