"""A word as a row of numbers, so that NumPy can compare the words of many texts at once."""

import struct
from functools import cache, lru_cache
from zlib import crc32

import numpy as np

from dajare_rl.japanese import has_kanji, to_katakana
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
_pack = struct.Struct("<" + "".join(_FIELDS.values())).pack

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


@lru_cache(maxsize=1 << 17)
def encode(token: Token) -> tuple[bytes, str]:
    """The word's `WORD` row, and its `kana.sounds`. The edge of a text has one silent beat."""
    if token is EDGE:
        return _pack(Is.EDGE, *[0] * 8, 1, 1, 0), "\0"
    surface, beats = token.surface, sounds(token.reading)
    spelling = to_katakana(surface)
    kanji = _kanji_bits(surface)
    script = Is.KANJI if kanji else Is.KATAKANA * ("ァ" <= surface[0] <= "ヺ")
    if token.etymon and surface.isascii():
        script = Is.LATIN
    traits, tag = _grammar(token.pos, token.subpos, token.detail, token.form, token.origin, script, bool(token.lemma))
    checksums = map(crc32, map(str.encode, (surface, spelling, token.lemma or spelling, token.etymon[:_ROOT_LETTERS])))
    sizes = len(surface), len(beats), len(token.reading)
    return _pack(traits, tag, *checksums, kanji, kanji | _kanji_bits(token.lemma), ord(surface[-1]), *sizes), beats


def share_kanji(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For two arrays of `kanji` or `lemma_kanji`. About 1% of the pairs that share none pass too."""
    both = a & b
    return np.asarray((both >= _HALF) & (both % _HALF > 0))


def _kanji_bits(text: str) -> int:
    """A Bloom filter of the text's kanji: each sets one bit in either half."""
    bits = 0
    for character in text:
        bits |= _character_bits(character)
    return bits


@cache
def _character_bits(character: str) -> int:
    return 1 << ord(character) % 32 | _HALF << ord(character) % 31 if has_kanji(character) else 0


@cache
def _grammar(pos: str, subpos: str, detail: str, form: str, origin: str, script: int, known: bool) -> tuple[int, int]:
    traits = _POS.get(pos, 0) | _SUBPOS.get(subpos, 0) | _ORIGINS.get(origin, 0) | script
    traits |= Is.CONTENT * is_content(pos, subpos) | Is.KNOWN * known
    return traits, crc32(f"{pos} {subpos} {detail} {form[:2]} {script} {known}".encode())
