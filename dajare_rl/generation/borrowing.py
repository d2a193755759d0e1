"""Puns on a word that has no entry, such as a new brand's name, from the phrases of other words' entries.

Those phrases are screened and graded already: ［軽々と］ was written for another word, and serves メルカリ too.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property, lru_cache

from dajare_rl.data.edits import PUNCTUATION, Edit
from dajare_rl.errors import DajareError
from dajare_rl.generation.controls import require_count
from dajare_rl.generation.entries import Entry, Pun
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.slots import Sentence, Voice, placements
from dajare_rl.io.text import DAMAGE
from dajare_rl.japanese import Span, normalize, reading_of, unspoken_spans
from dajare_rl.phonetics.search import SoundAlike, SoundIndex

MAX_WORD = 30
MOST_BORROWED = 40
LEAST_LIKENESS = 0.3


def fault_of_word(word: str) -> str | None:
    if len(word) > MAX_WORD:
        return f"the word has {len(word):,} characters, and the limit is {MAX_WORD}"
    if DAMAGE.search(word):
        return "the word is not valid Unicode"
    return None if reading_of(word) else "the word has no Japanese reading"


class Vocabulary:
    """The dictionary's phrases and anchors, by sound. The index is built when it is first searched."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.like = lru_cache(maxsize=256)(self._like)

    @cached_property
    def _anchors_of(self) -> dict[str, list[str]]:
        anchors = defaultdict(list)
        for anchor, new in self.lexicon.additions():
            if anchor not in new:
                anchors[new.strip(PUNCTUATION)].append(anchor)
        return anchors

    @cached_property
    def _index(self) -> SoundIndex:
        return SoundIndex(sorted({*self._anchors_of, *self.lexicon.anchors}))

    def _like(self, word: str) -> list[SoundAlike]:
        return [alike for alike in self._index.like(word) if alike.likeness >= LEAST_LIKENESS]

    def echoes(self, word: str, n: int) -> list[SoundAlike]:
        """The `n` nearest to a word as a user wrote it, each echo once and in its shortest phrase."""
        require_count(n)
        if fault := fault_of_word(word):
            raise DajareError(fault)
        nearest: dict[str, SoundAlike] = {}
        for alike in self.like(normalize(word).strip()):
            nearest.setdefault(alike.echo, alike)
        return list(nearest.values())[:n]

    def puns(self, source: str, anchor: Span, register: Voice = "auto") -> list[Pun]:
        """The legal edits of a sentence that echo `source[anchor]` with a borrowed phrase."""
        if any(anchor[0] < right and left < anchor[1] for left, right in unspoken_spans(source)):
            return []
        sentence, found = Sentence.of(source, register), dict[str, Pun]()
        for entry in self._entries(source[slice(*anchor)]):
            for edit in placements(sentence, entry, anchor):
                # No example shows this phrase with this word, so the judge is given none to compare with.
                found.setdefault(edit.rewrite, Pun.of(replace(entry, example=edit), edit, anchor[0]))
        return list(found.values())

    def _entries(self, word: str) -> list[Entry]:
        borrowed = []
        for alike in [alike for alike in self.like(word) if alike.text in self._anchors_of][:MOST_BORROWED]:
            lenders = (entry for anchor in self._anchors_of[alike.text] for entry in self.lexicon.entries(anchor))
            if lender := next((own for own in lenders if own.phrase == alike.text and not own.replaces), None):
                before, after = (
                    own.replace(lender.anchor, word) for own in (lender.example.before, lender.example.after)
                )
                example = Edit(before, "", lender.example.new, after)
                borrowed.append(Entry(word, alike.echo, lender.phrase, "", lender.slot, 0, example))
        return borrowed
