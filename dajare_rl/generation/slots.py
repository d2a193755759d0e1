"""Where grammar lets an entry stand in a sentence, relative to its anchor, and in what voice."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Literal

from dajare_rl.data.edits import PUNCTUATION, Edit
from dajare_rl.generation.entries import Entry
from dajare_rl.japanese import Span, protected_spans, words_of
from dajare_rl.japanese.belittling import belittles
from dajare_rl.japanese.bunsetsu import Bunsetsu, bunsetsu_of
from dajare_rl.japanese.inflection import in_register
from dajare_rl.japanese.register import Mood, Register, is_dialect, mood_of, register_of

Voice = Register | Literal["auto"]
"""The register asked of an addition, where `auto` is the sentence's own."""
_ENDS_IN_A_WORD = re.compile(r"(?:[^\W_]|[」』)])(?<![笑w])$")
_OPENS_A_CLAUSE = re.compile(r"(?:が|けど|けれど|ので|から|し)$")


@dataclass(frozen=True)
class Sentence:
    """A normalised sentence, with what placing an entry needs to know of it."""

    text: str
    register: Register
    """The register of an addition."""

    @classmethod
    def of(cls, text: str, register: Voice = "auto") -> "Sentence":
        return cls(text, register_of(text) if register == "auto" else register)

    @cached_property
    def bunsetsu(self) -> tuple[Bunsetsu, ...]:
        return bunsetsu_of(self.text)

    @cached_property
    def mood(self) -> Mood:
        return mood_of(self.text)

    @cached_property
    def is_dialect(self) -> bool:
        return is_dialect(self.text)

    @cached_property
    def protected(self) -> list[Span]:
        return protected_spans(self.text)

    @cached_property
    def addressed_until(self) -> int:
        """The end of an address at the head of the sentence (はい、田中さん、), or 0. Nothing is added before it."""
        lead_in = takewhile(lambda group: group.is_lead_in, self.bunsetsu[:-1])
        return max((group.end for group in lead_in if group.is_address), default=0)

    def bunsetsu_at(self, offset: int) -> int:
        return next((index for index, group in enumerate(self.bunsetsu) if offset < group.end), len(self.bunsetsu) - 1)

    def predicate_of(self, index: int) -> int:
        """The bunsetsu that one depends on, taken to be the first predicate after it, or else the last of all."""
        groups = self.bunsetsu
        # 新しい in 傘を新しい店で買う describes the next noun, and governs nothing.
        later = (i for i in range(index + 1, len(groups)) if groups[i].has_verb or _is_said_of(groups[i]))
        return next(later, len(groups) - 1)


def _is_said_of(group: Bunsetsu) -> bool:
    return group.is_predicate and not group.is_adnominal and not group.spoken[-1].form.startswith("連用")


def placements(sentence: Sentence, entry: Entry, anchor: Span) -> Iterator[Edit]:
    """The legal edits for one entry and one occurrence of its anchor. None cuts the anchor or a protected span."""
    phrase = voiced(entry, sentence.register)
    if phrase is None or phrase in sentence.text or (is_dialect(entry.phrase) and not sentence.is_dialect):
        return
    text = sentence.text
    if not entry.is_own and belittles(phrase, text):
        return
    for start, new in _PLACERS[entry.slot](sentence, entry, anchor, phrase):
        end = start + len(entry.replaces)
        cuts = any(start < right and left < end for left, right in [anchor, *sentence.protected])
        if not cuts and start >= sentence.addressed_until:
            yield Edit(text[:start], entry.replaces, new, text[end:])


@lru_cache(maxsize=1 << 16)
def voiced(entry: Entry, register: Register) -> str | None:
    """The entry's phrase for a speaker in this register, or None if it has no such form that keeps the echo."""
    is_polite = register_of(entry.phrase) != "plain"
    has_an_ending = entry.slot == "closing" or (entry.slot == "opener" and _OPENS_A_CLAUSE.search(entry.phrase))
    if not has_an_ending or (entry.slot == "opener" and not is_polite and not entry.phrase.endswith("が")):
        # Inside a sentence the plain form suits every register, and です or ます only a polite one.
        return None if is_polite and register == "plain" else entry.phrase
    phrase = in_register(entry.phrase, register)
    return phrase if phrase and entry.echo in phrase else None


Places = Iterator[tuple[int, str]]
"""Offsets in the source, each with the phrase and its punctuation."""


def _modifier(sentence: Sentence, entry: Entry, anchor: Span, phrase: str) -> Places:
    """Before the anchor's noun, or the compound that it is part of: ［かさばる］ビニール傘."""
    group = sentence.bunsetsu[sentence.bunsetsu_at(anchor[0])]
    if group.is_noun or _modifies_another_kind(entry):
        yield group.start, phrase


def _modifies_another_kind(entry: Entry) -> bool:
    """Whether its own example sets the phrase before something that the tags call no noun, as in ［楽しい］お出かけ."""
    source = Sentence(entry.example.source, "plain")
    return not source.bunsetsu[source.bunsetsu_at(len(entry.example.before))].is_noun


def _adverbial(sentence: Sentence, entry: Entry, anchor: Span, phrase: str) -> Places:
    """Before the anchor (［とっとと］取る), or before its predicate (在庫を［最後まで］確認する), as in the example."""
    index = sentence.bunsetsu_at(anchor[0] if entry.leads else anchor[1] - 1)
    groups = sentence.bunsetsu
    if entry.leads:
        # An adverb cannot part a noun from what modifies it: ［とっとと］駅の傘を, and not 駅の［とっとと］傘を.
        while index and groups[index - 1].is_adnominal and not groups[index].has_verb:
            index -= 1
    elif index == len(groups) - 1:
        return
    else:
        index = sentence.predicate_of(index)
        while groups[index - 1].is_adnominal and groups[index - 1].start >= anchor[1] and not groups[index].has_verb:
            index -= 1
        if groups[index - 1].is_adnominal and not groups[index].has_verb:
            return
    yield groups[index].start, phrase + "、" * entry.example.new.endswith(("、", ","))


def _opener(sentence: Sentence, entry: Entry, anchor: Span, phrase: str) -> Places:
    """At the head of the anchor's clause, after any lead-in. One that follows its anchor opens the next clause."""
    groups, index = sentence.bunsetsu, sentence.bunsetsu_at(anchor[0])
    if anchor[0] < sentence.addressed_until:
        index = sentence.bunsetsu_at(sentence.addressed_until)
    elif entry.leads:
        while index and not (groups[index - 1].ends_clause or groups[index - 1].is_lead_in):
            index -= 1
    else:
        ends = [i + 1 for i in range(index, len(groups) - 1) if groups[i].ends_clause]
        if not ends:
            yield from _adverbial(sentence, entry, anchor, phrase)
            return
        index = ends[0]
    start = groups[index].start if index else 0
    needs_comma = index and sentence.text[start - 1] not in PUNCTUATION
    stop = entry.example.new[-1]
    yield start, "、" * bool(needs_comma) + phrase + (stop if stop in "。!?" and not index else "、")


def _closing(sentence: Sentence, entry: Entry, anchor: Span, phrase: str) -> Places:
    """After the sentence. After a question or a request only if it was written to follow one."""
    if sentence.mood not in ("statement", mood_of(entry.example.source)) or sentence.mood == "fragment":
        return
    text, stop = sentence.text, entry.example.new[-1]
    if text[-1] == ".":  # The writer ends sentences with ．, which normalises to this.
        stop = "."
    stop = stop if stop in "!?." else "。" if text[-1] in "。!?" else ""
    yield len(text), "。" * bool(_ENDS_IN_A_WORD.search(text)) + " " * (text[-1] in "笑w") + phrase + stop


def _rewording(sentence: Sentence, entry: Entry, anchor: Span, phrase: str) -> Places:
    """In place of the whole words that it rewords, on the example's side of the anchor."""
    words = words_of(sentence.text)
    ends = {word.end for word in words}
    for word in words:
        is_there = sentence.text.startswith(entry.replaces, word.start) and word.start + len(entry.replaces) in ends
        if is_there and (word.start < anchor[0]) == entry.leads:
            yield word.start, entry.example.new


_PLACERS = {
    "modifier": _modifier,
    "adverbial": _adverbial,
    "opener": _opener,
    "closing": _closing,
    "rewording": _rewording,
}
