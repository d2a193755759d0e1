"""The other ways in which a reader may hear a word: 辛え as カレー, 理由 as リュー, 放出 as the place ハナテン."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from dajare_rl.assets import ASSETS
from dajare_rl.japanese import has_kanji, to_katakana
from dajare_rl.japanese.latin import spell_out
from dajare_rl.japanese.mecab import entries, readings_in
from dajare_rl.japanese.numerals import other_number_readings
from dajare_rl.japanese.tokens import EDGE, Token, is_content
from dajare_rl.phonetics.alignment import MAX_DISTANCE
from dajare_rl.phonetics.kana import sound_key
from dajare_rl.phonetics.transcript import Rereading, Transcript
from dajare_rl.phonetics.word_codes import Is

# A reader's eye also hears these as they are spelled: ハエは速え.
_SPELLED_PARTICLES = {"は": "ハ", "へ": "ヘ"}
# In quick speech ビヨーイン is ビョーイン.
_GLIDES = {"ヤ": "ャ", "ア": "ャ", "ユ": "ュ", "ヨ": "ョ"}
_GLIDING = re.compile("(?<=[キギシジチニヒビピミリ])[ヤアユヨ]")
_COST_MARGIN = 4000
_NUMERALS = "一二三四五六七八九十百千万"
_PLACE_WORDS = 3


def transcribe(texts: Sequence[str]) -> Transcript:
    """The texts as the tagger reads them, with a line for each other reading in which some sound may come twice."""
    transcript = Transcript(texts)
    transcript.add([*_other_readings(transcript), *_glosses(transcript), *_place_names(transcript)])
    return transcript


def _other_readings(transcript: Transcript) -> Iterator[Rereading]:
    """A common reading must share two beats with the rest of the line, and a rare one must come again whole."""
    others = list(map(_readings_of, transcript.vocabulary))
    words = np.flatnonzero(np.fromiter(map(bool, others), bool)[transcript.entries])
    starts, edges, line = transcript.starts, transcript.edges, transcript.line_of[words]
    low = np.maximum(starts[words] - MAX_DISTANCE, starts[edges[line] + 1])
    high = np.minimum(starts[words + 1] + MAX_DISTANCE, starts[edges[line + 1]])
    key = transcript.key.astype("<u2").tobytes().decode("utf-16-le")
    columns = np.array([words, transcript.entries[words], low, starts[words], starts[words + 1], high])
    for n, entry, a, start, end, z in zip(*columns.tolist(), strict=True):
        elsewhere = f"{key[a:start]} {key[end:z]}"
        for kana, own, is_common in others[entry]:
            if _shares_two_beats(key[start - 1] + own + key[end], elsewhere) if is_common else own in elsewhere:
                yield Rereading(n, n + 1, _read_as(transcript.tokens[n], kana), is_common)


def _shares_two_beats(key: str, elsewhere: str) -> bool:
    for i in range(len(key) - 1):  # noqa: SIM110 (a generator would double the time)
        if key[i : i + 2] in elsewhere:
            return True
    return False


@lru_cache(maxsize=1 << 14)
def _read_as(token: Token, reading: str) -> Token:
    return replace(token, reading=reading)


@lru_cache(maxsize=1 << 17)
def _readings_of(token: Token) -> tuple[tuple[str, str, bool], ...]:
    """Each other reading of a word, with its sound key and whether it is a common one."""
    surface, reading = token.surface, token.reading
    if token.is_settled:
        return ()
    common: tuple[str, ...] = ()
    if surface.isupper() and surface.isascii() and surface.isalpha():
        common = (spell_out(surface),)
    elif token.subpos == "数詞":
        common = other_number_readings(token.lemma)
    elif token.pos == "助詞" and surface in _SPELLED_PARTICLES:
        common = (_SPELLED_PARTICLES[surface],)
    if _GLIDING.search(reading) and is_content(token.pos, token.subpos):
        common += (_GLIDING.sub(lambda found: _GLIDES[found[0]], reading),)
    has_others = token.listing.count(f"\t{reading}\t") < token.listing.count("\n") and has_kanji(surface)
    if not has_others and not common:
        return ()
    by_key = {sound_key(kana): (kana, False) for kana in (_listed_readings(token) if has_others else ())}
    by_key = {key: own for key, own in by_key.items() if len(key) > 1} | {sound_key(k): (k, True) for k in common}
    by_key.pop(sound_key(reading), None)
    return tuple((kana, key, is_common) for key, (kana, is_common) in by_key.items())


def _listed_readings(token: Token) -> list[str]:
    """The dictionary's other readings of the word's spelling, the likeliest last."""
    listed = readings_in(token.listing)
    if len(token.surface) == 1 and listed:
        # Given names read one kanji in almost any way, so they would find an echo in every sentence.
        limit, is_name = listed[0][0] + _COST_MARGIN, listed[0][2] == "固"
        listed = [row for row in listed if row[0] < limit and (row[2] != "固" or is_name)]
    return [kana for _, kana, _ in reversed(listed) if kana != token.reading]


def _glosses(transcript: Transcript) -> Iterator[Rereading]:
    """The reading that the writer gave in brackets: 鮪(まぐろ)."""
    for line, spelling in enumerate(transcript.spellings):
        last = -1
        for n in range(transcript.edges[line] + 1, transcript.edges[line + 1]) if spelling.glosses else ():
            token = transcript.tokens[n]
            last += len(token.surface)
            if (gloss := spelling.glosses.get(last)) and sound_key(gloss) != sound_key(token.reading):
                yield Rereading(n, n + 1, _read_as(token, to_katakana(gloss)), True)


def _place_names(transcript: Transcript) -> Iterator[Rereading]:
    """Place names that the tagger misreads or takes apart: 八戸 is not eight houses."""
    tokens, beginnings = transcript.tokens, _place_beginnings()
    words = np.flatnonzero(transcript.traits & Is.KANJI)
    goes_on = transcript.has(words + 1, Is.KANJI | Is.AFFIX) | (transcript.words["characters"][words] > 1)
    for start in words[goes_on].tolist():
        if tokens[start].surface not in beginnings:
            continue
        name = reading = ""
        for end, token in enumerate(tokens[start : start + _PLACE_WORDS], start + 1):
            if token is EDGE:
                break
            name, reading = name + token.surface, reading + token.reading
            if (place := _place(name)) and sound_key(place.reading) != sound_key(reading):
                yield Rereading(start, end, place, True)


@lru_cache(maxsize=1 << 14)
def _place(name: str) -> Token | None:
    """From the bundled list, or from the dictionary if the name looks like a number."""
    reading = _places().get(name)
    if not reading and name[0] in _NUMERALS and len(name) > 1 and has_kanji(name[-1]):
        reading = next((entry.reading for entry in entries(name) if entry.origin == "固"), None)
    return Token(name, reading, reading, "名詞", "固有名詞", "地名", origin="固") if reading else None


@cache
def _places() -> dict[str, str]:
    rows = (ASSETS / "detector" / "places.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return dict(row.split("\t") for row in rows)


@cache
def _place_beginnings() -> frozenset[str]:
    return frozenset([*_NUMERALS, *(name[:end] for name in _places() for end in range(1, len(name) + 1))])
