"""Normalise what people type into what the dictionary expects, and remember where each character came from."""

import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from dajare_rl.japanese.text import KANJI

_PLAIN = re.compile("[ぁ-ゖァ-ー一-鿿々、。「」『』!?0-9A-VX-Za-vx-z.:%-]*")
_STARTS, _ENDS, _NO_GLOSSES = range(sys.maxsize), range(1, sys.maxsize), dict[int, str]()
_MARKS = {"゛": "\u3099", "゜": "\u309a", "ﾞ": "\u3099", "ﾟ": "\u309a", "\u3099": "\u3099", "\u309a": "\u309a"}
_SILENT = frozenset({"So", "Sk", "Cf", "Cs", "Co", "Cn", "Mn", "Me"})
_DRAWL = re.compile(f"(?<=[{KANJI}])ー+")
# Laughter, a URL, and what would cut a word in two: the drawl of 語ーる and the comma of 1,000.
_UNSPOKEN = re.compile(
    r"https?://[!-~]+|"
    rf"(?<![A-Za-z])(?:w+|W{{2,}})(?![A-Za-z.])|\((?:笑|爆|泣|汗)\)|{_DRAWL.pattern}|(?<=[0-9]),(?=[0-9]{{3}}(?![0-9]))"
)
_GLOSS = re.compile(f"(?<=[{KANJI}A-Za-z0-9])[(《]([ぁ-ゖァ-ヺー]+)[)》]")


class Spelling(NamedTuple):
    text: str
    starts: Sequence[int]
    """For each character of `text` but its spaces, which the tagger drops, where it starts in the original."""
    ends: Sequence[int]
    glosses: Mapping[int, str]
    """The kana of 市場(いちば), by the index in `ends` of the glossed word's last character."""


def spelling_of(original: str) -> Spelling:
    """Apply NFKC, join detached dakuten, and take out emoji, laughter, URLs and bracketed readings."""
    plain = original.replace("！", "!").replace("？", "?")
    if _PLAIN.fullmatch(plain) and not ("ー" in plain and _DRAWL.search(plain)):
        return Spelling(plain, _STARTS, _ENDS, _NO_GLOSSES)
    characters = _characters(original)
    text = "".join(character for character, _, _ in characters)
    unspoken = {i for match in _UNSPOKEN.finditer(text) for i in range(*match.span())}
    glossed = {}
    for match in _GLOSS.finditer(text):
        unspoken.update(range(*match.span()))
        glossed[match.start() - 1] = match[1]
    kept = [i for i in range(len(text)) if i not in unspoken]
    placed = [i for i in kept if text[i] != " "]
    return Spelling(
        "".join([text[i] for i in kept]),
        [characters[i][1] for i in placed],
        [characters[i][2] for i in placed],
        {position: glossed[i] for position, i in enumerate(placed) if i in glossed},
    )


def _characters(original: str) -> list[tuple[str, int, int]]:
    result: list[tuple[str, int, int]] = []
    for i, character in enumerate(original):
        previous = result[-1][0] if result else " "
        if character in _MARKS:
            joined = unicodedata.normalize("NFC", previous + _MARKS[character])
            if len(joined) == 1:
                result[-1] = (joined, result[-1][1], i + 1)
        elif character in "〜～~" and "ぁ" <= previous <= "ー":
            result.append(("ー", i, i + 1))
        else:
            for part in _folded(character):
                result.append((part, i, i + 1))
    return result


@lru_cache(maxsize=1 << 14)
def _folded(character: str) -> str:
    if character.isspace() or character < " ":  # MeCab stops at NUL, and its output is split on tabs and lines
        return " "
    return "".join(
        part for part in unicodedata.normalize("NFKC", character) if unicodedata.category(part) not in _SILENT
    )
