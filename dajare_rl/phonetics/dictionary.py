"""MeCab with UniDic, behind a cache: normalised text goes in, and tokens with their sounds come out."""

import re
import shlex
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import fugashi
import unidic_lite

from dajare_rl.phonetics.kana import beat_key, beats, morae
from dajare_rl.phonetics.latin import read_latin, spell_out
from dajare_rl.phonetics.numerals import as_digits, other_number_readings, read_counted, read_number
from dajare_rl.phonetics.variants import OTHER_READINGS, USUAL_READINGS

CONTENT_POS = frozenset({"名詞", "動詞", "形容詞", "形状詞", "副詞"})

# Surface, pos1, pos2, lemma, pronunciation, kana spelling. Parsing MeCab's text is faster than fugashi's node objects.
_KNOWN = r"%m\t%f[0]\t%f[1]\t%f[7]\t%f[9]\t%f[17]\n"
_UNKNOWN = r"%m\t%f[0]\t%f[1]\t\t\t\n"
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_DIGIT_GROUPS = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)")
_LOCK = threading.Lock()  # a tagger reuses one output buffer


class Token(NamedTuple):
    surface: str
    reading: str
    lemma: str
    pos: str
    pos2: str
    known: bool
    """Whether the dictionary has the word."""
    beats: tuple[str, ...]
    key: str
    """`sound_key` of the reading, one character for each beat."""
    others: tuple[str, ...]
    """Other ways in which a person may read the word."""

    def read_as(self, reading: str) -> "Token":
        sounds = beats(reading)
        return self._replace(reading=reading, beats=sounds, key="".join(map(beat_key, sounds)))


def tokenize(text: str) -> list[Token]:
    """Split normalised text. Spaces are dropped, and every other character is in one token."""
    output = _parse(text)
    tokens = list(map(_token, output.split("\n")[:-1]))
    return _read_numbers(tokens) if "\t数詞\t" in output else tokens


@cache
def _tagger() -> Any:
    folder = Path(unidic_lite.DICDIR)
    arguments = ["-r", str(folder / "mecabrc"), "-d", str(folder), "-O", "", "-F", _KNOWN, "-U", _UNKNOWN, "-E", "EOS"]
    return fugashi.GenericTagger(shlex.join(arguments))


def _parse(text: str) -> str:
    with _LOCK:
        return str(_tagger().parse(text))


@lru_cache(maxsize=1 << 17)
def _token(line: str) -> Token:
    surface, pos, pos2, lemma, reading, kana = line.split("\t")
    known = bool(lemma)
    others = OTHER_READINGS.get(surface, ())
    if surface.isascii() and surface.isalpha():
        pos, pos2, lemma = "名詞", "普通名詞", surface.lower()
        listed = _listed_latin(surface)
        known, reading = True, listed or read_latin(surface)
        others = (spell_out(surface),) if surface.isupper() else ()
    elif pos2 == "数詞" and (digits := as_digits(surface)):
        known, lemma, reading, others = True, digits, read_number(digits), other_number_readings(digits)
    elif surface in USUAL_READINGS:
        reading, others = USUAL_READINGS[surface], (*others, reading)
    elif not reading:
        reading = "".join(morae(surface))
    elif pos == "助詞" and kana in ("ハ", "ヘ"):
        others = (kana,)  # in ハエは速え, the eye hears は as ハ
    others = tuple(dict.fromkeys(other for other in others if other != reading))
    # UniDic tells homographs apart with a tail, as in 円-助数詞 and イクラ-ikra.
    lemma = lemma.partition("-")[0] or surface
    return Token(surface, "", lemma, pos, pos2, known, (), "", others).read_as(reading)


def _listed_latin(word: str) -> str:
    """The dictionary's reading, or "". UniDic lists Latin words in full width only."""
    for form in dict.fromkeys((word, word.capitalize(), word.lower())):
        lines = _parse(form.translate(_FULL_WIDTH)).split("\n")[:-1]
        if len(lines) == 1 and (reading := lines[0].split("\t")[4]):
            return reading
        if word.isupper() and len(word) <= 3:
            break
    return ""


def _read_numbers(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    for token in tokens:
        digits = as_digits(result[-1].surface.replace(",", "")) if result and result[-1].pos2 == "数詞" else None
        grouped = "".join(earlier.surface for earlier in result[-2:]) + token.surface
        if token.pos2 == "数詞" and len(result) > 1 and _DIGIT_GROUPS.fullmatch(grouped) and grouped.isascii():
            whole = grouped.replace(",", "")
            result[-2:] = [token._replace(surface=grouped, lemma=whole).read_as(read_number(whole))]
        elif digits and token.pos in ("名詞", "接尾辞"):
            number, counter = read_counted(digits, token.surface, token.reading)
            result[-1:] = [result[-1].read_as(number), token.read_as(counter)]
        else:
            result.append(token)
    return result
