"""Tokens: dictionary words with their sounds, and the other ways in which a person may read them."""

import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from dajare_rl.japanese import to_katakana, tokens
from dajare_rl.japanese.latin import spell_out
from dajare_rl.japanese.mecab import readings_in
from dajare_rl.japanese.numerals import other_number_readings
from dajare_rl.phonetics.kana import KEYS, RHYMES, sound_key, sounds
from dajare_rl.phonetics.places import place_reading
from dajare_rl.phonetics.traits import Is, role_of, traits_of

# A reader's eye also hears these as they are spelled: ハエは速え.
_SPELLED_PARTICLES = {"は": "ハ", "へ": "ヘ"}
# In quick speech ビヨーイン is ビョーイン.
_GLIDES = {"ヤ": "ャ", "ア": "ャ", "ユ": "ュ", "ヨ": "ョ"}
_GLIDING = re.compile("(?<=[キギシジチニヒビピミリ])[ヤアユヨ]")
_COST_MARGIN = 4000

RECORD = (
    ("traits", "q"),
    ("lemma", "q"),  # this and the next two are hashes
    ("spelling", "q"),  # the same in either kana
    ("rhyme", "q"),
    ("kanji", "q"),  # a bit for each kanji of the surface and the lemma, so words with no bit in common share none
    ("last_character", "i"),
    ("role", "i"),
    ("characters", "i"),
    ("beats", "i"),
    ("morae", "i"),
    ("kana", "i"),  # the length of the reading
)
"""The names and `struct` codes of a token's numbers, which join up into one array for a batch of texts."""
_pack = struct.Struct("".join(code for _, code in RECORD)).pack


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
    traits: int
    others: tuple[Reading, ...]
    sounds: str = field(init=False)
    record: bytes = field(init=False)

    def __post_init__(self) -> None:
        surface = self.surface
        self.sounds = sounds(self.reading) if self.pos else "\0"
        rhyme, kanji = self.sounds.translate(RHYMES), 0
        if self.traits & (Is.KANJI | Is.KANJI_LEMMA):
            for character in surface + self.lemma:
                if character > "ー" or character < "ぁ":
                    kanji |= 1 << ord(character) % 63
        self.record = _pack(
            self.traits | Is.AMBIGUOUS if self.others else self.traits,
            hash(self.lemma), hash(to_katakana(surface)), hash(rhyme), kanji, ord(surface[-1]),
            role_of(surface, self.pos, self.pos2), len(surface), len(self.sounds), len(rhyme), len(self.reading),
        )  # fmt: skip

    @property
    def key(self) -> str:
        """One character for each beat."""
        return self.sounds.translate(KEYS)


EDGE = Token("\n", "\n", "", "", "", "", "", Is.EDGE, ())
"""Stands before and after each text, and has one silent beat."""


@lru_cache(maxsize=1 << 14)
def read_as(token: Token, reading: str) -> Token:
    """The token with its reading settled, as a counter settles a number's: the 2 of 2つ is never ツー."""
    return replace(token, reading=reading, others=())


@lru_cache(maxsize=1 << 14)
def place_token(name: str) -> Token | None:
    """The token for a place name that the tagger may have got wrong, if this is one."""
    if not (reading := place_reading(name)):
        return None
    word = "名詞", "固有名詞", "固", ""
    return Token(name, reading, reading, *word, traits_of(name, reading, *word), ())


def tokenize(texts: Iterable[str]) -> list[Token]:
    """Split normalised texts, with an `EDGE` around each. Spaces are dropped, and all else is in one token."""
    return list(map(_token, tokens.tokenize(texts)))


@lru_cache(maxsize=1 << 17)
def _token(word: tokens.Token) -> Token:
    if word is tokens.EDGE:
        return EDGE
    surface, pos, pos2, lemma, reading = word.surface, word.pos, word.subpos, word.lemma, word.reading
    origin, etymon, listing = word.origin, word.etymon, word.listing
    common: tuple[str, ...] = ()
    if surface.isascii() and surface.isalpha():
        common = (spell_out(surface),) if surface.isupper() else ()
    elif pos2 == "数詞" and not word.is_settled:
        common = other_number_readings(lemma)
    elif pos == "助詞" and surface in _SPELLED_PARTICLES:
        common = (_SPELLED_PARTICLES[surface],)
    traits = traits_of(surface, lemma, pos, pos2, origin, etymon)
    ambiguous = (
        traits & Is.KANJI and not word.is_settled and listing.count(f"\t{reading}\t{origin}\n") < listing.count("\n")
    )
    listed = _other_readings(surface, reading, listing) if ambiguous else ()
    if traits & Is.CONTENT and _GLIDING.search(reading):
        common += (_GLIDING.sub(lambda found: _GLIDES[found[0]], reading),)
    others: tuple[Reading, ...] = ()
    if listed or common:
        by_key = {other.key: other for other in (*listed, *map(Reading.of, common))}
        by_key.pop(sound_key(reading), None)
        others = tuple(by_key.values())
    return Token(surface, reading, lemma or to_katakana(surface), pos, pos2, origin, etymon, traits, others)


def _other_readings(surface: str, own: str, listing: str) -> list[Reading]:
    listed = readings_in(listing)
    if len(surface) == 1 and listed:
        # Given names read one kanji in almost any way, so they would find an echo in every sentence.
        limit, is_name = listed[0][0] + _COST_MARGIN, listed[0][2] == "固"
        listed = [row for row in listed if row[0] < limit and (row[2] != "固" or is_name)]
    readings = reversed(dict.fromkeys([kana for _, kana, _ in listed if kana != own]))
    return [Reading(kana, key, False) for kana in readings if len(key := sound_key(kana)) > 1]
