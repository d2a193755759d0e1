"""Rewrites made from plain sentences, with no labels.

The target is a real sentence. The source is the target with one part dropped or swapped, and the keyword is a phrase
of that part, so the model learns to work a given word in. Each maker gives None for a sentence that does not suit it.
"""

from collections import defaultdict
from random import Random
from typing import NamedTuple

from dajare_rl.japanese import is_japanese
from dajare_rl.training.pretraining.phrases import Phrase, Role, join

MARKS = "、。!?…「」『』()・,. 〜♪"
MOST_DROPPED = 4
"""Phrases in a dropped modifier. A dropped clause or sentence has fewer."""
MOST_FILLERS = 24
BARE_NOUN_SHARE = 0.65
LAST_PHRASE_SHARE = 0.6
Slot = tuple[str, str]


class Rewrite(NamedTuple):
    source: str
    keyword: str
    target: str

    @property
    def is_usable(self) -> bool:
        source, keyword, target = self
        is_new_word = 2 <= len(keyword) <= 12 and is_japanese(keyword) and keyword not in source
        balanced = source.count("「") == source.count("」") and source.count("(") == source.count(")")
        return is_new_word and balanced and len(source) >= max(5, 0.4 * len(target))


def drop_modifier(phrases: list[Phrase], rng: Random) -> Rewrite | None:
    heads = [i for i, phrase in enumerate(phrases[:-1]) if _is_optional(phrase)]
    if not heads:
        return None
    end = rng.choice(heads) + 1
    start = _subtree_start(phrases, end - 1)
    if end - start > MOST_DROPPED:
        return None
    return Rewrite(join(phrases[:start] + phrases[end:]), _keyword(phrases[start:end], rng), join(phrases))


def drop_last_clause(phrases: list[Phrase], rng: Random) -> Rewrite | None:
    ends = [i for i, phrase in enumerate(phrases) if phrase.final_form and i >= len(phrases) - MOST_DROPPED]
    if not ends:
        return None
    end = rng.choice(ends)
    stop = "。" if phrases[-1].suffix.endswith("。") else ""
    source = join(phrases[:end]) + phrases[end].final_form + stop
    return Rewrite(source, _keyword(phrases[end + 1 :], rng), join(phrases))


def drop_next_sentence(first: list[Phrase], second: list[Phrase], rng: Random) -> Rewrite | None:
    if not 0 < len(second) < MOST_DROPPED or not join(first).endswith(("。", "!", "?")):
        return None
    return Rewrite(join(first), _keyword(second, rng), join(first + second))


def paraphrase(source: str, phrases: list[Phrase], rng: Random) -> Rewrite | None:
    new = [phrase for phrase in phrases if phrase.content not in source]
    return Rewrite(source, _keyword(new, rng), join(phrases)) if new else None


class Slots:
    """The phrases that fill the same place in different sentences."""

    def __init__(self) -> None:
        self._fillers: dict[Slot, list[str]] = defaultdict(list)

    def add(self, phrases: list[Phrase]) -> None:
        for index in range(len(phrases) if len(phrases) > 1 else 0):
            fillers = self._fillers[_slot(phrases, index)]
            if len(fillers) < MOST_FILLERS:
                fillers.append(phrases[index].text)

    def swap_phrase(self, phrases: list[Phrase], rng: Random) -> Rewrite | None:
        if len(phrases) < 2:
            return None
        index = len(phrases) - 1 if rng.random() < LAST_PHRASE_SHARE else rng.randrange(len(phrases))
        fillers = self._fillers.get(_slot(phrases, index), [])
        others = [filler for filler in fillers if not filler.startswith(phrases[index].content)]
        if not others:
            return None
        source = join(phrases[:index]) + rng.choice(others) + join(phrases[index + 1 :])
        return Rewrite(source, _keyword([phrases[index]], rng), join(phrases))


def _slot(phrases: list[Phrase], index: int) -> Slot:
    """A last phrase is placed by the one before it, and any other by its particle and the phrase after it."""
    if index == len(phrases) - 1:
        return phrases[index - 1].text, ""
    return phrases[index].suffix, phrases[index + 1].text


def _keyword(phrases: list[Phrase], rng: Random) -> str:
    [phrase] = rng.choices(phrases, [len(phrase.content) ** 0.5 + 0.01 for phrase in phrases])
    bare = not phrase.is_predicate and rng.random() < BARE_NOUN_SHARE
    return (phrase.content if bare else phrase.text).strip(MARKS)


def _is_optional(phrase: Phrase) -> bool:
    if phrase.role in (Role.CASE, Role.TOPIC):
        return not phrase.is_predicate
    return phrase.role in (Role.ADNOMINAL, Role.ADVERB, Role.CLAUSE_END)


def _subtree_start(phrases: list[Phrase], head: int) -> int:
    """Japanese is head-final, so a phrase's dependents are the run just before it."""
    start, in_clause = head, phrases[head].is_predicate or phrases[head].role is Role.CLAUSE_END
    while start and not (before := phrases[start - 1]).suffix.endswith("、"):
        argument = before.role in (Role.CASE, Role.ADVERB) or (before.role is Role.OTHER and before.is_predicate)
        if not (before.role is Role.ADNOMINAL or (in_clause and argument)):
            break
        start, in_clause = start - 1, in_clause or before.is_predicate
    return start
