"""How alike two beats sound, as tables that an array of sounds can index."""

import numpy as np
from numpy.typing import NDArray

from dajare_rl.phonetics.kana import KEYS, SOUNDS, UNVOICED, lengthens

SAME_SOUND = 0.65
"""The similarity from which two beats count as one sound, and below which they are only near."""
_VOICED = 0.8
_OTHER_LENGTH = 0.1
_HIDDEN_VOWEL = 0.7
_GLIDE = 0.6
NEAR = 0.4

KEY = np.array(list(map(ord, KEYS)), np.int16)
_ONSET, _VOWEL, _LENGTH = map(np.array, zip(*SOUNDS, strict=True))
IS_LONG: NDArray[np.bool_] = _LENGTH != ""
IS_DRAWN_OUT: NDArray[np.bool_] = _LENGTH == "ー"
IS_VOWEL = np.isin(KEY, list(map(ord, "アイウエオ")))
IS_LIGHT = IS_VOWEL | (ord("ン") == KEY)
"""Beats that the ear passes over when only one side has them."""


def _alike(values: NDArray[np.generic]) -> NDArray[np.bool_]:
    codes = np.unique(values, return_inverse=True)[1]
    return np.equal.outer(codes, codes)


def _table() -> NDArray[np.float64]:
    same_row = _alike(np.array([UNVOICED.get(onset[:1], onset[:1]) for onset, _, _ in SOUNDS]))
    same_vowel = _alike(_VOWEL)
    table = np.where(same_row & same_vowel, _GLIDE, NEAR * (same_row | same_vowel))  # カ and キャ are a glide apart
    for bare in np.flatnonzero((_ONSET == "") & ~IS_LONG):  # the ウ of 腕 is in どうでも
        hiding = IS_DRAWN_OUT & [lengthens(vowel, SOUNDS[bare][1]) for _, vowel, _ in SOUNDS]
        table[bare, hiding] = table[hiding, bare] = _HIDDEN_VOWEL
    table[_VOWEL == ""] = table[:, _VOWEL == ""] = 0
    return np.where(_alike(KEY), np.where(_alike(_ONSET), 1, _VOICED) - _OTHER_LENGTH * ~_alike(_LENGTH), table)


SIMILARITY = _table()
"""1 for equal sounds, less for length or voicing, and little if only half is shared."""
