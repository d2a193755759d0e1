"""Morae, and how alike two of them sound. This module knows katakana only, never words."""

import re
from functools import cache, lru_cache

_ROWS = {
    "": "アイウエオ", "k": "カキクケコ", "g": "ガギグゲゴ", "s": "サシスセソ", "z": "ザジズゼゾ",
    "t": "タチツテト", "d": "ダ  デド", "n": "ナニヌネノ", "h": "ハヒフヘホ", "b": "バビブベボ",
    "p": "パピプペポ", "m": "マミムメモ", "y": "ヤ ユ ヨ", "r": "ラリルレロ", "w": "ワ    ",
}  # fmt: skip
_PARTS = {kana: (onset, "aiueo"[i]) for onset, row in _ROWS.items() for i, kana in enumerate(row) if kana != " "}
_SMALL_VOWELS = dict(zip("ァィゥェォャュョヮ", "aiueoauoa", strict=True))
_LONG_VOWELS = {"a": "ア", "i": "イ", "u": "ウ", "e": "イ", "o": "ウ", "": "ー"}
_UNVOICED = {"g": "k", "z": "s", "d": "t", "b": "h", "p": "h"}
_HOMOPHONES = str.maketrans("ヂヅヲヰヱヵヶヴヷヸヹヺ", "ジズオイエカケブバビベボ")
_FULL_SIZE = str.maketrans("ァィゥェォャュョヮ", "アイウエオヤユヨワ")
_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_HIRAGANA = {katakana: hiragana for hiragana, katakana in _KATAKANA.items()}
_MORA = re.compile("[アウ-ヲヴイ](?<![ッャュョヮゥェォ])[ァィゥェォャュョヮ]?|[ァ-ヺー]")

_VOICED_SIMILARITY = 0.8
SAME_SOUND = 0.65
"""The similarity from which two beats count as one sound, and below which they are only near."""
_HIDDEN_VOWEL_SIMILARITY = 0.7
_GLIDE_SIMILARITY = 0.6
_NEAR_SIMILARITY = 0.4


def to_katakana(text: str) -> str:
    return text.translate(_KATAKANA)


def to_hiragana(text: str) -> str:
    return text.translate(_HIRAGANA)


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


@cache
def prolongs(previous: str, mora: str) -> bool:
    """Whether a mora can be heard as the long vowel of the one before it, as in ケイ and コウ."""
    onset, vowel = parts(mora)
    before = parts(previous)[1]
    return not onset and (vowel == before or before + vowel in ("ei", "ou"))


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
        elif result and result[-1][-1] not in "ーッ" and prolongs(result[-1], mora):
            result[-1] += "ー"
        elif len(mora) == 2 and parts(mora) == parts(mora[0]):  # ネェ
            result.append(mora[0] + "ー")
        else:
            result.append(mora if len(mora) == 2 else mora.translate(_FULL_SIZE))
    return tuple(result)


@cache
def beat_key(beat: str) -> str:
    """One character for a beat, without its voicing or length. Glides such as キャ take a hiragana."""
    onset, vowel = parts(beat)
    if not vowel:
        return "ン"
    plain = _UNVOICED.get(onset[:1], onset[:1])
    column = "aiueo".index(vowel)
    if len(onset) == 2:
        # Hiragana are free here, so a glide borrows the one of its row and vowel: キャ is か.
        return to_hiragana(_ROWS[plain][column]).replace(" ", vowel)
    kana = _ROWS[plain][column]
    return kana if kana != " " else _ROWS[""][column]


@lru_cache(maxsize=1 << 16)
def sound_key(reading: str) -> str:
    """A loose key for looking up sound-alikes: ステーキ and ステキ share one, and so do ガラス and カラス."""
    return "".join(map(beat_key, beats(reading)))


@lru_cache(maxsize=1 << 16)
def spell(reading: str) -> str:
    """A pronunciation as people write it: トーキョー gives トウキョウ."""
    return "".join(b[:-1] + _LONG_VOWELS[parts(b)[1]] if b[-1] == "ー" else b for b in beats(reading))


def rhyme(reading: str) -> str:
    """The vowels and lengths of a reading, which シキュー and チキュー share."""
    return "".join(map(_vowel_and_length, beats(reading)))


@cache
def _vowel_and_length(beat: str) -> str:
    return (parts(beat)[1] or "ン") + (beat[-1] if beat[-1] in "ーッ" else "")


@cache
def similarity(first: str, second: str) -> float:
    """How alike two beats sound: 1 if equal, less for length or voicing, little if only half is shared."""
    (onset, vowel), (other_onset, other_vowel) = parts(first), parts(second)
    if beat_key(first) == beat_key(second):
        same_length = first[-1] == second[-1] or not {first[-1], second[-1]} & {"ー", "ッ"}
        return (1.0 if onset == other_onset else _VOICED_SIMILARITY) - (0.0 if same_length else 0.1)
    if not vowel or not other_vowel:
        return 0.0
    for long, bare in ((first, second), (second, first)):
        if long[-1] == "ー" and len(bare) == 1 and prolongs(long, bare):  # the ウ of 腕 is in どうでも
            return _HIDDEN_VOWEL_SIMILARITY
    same_row = _UNVOICED.get(onset[:1], onset[:1]) == _UNVOICED.get(other_onset[:1], other_onset[:1])
    if same_row and vowel == other_vowel:  # カ and キャ
        return _GLIDE_SIMILARITY
    return _NEAR_SIMILARITY if same_row or vowel == other_vowel else 0.0
