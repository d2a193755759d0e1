"""A word as a row of numbers, so that NumPy can compare the words of many texts at once."""

from collections.abc import Sequence
from functools import cache
from itertools import filterfalse
from operator import attrgetter, itemgetter
from zlib import crc32

import numpy as np

from dajare_rl.japanese import to_katakana
from dajare_rl.japanese.text import KANJI_RANGES
from dajare_rl.japanese.tokens import EDGE, Token, is_content
from dajare_rl.phonetics.kana import sounds


class Is:
    """The bits of a word's `traits`. They are plain integers, because `enum.IntFlag` is slow to combine."""

    NOUN, VERB, ADJECTIVE, ADVERB, PRONOUN, PARTICLE, INTERJECTION, AFFIX = (1 << n for n in range(8))
    """With adjectival nouns as adverbs, determiners and conjunctions as pronouns, and auxiliaries as particles."""
    NAME, NUMERAL, HELPER, FOREIGN, SINO_JAPANESE, KNOWN, KANJI, KATAKANA = (1 << n for n in range(8, 16))
    """Stored detectors depend on the order of these first 16 bits."""
    CONTENT, AUXILIARY, CASE_MARKER, LATIN, EDGE = (1 << n for n in range(16, 21))


_FIELDS = {
    "traits": "i",
    "tag": "I",  # a checksum of the part of speech, the inflected form and the script
    "surface": "I",  # these four are checksums too
    "spelling": "I",  # the surface, the same in either kana
    "lemma": "I",
    "etymon": "I",  # the first letters of a loanword in its own language, or 0
    "kanji": "Q",  # see `_kanji_bits`
    "lemma_kanji": "Q",
    "last_character": "i",
    "characters": "i",
    "beats": "i",
    "kana": "i",  # the length of the reading
}
WORD = np.dtype([(name, "<" + code) for name, code in _FIELDS.items()])

_POS = {
    "名詞": Is.NOUN, "動詞": Is.VERB, "形容詞": Is.ADJECTIVE, "形状詞": Is.ADVERB, "副詞": Is.ADVERB,
    "代名詞": Is.PRONOUN, "連体詞": Is.PRONOUN, "接続詞": Is.PRONOUN, "助詞": Is.PARTICLE,
    "助動詞": Is.PARTICLE | Is.AUXILIARY, "感動詞": Is.INTERJECTION, "接頭辞": Is.AFFIX, "接尾辞": Is.AFFIX,
}  # fmt: skip
_SUBPOS = {
    "固有名詞": Is.NAME, "数詞": Is.NUMERAL, "非自立可能": Is.HELPER,
    "格助詞": Is.CASE_MARKER, "係助詞": Is.CASE_MARKER,
}  # fmt: skip
_ORIGINS = {"外": Is.FOREIGN, "漢": Is.SINO_JAPANESE}
_ROOT_LETTERS = 5
_HALF = 1 << 32
_KANJI_BOUNDS = np.array([(ord(first), ord(last) + 1) for first, last in KANJI_RANGES], np.uint64).ravel()
_TEXT_FIELDS = "surface", "reading", "lemma", "etymon"
_MAX_CACHED = 1 << 17

Code = tuple[bytes, str]
_EDGE_CODE = np.array((Is.EDGE, *[0] * 8, 1, 1, 0), WORD).tobytes(), "\0"
_known = {EDGE: _EDGE_CODE}


def encode(tokens: Sequence[Token]) -> tuple[np.ndarray, np.ndarray]:
    """The words' `WORD` rows, and the place in `kana.SOUNDS` of each beat. An edge has one silent beat."""
    global _known
    # A full table is replaced and never cleared, since another thread may be reading it.
    known = _known = _known if len(_known) < _MAX_CACHED else {EDGE: _EDGE_CODE}
    if new := list(filterfalse(known.__contains__, tokens)):
        known.update(zip(new, _codes(new), strict=True))
    codes = list(map(known.__getitem__, tokens))
    rows, beats = map(itemgetter(0), codes), map(itemgetter(1), codes)
    return np.frombuffer(b"".join(rows), WORD), np.frombuffer("".join(beats).encode("utf-16-le"), "<u2")


def share_kanji(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For two arrays of `kanji` or `lemma_kanji`. About 1% of the pairs that share none pass too."""
    both = a & b
    return np.asarray((both >= _HALF) & (both % _HALF > 0))


def _codes(tokens: list[Token]) -> list[Code]:
    """New words are most of the cost of a first pass, so they are encoded together, a column at a time."""
    surfaces, readings, lemmas, etymons = (list(map(attrgetter(name), tokens)) for name in _TEXT_FIELDS)
    spellings, beats = to_katakana("\n".join(surfaces)).split("\n"), list(map(sounds, readings))
    rows = np.zeros(len(tokens), WORD)
    rows["kanji"] = _kanji_bits(surfaces)
    rows["lemma_kanji"] = rows["kanji"] | _kanji_bits(lemmas)
    grammar = list(map(_grammar_of, tokens, rows["kanji"].tolist()))
    rows["traits"], rows["tag"] = (list(map(itemgetter(n), grammar)) for n in range(2))
    rows["surface"], rows["spelling"] = _checksums(surfaces), _checksums(spellings)
    rows["lemma"] = _checksums([lemma or spelling for lemma, spelling in zip(lemmas, spellings, strict=True)])
    rows["etymon"] = _checksums([etymon[:_ROOT_LETTERS] for etymon in etymons])
    rows["last_character"] = [ord(surface[-1]) for surface in surfaces]
    rows["characters"], rows["beats"], rows["kana"] = (list(map(len, own)) for own in (surfaces, beats, readings))
    return list(zip(rows.view(f"V{WORD.itemsize}").tolist(), beats, strict=True))


def _checksums(texts: list[str]) -> list[int]:
    return list(map(crc32, map(str.encode, texts)))


def _kanji_bits(texts: list[str]) -> np.ndarray:
    """A Bloom filter of each text's kanji: each sets one bit in either half."""
    codes = np.frombuffer(("\n" + "\n".join(texts)).encode("utf-32-le"), "<u4").astype(np.uint64)
    is_kanji = _KANJI_BOUNDS.searchsorted(codes, "right") % 2 == 1
    bits = (1 << codes % 32 | _HALF << codes % 31) * is_kanji
    return np.asarray(np.bitwise_or.reduceat(bits, np.flatnonzero(codes == ord("\n"))))


def _grammar_of(token: Token, kanji: int) -> tuple[int, int]:
    script = Is.KANJI if kanji else Is.KATAKANA * ("ァ" <= token.surface[0] <= "ヺ")
    if token.etymon and token.surface.isascii():
        script = Is.LATIN
    return _grammar(token.pos, token.subpos, token.detail, token.form, token.origin, script, bool(token.lemma))


@cache
def _grammar(pos: str, subpos: str, detail: str, form: str, origin: str, script: int, known: bool) -> tuple[int, int]:
    traits = _POS.get(pos, 0) | _SUBPOS.get(subpos, 0) | _ORIGINS.get(origin, 0) | script
    traits |= Is.CONTENT * is_content(pos, subpos) | Is.KNOWN * known
    return traits, crc32(f"{pos} {subpos} {detail} {form[:2]} {script} {known}".encode())
