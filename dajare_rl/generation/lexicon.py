"""Echo search: the stored phrases that sound like a word of a sentence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from dajare_rl.data.pairs import Pair
from dajare_rl.japanese import Word, words_of
from dajare_rl.phonetics import sound_key

MAX_ANCHOR_WORDS = 4
ENOUGH_PLANS = 4
"""With fewer plans than this from the sentence's own words, the search goes by sound."""
BORROWED_PER_WORD = 3
BORROWED_MORAE = range(3, 8)


@dataclass(frozen=True, slots=True)
class Plan:
    """Work `phrase` into the sentence, in place of `replaces`, so that its `echo` answers `anchor`."""

    anchor: str
    echo: str
    phrase: str
    cue: str
    replaces: str
    fit: int
    """The pair's fit, or 0 for a phrase that was written for another anchor."""
    pause: bool = False
    """The pair has a comma after the phrase, as an opening remark needs. The policy tends to drop it."""

    @classmethod
    def of(cls, pair: Pair) -> "Plan":
        return cls(pair.anchor, pair.echo, pair.phrase, pair.cue, pair.edit.old, pair.fit, pair.edit.new.endswith("、"))


def _runs(text: str) -> Iterator[tuple[str, Sequence[Word]]]:
    """Each run of a few whole words, with its spelling."""
    words = words_of(text)
    for first in range(len(words)):
        for last in range(first, min(first + MAX_ANCHOR_WORDS, len(words))):
            yield text[words[first].start : words[last].end], words[first : last + 1]


def _sound(words: Sequence[Word]) -> str:
    return sound_key("".join(word.reading for word in words))


@lru_cache(maxsize=65536)
def _anchor_sound(pair: Pair) -> str | None:
    """How the anchor is read in the pair's own sentence: a pun on 方 as かた is none on 方 as ほう."""
    return next((_sound(words) for spelling, words in _runs(pair.source) if spelling == pair.anchor), None)


class Lexicon:
    """Every phrase that it offers comes from the pun pairs, so screening the pairs screens all that is added."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self._by_anchor: dict[str, list[Pair]] = defaultdict(list)
        for pair in sorted(pairs, key=lambda pair: -pair.fit):
            self._by_anchor[pair.anchor].append(pair)
        self.plans = lru_cache(maxsize=16384)(self._plans)

    def _plans(self, source: str) -> tuple[Plan, ...]:
        """The plans for a normalised sentence, one a phrase."""
        found: dict[str, Plan] = {}
        runs = list(_runs(source))
        spellings = {"", *(spelling for spelling, _ in runs)}
        for spelling, words in runs:
            for pair in self._by_anchor.get(spelling, ()):
                if pair.edit.old in spellings and _anchor_sound(pair) in (_sound(words), None):
                    found.setdefault(pair.phrase, Plan.of(pair))
        if len(found) < ENOUGH_PLANS:
            for plan in self._borrowed(source):
                found.setdefault(plan.phrase, plan)
        return tuple(plan for plan in found.values() if plan.phrase not in source)

    def plan_behind(self, rewrite: Pair) -> Plan | None:
        """The plan that a labelled rewrite follows, if the lexicon has one."""
        plans = self.plans(rewrite.source)
        matches = [plan for plan in plans if plan.anchor == rewrite.anchor and plan.phrase in rewrite.edit.new]
        return max(matches, key=lambda plan: len(plan.phrase), default=None)

    def _borrowed(self, source: str) -> Iterator[Plan]:
        for word in words_of(source):
            if word.is_content:
                alike = self._by_sound.get(_sound([word]), [])
                others = [(echo, phrase) for echo, phrase, lemma in alike if lemma != word.lemma]
                for echo, phrase in others[:BORROWED_PER_WORD]:
                    yield Plan(word.surface, echo, phrase, phrase, "", 0)

    @cached_property
    def _by_sound(self) -> dict[str, list[tuple[str, str, str]]]:
        """The portable additions as (echo, phrase, first lemma), by each sound that one of their words opens."""
        portable = [p for pairs in self._by_anchor.values() for p in pairs if p.fit == 3 and not p.edit.old]
        phrases = sorted(
            {pair.phrase for pair in portable if pair.anchor not in pair.phrase}, key=lambda p: (len(p), p)
        )
        index = defaultdict(list)
        for phrase in phrases:
            seen = set()
            for spelling, words in _runs(phrase):
                sound = _sound(words)
                for key in (sound[:length] for length in BORROWED_MORAE if length <= len(sound)):
                    if words[0].is_content and key not in seen:
                        seen.add(key)
                        index[key].append((spelling, phrase, words[0].lemma))
        return index
