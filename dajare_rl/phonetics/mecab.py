"""MeCab with UniDic: the best path through a text, and every entry for one spelling."""

import re
import shlex
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import fugashi
import unidic_lite

# Splitting MeCab's text output is several times faster than walking fugashi's node objects.
_KNOWN = r"%m\t%f[0]\t%f[1]\t%f[7]\t%f[9]\t%f[12]\t%c\n"
_UNKNOWN = r"%m\t%f[0]\t%f[1]\t\t\t\t%c\n"
_LONGEST_WORD = 32
# MeCab takes quadratic time on a long run of one script, so long text goes in by pieces that end at a pause.
_LONGEST_INPUT = 500
_PIECES = re.compile(f".{{1,{_LONGEST_INPUT - 1}}}(?:[。、!? ]|$)|.{{1,{_LONGEST_INPUT}}}")
_LOCK = threading.Lock()  # a tagger reuses one output buffer


class Entry(NamedTuple):
    surface: str
    pos: str
    pos2: str
    lemma: str
    """Empty if the dictionary lacks the word."""
    reading: str
    origin: str
    """UniDic's goshu: 和 native, 漢 Sino-Japanese, 外 foreign, 固 a name."""
    cost: int
    etymon: str
    """The spelling of a loanword in its own language, or ""."""

    @classmethod
    def parse(cls, line: str) -> "Entry":
        surface, pos, pos2, lemma, reading, origin, cost = line.split("\t")
        # UniDic tells homographs apart with a tail, as in 円-助数詞 and イクラ-ikra.
        lemma, _, tail = lemma.partition("-")
        return cls(surface, pos, pos2, lemma, reading, origin, int(cost), tail.lower() if tail.isascii() else "")


def best_path(text: str) -> list[str]:
    """A line for each word, in the form that `Entry.parse` reads. The text holds no tabs or line breaks."""
    if len(text) <= _LONGEST_INPUT:
        return _parse(text, every_entry=False)[:-1]
    return [line for piece in _PIECES.findall(text) for line in best_path(piece)]


def path_cost(text: str) -> tuple[int, list[Entry]]:
    """How unlikely the tagger finds its best split of a short text, and that split."""
    *lines, cost = _parse(text, every_entry=False)
    return int(cost), list(map(Entry.parse, lines))


@lru_cache(maxsize=1 << 16)
def entries(surface: str) -> tuple[Entry, ...]:
    """Every dictionary word with this spelling, likeliest first."""
    lines = _parse(surface, every_entry=True) if len(surface) <= _LONGEST_WORD else []
    prefix = surface + "\t"
    found = [Entry.parse(line) for line in lines if line.startswith(prefix)]
    return tuple(sorted((entry for entry in found if entry.reading), key=lambda entry: entry.cost))


def _parse(text: str, every_entry: bool) -> list[str]:
    with _LOCK:
        lines: list[str] = _tagger(every_entry).parse(text).split("\n")
    return lines


@cache
def _tagger(every_entry: bool) -> Any:
    folder = Path(unidic_lite.DICDIR)
    arguments = ["-r", str(folder / "mecabrc"), "-d", str(folder), "-O", "", "-F", _KNOWN, "-U", _UNKNOWN, "-E", "%pc"]
    return fugashi.GenericTagger(shlex.join(arguments + ["--all-morphs"] * every_entry))
