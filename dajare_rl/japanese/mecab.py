"""MeCab with UniDic: the best path through a text, and every entry for one spelling."""

import re
import shlex
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import fugashi
import unidic_lite

# Splitting MeCab's text output is several times faster than walking fugashi's node objects. Printing the features
# would still take a third of its time, so a path names each word only by what the search knows of it: its spelling,
# its context id (one for both sides in UniDic) and its cost. A word that the dictionary lacks is printed whole.
_NAME = r"%m\t%phl\t%c\t"
_KNOWN = _NAME + r"%f[0]\t%f[1]\t%f[2]\t%f[4]\t%f[5]\t%f[10]\t%f[7]\t%f[9]\t%f[12]"
_UNKNOWN = _NAME + r"%f[0]\t%f[1]\t%f[2]\t\t\t\t\t\t"
_READING = re.compile(r"\t[0-9]+\t(-?[0-9]+)\t(?:[^\t]*\t){7}([^\t]+)\t(.*)")
_ONE_SPELLING = re.compile(r"(([^\t\n]+)\t.*\n(?:\2\t.*\n)*)")
_LONGEST_WORD = 32
_WORDS_AT_ONCE = 32
# MeCab takes quadratic time on a long run of one script, so long text goes in by pieces that end at a pause.
_LONGEST_INPUT = 500
_PIECES = re.compile(f".{{1,{_LONGEST_INPUT - 1}}}(?:[。、!? ]|$)|.{{1,{_LONGEST_INPUT}}}")
_LOCK = threading.Lock()  # a tagger reuses one output buffer


class Entry(NamedTuple):
    surface: str
    pos: str
    subpos: str
    detail: str
    conjugation: str
    form: str
    base: str
    """These six are as in `Word`."""
    lemma: str
    """Empty if the dictionary lacks the word."""
    reading: str
    origin: str
    """UniDic's goshu: 和 native, 漢 Sino-Japanese, 外 foreign, 固 a name."""
    cost: int
    etymon: str
    """The spelling of a loanword in its own language, or ""."""


def best_paths(texts: Iterable[str]) -> list[str]:
    """A name for each word, which `look_up` reads, and an empty one before and after each text.

    The texts hold no tabs or line breaks.
    """
    parse, output = _tagger(every_entry=False).parse, []
    with _LOCK:
        for text in texts:
            output.append("\n")
            for piece in (text,) if len(text) <= _LONGEST_INPUT else _PIECES.findall(text):
                output.append(parse(piece).rstrip("-0123456789"))  # without the path's cost
    return "".join(output).split("\n")


def path_cost(text: str) -> tuple[int, list[str]]:
    """How unlikely the tagger finds its best split of a short text, and the names of that split's words."""
    with _LOCK:
        *names, cost = _tagger(every_entry=False).parse(text).split("\n")
    return int(cost), names


def surface_of(name: str) -> str:
    return name[: name.index("\t")]


def is_unknown(name: str) -> bool:
    return name.endswith("\t\t\t")


def look_up(names: Sequence[str]) -> Iterator[tuple[Entry, str]]:
    """For each word of a path, its entry and the listing of its spelling."""
    surfaces = list(map(surface_of, names))
    by_surface = _listings(list(dict.fromkeys(surfaces)))
    for name, listed in zip(names, map(by_surface.__getitem__, surfaces), strict=True):
        # Of entries that the search cannot tell apart, MeCab takes the one that it lists last.
        yield _entry(name if is_unknown(name) else name + listed.rpartition(name)[2].partition("\n")[0]), listed


@lru_cache(maxsize=1 << 16)
def entries(surface: str) -> tuple[Entry, ...]:
    """Every dictionary word with this spelling, likeliest first."""
    found = map(_entry, listing(surface).split("\n")[:-1])
    return tuple(sorted([entry for entry in found if entry.reading], key=attrgetter("cost")))


def readings_in(listed: str) -> list[tuple[int, str, str]]:
    """The cost, reading and origin of each word of a listing, cheapest first, at a fraction of `entries`' price."""
    return sorted([(int(cost), reading, origin) for cost, reading, origin in _READING.findall(listed)])


def _entry(line: str) -> Entry:
    surface, _, cost, pos, subpos, detail, conjugation, form, base, lemma, reading, origin = line.split("\t")
    # UniDic tells homographs apart with a tail, as in 円-助数詞 and イクラ-ikra.
    lemma, _, tail = lemma.partition("-")
    etymon = tail.lower() if tail.isascii() else ""
    return Entry(surface, pos, subpos, detail, conjugation, form, base, lemma, reading, origin, int(cost), etymon)


def listing(surface: str) -> str:
    """A line for every word with this spelling, which holds no spaces."""
    return _listings([surface])[surface] if 0 < len(surface) <= _LONGEST_WORD and "\n" not in surface else ""


def _listings(surfaces: list[str]) -> dict[str, str]:
    parse, found = _tagger(every_entry=True).parse, dict.fromkeys(surfaces, "")
    with _LOCK:
        for start in range(0, len(surfaces), _WORDS_AT_ONCE):
            # In MeCab's partial mode this input says that each line is one word, of any kind.
            output = parse("\t*\n".join(surfaces[start : start + _WORDS_AT_ONCE]) + "\t*\nEOS\n")
            for listed, surface in _ONE_SPELLING.findall(output):
                found[surface] = listed
    return found


@cache
def _tagger(every_entry: bool) -> Any:
    folder = Path(unidic_lite.DICDIR)
    # fugashi strips white space from the end of the output, so something else has to end it: the path's cost.
    formats = ["-O", "", "-F", (_KNOWN if every_entry else _NAME) + r"\n", "-U", _UNKNOWN + r"\n", "-E", "%pc"]
    arguments = ["-r", str(folder / "mecabrc"), "-d", str(folder), *formats]
    return fugashi.GenericTagger(shlex.join(arguments + ["--all-morphs", "--partial"] * every_entry))
