"""The dictionary: from a sentence to every legal edit that puns on one of its words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from dajare_rl.assets import PAIRS
from dajare_rl.data.edits import MARKED
from dajare_rl.data.pairs import COLUMNS, Pair, is_held_out, load_pairs, parse_pair
from dajare_rl.generation.entries import Entry, Pun
from dajare_rl.generation.slots import Sentence, Voice, placements, voiced
from dajare_rl.io.records import read_table, tables_in
from dajare_rl.japanese import Span, Word, unspoken_spans, words_of
from dajare_rl.japanese.register import Register
from dajare_rl.phonetics import sound_key

Row = dict[str, str]


class Lexicon:
    """Every phrase that it offers comes from the pun pairs, so screening the pairs screens all that is added."""

    def __init__(self, own: Iterable[Pair] = (), bundled: Iterable[Row] = ()) -> None:
        """The bundled rows are many, and stay unparsed until a sentence holds their anchor."""
        self._own: dict[str, list[Pair]] = defaultdict(list)
        self._bundled: dict[str, list[Row]] = defaultdict(list)
        for pair in own:
            self._own[pair.anchor].append(pair)
        for row in bundled:
            self._bundled[row["anchor"]].append(row)
        self.anchors = {*self._own, *self._bundled}
        self._longest = max(map(len, self.anchors), default=0)
        self._entries: dict[str, tuple[Entry, ...]] = {}
        self.puns = lru_cache(maxsize=512)(self._puns)

    @classmethod
    def load(cls, pairs: Sequence[str | Path] = ()) -> "Lexicon":
        """The user's tables of pairs, and ours."""
        bundled = (row for path in tables_in([PAIRS]) for row in read_table(path, COLUMNS))
        return cls(load_pairs([Path(path) for path in pairs]), bundled)

    def entries(self, anchor: str) -> tuple[Entry, ...]:
        """The user's come first. Our held-out pairs are left out, since they are the references of `evaluate`."""
        if anchor not in self.anchors:
            return ()
        if anchor not in self._entries:
            ours = [pair for pair in map(parse_pair, self._bundled.get(anchor, ())) if not is_held_out(pair.source)]
            own = [Entry.of(pair, is_own=True) for pair in self._own.get(anchor, ())]
            self._entries[anchor] = (*own, *map(Entry.of, ours))
        return self._entries[anchor]

    def entries_in(self, text: str) -> list[Entry]:
        return [entry for entry, _ in self._matches(text)]

    def additions(self) -> Iterator[tuple[str, str]]:
        """Every bundled pair's anchor and new text, which are quicker to list than its entries."""
        for anchor, rows in self._bundled.items():
            yield from ((anchor, marked[3]) for row in rows if (marked := MARKED.fullmatch(row["sentence"])))

    def has_pun(self, source: str) -> bool:
        sentence = Sentence.of(source)
        return any(any(placements(sentence, *match)) for match in self._matches(source))

    def _puns(self, source: str, register: Voice = "auto") -> list[Pun]:
        """The legal edits of a normalised sentence, each with a rewrite of its own."""
        sentence = Sentence.of(source, register)
        found: dict[str, Pun] = {}
        for entry, anchor in sorted(self._matches(source), key=lambda match: not match[0].is_own):
            for edit in placements(sentence, entry, anchor):
                if edit.rewrite not in found:
                    found[edit.rewrite] = Pun.of(entry, edit, anchor[0])
        return list(found.values())

    def pun_behind(self, rewrite: Pair) -> Pun:
        """A graded rewrite as a pun, with the dictionary's entry for its phrase if there is one."""
        registers: tuple[Register, ...] = ("plain", "polite", "humble")
        known = [
            entry
            for entry in self.entries(rewrite.anchor)
            if entry.echo == rewrite.echo
            and (entry.phrase == rewrite.phrase or rewrite.phrase in (voiced(entry, own) for own in registers))
        ]
        if len(known) > 1:
            known.sort(key=lambda entry: (entry.phrase != rewrite.phrase, entry.slot != rewrite.slot))
        return Pun.of(known[0] if known else replace(Entry.of(rewrite), fit=0), rewrite.edit)

    def _matches(self, source: str) -> Iterator[tuple[Entry, Span]]:
        """Each entry whose anchor is spoken in the sentence, and read as it is in the entry's example."""
        words, silent = words_of(source), unspoken_spans(source)
        for start in (word.start for word in words):
            for end in range(start + 1, min(start + self._longest, len(source)) + 1):
                if source[start:end] not in self.anchors or any(start < b and a < end for a, b in silent):
                    continue
                covered = [word for word in words if start < word.end and word.start < end]
                # An anchor may be a stem, as 楽し is of 楽しかった, but never a part of a noun.
                is_whole = covered[-1].end <= end or bool(covered[-1].form)
                for entry in self.entries(source[start:end]):
                    sound = _anchor_sound(entry)
                    if (is_whole or entry.is_own) and sound in (_sound(covered), None):
                        yield entry, (start, end)


def _sound(words: Sequence[Word]) -> str:
    """How a run of words begins. Its end may be inflected."""
    sound = sound_key(words[0].reading)
    return sound[:1] if words[0].form else sound[:2]


@lru_cache(maxsize=1 << 16)
def _anchor_sound(entry: Entry) -> str | None:
    """How the anchor is read in the entry's example: a pun on 方 as かた is none on 方 as ほう."""
    source = entry.example.source
    starts = [word for word in words_of(source) if source.startswith(entry.anchor, word.start)]
    fitting = [word for word in starts if word.form or len(word.surface) <= len(entry.anchor)]
    return _sound(fitting) if fitting else None
