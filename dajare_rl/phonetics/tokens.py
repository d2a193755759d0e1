"""Tokens: dictionary words with their sounds, and the other ways in which a person may read them."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from dajare_rl.phonetics.kana import beats, morae, rhyme, sound_key, to_katakana
from dajare_rl.phonetics.latin import read_latin, spell_out
from dajare_rl.phonetics.mecab import Entry, best_path, entries
from dajare_rl.phonetics.numerals import as_digits, other_number_readings, read_counted, read_number
from dajare_rl.phonetics.spelling import has_kanji

_CONTENT_POS = frozenset({"名詞", "動詞", "形容詞", "形状詞", "副詞"})
# UniDic's first choice for these is the formal reading, not the everyday one.
_USUAL_READINGS = {"私": "ワタシ", "日本": "ニホン", "明日": "アシタ"}
# A reader's eye also hears these as they are spelled: ハエは速え.
_SPELLED_PARTICLES = {"は": "ハ", "へ": "ヘ"}
_COST_MARGIN = 4000


class Reading(NamedTuple):
    kana: str
    key: str
    common: bool
    """False for a reading that only the dictionary's list suggests, which must match whole to count."""

    @classmethod
    def of(cls, kana: str, common: bool = True) -> "Reading":
        return cls(kana, sound_key(kana), common)


@dataclass(slots=True, eq=False)
class Token:
    """Shared through a cache, so never changed. It is not frozen only because frozen classes are slow to build."""

    surface: str
    reading: str
    lemma: str
    pos: str
    pos2: str
    origin: str
    etymon: str
    known: bool
    is_content: bool
    has_kanji: bool
    beats: tuple[str, ...]
    key: str
    """One character for each beat."""
    rhyme: str
    others: tuple[Reading, ...]


@lru_cache(maxsize=1 << 14)
def read_as(token: Token, reading: str) -> Token:
    """The token with its reading settled, as a counter settles a number's: the 2 of 2つ is never ツー."""
    return replace(
        token, reading=reading, beats=beats(reading), key=sound_key(reading), rhyme=rhyme(reading), others=()
    )


def is_content(pos: str, pos2: str) -> bool:
    """Whether this is a noun, verb, adjective or adverb, and not an auxiliary stem such as よう."""
    return pos in _CONTENT_POS and pos2 != "助動詞語幹"


def tokenize(text: str) -> list[Token]:
    """Split normalised text. Spaces are dropped, and every other character is in one token."""
    tokens = list(map(_token, best_path(text)))
    for token in tokens:
        if token.pos2 == "数詞":
            return _read_counters(tokens)
    return tokens


@lru_cache(maxsize=1 << 17)
def _token(line: str) -> Token:
    surface, pos, pos2, lemma, reading, origin, _, etymon = Entry.parse(line)
    common: tuple[str, ...] = ()
    if surface.isascii() and surface.isalpha():
        pos, pos2, lemma, origin, reading = "名詞", "普通名詞", surface.lower(), "外", read_latin(surface)
        etymon = lemma
        common = (spell_out(surface),) if surface.isupper() else ()
    elif pos2 == "数詞" and (digits := as_digits(surface)):
        lemma, reading, common = digits, read_number(digits), other_number_readings(digits)
    elif surface in _USUAL_READINGS:
        reading = _USUAL_READINGS[surface]
    elif pos == "助詞" and surface in _SPELLED_PARTICLES:
        common = (_SPELLED_PARTICLES[surface],)
    elif not reading:
        reading = "".join(morae(surface))
    key = sound_key(reading)
    others = {other.key: other for other in (*_listed_readings(surface), *map(Reading.of, common))}
    others.pop(key, None)
    return Token(
        surface, reading, lemma or to_katakana(surface), pos, pos2, origin, etymon, bool(lemma), is_content(pos, pos2),
        has_kanji(surface), beats(reading), key, rhyme(reading), tuple(others.values()),
    )  # fmt: skip


def _listed_readings(surface: str) -> list[Reading]:
    listed = entries(surface) if has_kanji(surface) else ()
    if len(surface) == 1 and listed:
        # Given names read one kanji in almost any way, so they would find an echo in every sentence.
        first = listed[0]
        listed = tuple(
            e for e in listed if e.cost < first.cost + _COST_MARGIN and (e.origin != "固" or first.origin == "固")
        )
    readings = [Reading.of(entry.reading, common=False) for entry in reversed(listed)]
    return [reading for reading in readings if len(reading.key) > 1]


def _read_counters(tokens: list[Token]) -> list[Token]:
    for n, (number, counter) in enumerate(pairwise(tuple(tokens))):
        is_counter = counter.pos in ("名詞", "接尾辞") and counter.pos2 != "数詞"
        if number.pos2 == "数詞" and is_counter and (digits := as_digits(number.lemma)):
            readings = read_counted(digits, counter.surface, counter.reading)
            tokens[n : n + 2] = map(read_as, (number, counter), readings)
    return tokens
