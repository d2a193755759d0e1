"""Characters and spans: scripts, normalisation, and what is asked of a sentence from a user's corpus."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import accumulate

import regex

Span = tuple[int, int]
"""The start and end of `text[start:end]`."""

KANJI_RANGES = ("々", "〆"), ("㐀", "䶿"), ("一", "鿿"), ("\uf900", "\ufaff"), ("\U00020000", "\U0003134f")
KANJI = "".join(map("-".join, KANJI_RANGES))
"""For use inside a character class."""

_JAPANESE = re.compile(f"[ぁ-ゖァ-ヺｦ-ｯｱ-ﾝ{KANJI}]")
_KANJI = re.compile(f"[{KANJI}]")
_DAMAGED = re.compile("[\x00-\x1f\ud800-\udfff\ufffd]")
_WIDE = re.compile("[！-～￥\u3000]+")
_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_HIRAGANA = {katakana: hiragana for hiragana, katakana in _KATAKANA.items()}


def is_japanese(text: str) -> bool:
    """Whether the text holds any kana or kanji."""
    return _JAPANESE.search(text) is not None


def has_kanji(text: str) -> bool:
    return _KANJI.search(text) is not None


def to_katakana(text: str) -> str:
    return text.translate(_KATAKANA)


def to_hiragana(text: str) -> str:
    return text.translate(_HIRAGANA)


def narrow(text: str) -> str:
    """Full-width ASCII made narrow, one character for one, so that offsets stay as they are."""
    return _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)


def normalize(text: str) -> str:
    """The form that models read and write: NFKC, a character as the reader sees it at a time."""
    return text if unicodedata.is_normalized("NFKC", text) else "".join(_characters(text)[1])


def written_offsets(text: str) -> dict[int, int]:
    """From each boundary between characters in `normalize(text)` to the same place in `text`."""
    written, normal = _characters(text)
    return dict(zip(_boundaries(normal), _boundaries(written), strict=True))


def clean(text: str) -> str:
    """Normalised, on one line and with single spaces."""
    return " ".join(normalize(text).split())


def fault(sentence: str, most_characters: int) -> str | None:
    """Why a cleaned sentence cannot be used, if it cannot."""
    if len(sentence) > most_characters:
        return f"longer than {most_characters} characters"
    if _DAMAGED.search(sentence):
        return "holds control or damaged characters"
    return None if is_japanese(sentence) else "not Japanese"


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that overlap made one. Spans that only touch stay apart."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def masked(text: str, spans: Iterable[Span], mask: str) -> str:
    """The text with `mask` in place of each character of the spans."""
    characters = list(text)
    for start, end in merged(spans):
        characters[start:end] = mask * (end - start)
    return "".join(characters)


def _characters(text: str) -> tuple[list[str], list[str]]:
    written = regex.findall(r"\X", text)
    return written, [unicodedata.normalize("NFKC", character) for character in written]


def _boundaries(pieces: list[str]) -> list[int]:
    return list(accumulate(map(len, pieces), initial=0))


def common_start(first: str, second: str) -> int:
    """How many characters the two open with."""
    differences = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
