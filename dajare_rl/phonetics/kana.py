"""Morae, beats and their sounds. This module knows katakana only, never words."""

import re
from functools import cache, lru_cache
from itertools import product

from dajare_rl.japanese import to_hiragana, to_katakana

_ROWS = {
    "": "アイウエオ", "k": "カキクケコ", "g": "ガギグゲゴ", "s": "サシスセソ", "z": "ザジズゼゾ",
    "t": "タチツテト", "d": "ダ  デド", "n": "ナニヌネノ", "h": "ハヒフヘホ", "b": "バビブベボ",
    "p": "パピプペポ", "m": "マミムメモ", "y": "ヤ ユ ヨ", "r": "ラリルレロ", "w": "ワ    ",
}  # fmt: skip
_PARTS = {kana: (onset, "aiueo"[i]) for onset, row in _ROWS.items() for i, kana in enumerate(row) if kana != " "}
_SMALL_VOWELS = dict(zip("ァィゥェォャュョヮ", "aiueoauoa", strict=True))
_LONG_VOWELS = {"a": "ア", "i": "イ", "u": "ウ", "e": "イ", "o": "ウ", "": "ー"}
UNVOICED = {"g": "k", "z": "s", "d": "t", "b": "h", "p": "h"}
_HOMOPHONES = str.maketrans("ヂヅヲヰヱヵヶヴヷヸヹヺ", "ジズオイエカケブバビベボ")
_FULL_SIZE = str.maketrans("ァィゥェォャュョヮ", "アイウエオヤユヨワ")
_MORA = re.compile("[アウ-ヲヴイ](?<![ッャュョヮゥェォ])[ァィゥェォャュョヮ]?|[ァ-ヺー]")
_SYLLABLE = re.compile("[ぁ-ゖァ-ヺー][^か-ぢつ-もやゆよ-ろわんカ-ヂツ-モヤユヨ-ロワン]*")
"""A kana and all after it that can change its beat. There are few of these, so their beats are worth caching."""

_ONSETS = ("", "N", *"kgsztdnhbpmyrw", *(row + "y" for row in "kgsztdnhbpmyrw"))
SOUNDS = [("-", "", "")] + [
    (onset, "" if onset + vowel == "Nu" else vowel, length)
    for onset, vowel, length in product(_ONSETS, "aiueo", ("", "ー", "ッ"))
]
"""The onset, vowel and length of every beat, after a 0 for silence. Stored detectors depend on this numbering."""
_NUMBERS = {sound: n for n, sound in enumerate(SOUNDS)}


def morae(reading: str) -> list[str]:
    """Split kana into morae: キャット gives キャ, ッ, ト. Anything but kana is skipped."""
    return _MORA.findall(to_katakana(reading))


@cache
def parts(mora: str) -> tuple[str, str]:
    """The onset and vowel of a mora or beat: キャ gives ("ky", "a"), and ン ("N", "")."""
    mora = mora.rstrip("ーッ").translate(_HOMOPHONES)
    onset, vowel = _PARTS.get(mora[:1].translate(_FULL_SIZE), ("N", ""))
    if len(mora) == 1 or not mora:
        return onset, vowel
    glide = _SMALL_VOWELS[mora[1]]
    if mora[1] in "ャュョ":
        return onset + "y", glide
    return onset or ("w" if vowel == "u" else "y"), glide


def _prolongs(previous: str, mora: str) -> bool:
    """Whether a mora can be heard as the long vowel of the one before it, as in ケイ and コウ."""
    onset, vowel = parts(mora)
    return not onset and lengthens(parts(previous)[1], vowel)


def lengthens(before: str, vowel: str) -> bool:
    return vowel == before or before + vowel in ("ei", "ou")


@lru_cache(maxsize=1 << 16)
def beats(reading: str) -> tuple[str, ...]:
    """Morae with ー and ッ attached to the one before: フットー gives フッ, トー.

    Puns stretch and clip vowels freely (スキー, 好き), so alignment runs on beats and treats length as a detail.
    """
    result: list[str] = []
    for mora in morae(reading.translate(_HOMOPHONES)):
        if mora in "ーッ":
            if result and result[-1][-1] not in "ーッ":
                result[-1] += mora
        elif result and result[-1][-1] not in "ーッ" and _prolongs(result[-1], mora):
            result[-1] += "ー"
        elif len(mora) == 2 and parts(mora) == parts(mora[0]):  # ネェ
            result.append(mora[0] + "ー")
        else:
            result.append(mora if len(mora) == 2 else mora.translate(_FULL_SIZE))
    return tuple(result)


@lru_cache(maxsize=1 << 16)
def sounds(reading: str) -> str:
    """One character for each beat, whose code is the beat's place in `SOUNDS`."""
    return "".join(map(_syllable_sounds, _SYLLABLE.findall(reading)))


@lru_cache(maxsize=1 << 14)
def _syllable_sounds(syllable: str) -> str:
    return "".join([chr(_NUMBERS[*parts(beat), beat[-1] * (beat[-1] in "ーッ")]) for beat in beats(syllable)])


@lru_cache(maxsize=1 << 14)
def beat_starts(kana: str) -> tuple[int, ...]:
    """The character at which each beat begins: キャット gives 0 and 3."""
    syllables = _SYLLABLE.finditer(to_katakana(kana))
    return tuple([found.start() + n for found in syllables for n in _syllable_starts(found[0])])


@lru_cache(maxsize=1 << 14)
def _syllable_starts(syllable: str) -> tuple[int, ...]:
    return tuple([n for n in range(len(syllable)) if len(beats(syllable[: n + 1])) > len(beats(syllable[:n]))])


def _key(onset: str, vowel: str) -> str:
    if onset in ("N", "-"):
        return "ン" if onset == "N" else "\0"
    row, column = _ROWS[UNVOICED.get(onset[:1], onset[:1])], "aiueo".index(vowel)
    if len(onset) == 2:
        # Hiragana are free here, so a glide borrows the one of its row and vowel: キャ is か.
        return to_hiragana(row[column]).replace(" ", vowel)
    return row[column].replace(" ", _ROWS[""][column])


KEYS = "".join([_key(onset, vowel) for onset, vowel, _ in SOUNDS])
"""For each sound, one character without its voicing or length."""
RHYMES = ["", *[(vowel or "ン") + length for _, vowel, length in SOUNDS[1:]]]
"""For each sound, its vowel and length, which シキュー and チキュー share."""


@lru_cache(maxsize=1 << 16)
def sound_key(reading: str) -> str:
    """A loose key for looking up sound-alikes: ステーキ and ステキ share one, and so do ガラス and カラス."""
    return sounds(reading).translate(KEYS)


@lru_cache(maxsize=1 << 16)
def spell(reading: str) -> str:
    """A pronunciation as people write it: トーキョー gives トウキョウ."""
    return "".join([b[:-1] + _LONG_VOWELS[parts(b)[1]] if b[-1] == "ー" else b for b in beats(reading)])
