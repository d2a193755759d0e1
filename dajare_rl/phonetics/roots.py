"""Which part of a word each beat comes from, so that a shared root is not taken for an echo."""

import re
from functools import lru_cache

from dajare_rl.japanese import has_kanji
from dajare_rl.japanese.mecab import listing, readings_in
from dajare_rl.japanese.text import KANJI
from dajare_rl.phonetics.kana import sound_key
from dajare_rl.phonetics.tokens import Token

_PIECES = re.compile(f"([{KANJI}])|([^{KANJI}]+)")
_CODAS = "ンイクキツチ"
"""What the second beat of a Sino-Japanese syllable can be."""


@lru_cache(maxsize=1 << 16)
def beat_places(surface: str, key: str) -> tuple[int, ...]:
    """For each beat of a sound key, the index of the character that it is read from: 電車 gives 0, 0, 1.

    Kana take their own beats. A kanji takes one of its dictionary readings if that fits, and else an even share.
    """
    if not has_kanji(surface):
        return _spread(0, surface, len(key))
    pieces = _PIECES.findall(surface)
    kanji_left = sum([not kana for _, kana in pieces])
    spare = len(key) - sum([len(sound_key(kana)) for _, kana in pieces if kana])
    start = 0
    places: list[int] = []
    for kanji, kana in pieces:
        if kana:
            places += _spread(start, kana, len(sound_key(kana)))
            start += len(kana)
            continue
        share = max(spare // kanji_left, 1)
        if 1 < kanji_left < spare:
            room = key[len(places) : len(places) + spare - kanji_left + 1]
            fitting = [len(own) for own in _keys(kanji) if room.startswith(own)]
            share = max(fitting) if fitting else share + (spare % kanji_left > 0 and room[1] in _CODAS)
        places += [start] * share
        start, spare, kanji_left = start + 1, spare - share, kanji_left - 1
    return tuple((places + [len(surface) - 1] * len(key))[: len(key)])


@lru_cache(maxsize=1 << 16)
def beat_roots(token: Token) -> tuple[str, ...]:
    """For each beat, the kanji that it is read from, or "". Kana borrow the spelling of the lemma."""
    written = _kanji_by_beat(token.surface, token.key)
    # An inflected form has other beats than its lemma, and its own kanji say enough.
    if token.pos != "名詞" and any(written):
        return tuple(written)
    listed = _kanji_by_beat(token.lemma, token.key)
    return tuple(own or borrowed for own, borrowed in zip(written, listed, strict=True))


def _kanji_by_beat(spelled: str, key: str) -> list[str]:
    if not has_kanji(spelled):
        return [""] * len(key)
    characters = [spelled[max(place - (spelled[place] == "々"), 0)] for place in beat_places(spelled, key)]
    return [character if has_kanji(character) else "" for character in characters]


@lru_cache(maxsize=1 << 14)
def _keys(kanji: str) -> frozenset[str]:
    return frozenset([sound_key(kana) for _, kana, _ in readings_in(listing(kanji))]) - {""}


def _spread(start: int, piece: str, count: int) -> tuple[int, ...]:
    if count != len(piece) and len(piece) <= 32 and count == len(sound_key(piece)):
        begun = [len(sound_key(piece[: i + 1])) for i in range(len(piece))]
        return tuple(start + begun.index(beat + 1) for beat in range(count))
    return tuple([start + beat * len(piece) // count for beat in range(count)])
