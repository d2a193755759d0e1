"""What the judge knows of a pun before it reads it: named features of the entry, of its place, and of the two together.

A feature such as `phrase=かさばる|next=傘` has a weight of its own, so the grades of one phrase in one kind of context
carry over to other sentences. Features that name no entry serve the entries that were never graded.
"""

import math
from functools import lru_cache

from dajare_rl.generation.entries import Entry, Pun
from dajare_rl.generation.slots import Sentence
from dajare_rl.japanese import Span, Word, has_kanji, words_of
from dajare_rl.japanese.bunsetsu import Bunsetsu
from dajare_rl.meaning.token_vectors import bundled_vectors
from dajare_rl.phonetics.kana import beats
from dajare_rl.phonetics.likeness import shared_beats

Features = dict[str, float]
Context = dict[str, str]


def features(pun: Pun) -> Features:
    entry, source = pun.entry, pun.edit.source
    slot, name = f"slot={entry.slot}", f"entry={entry.anchor}/{entry.phrase}"
    context = _context(source, pun.anchor_in_source, len(pun.edit.before), len(pun.edit.before + pun.edit.old))
    found = dict(_entry_features(entry))
    for key, value in context.items():
        found[f"{slot}|{key}={value}"] = 0.5
        found[f"{name}|{key}={value}"] = 0.3
        found[f"phrase={entry.phrase}|{key}={value}"] = 0.3
    for lemma in _content(source):
        found[f"{name}|with={lemma}"] = 0.3
    for lemma in _content(entry.phrase) & _content(source):
        found["repeats a word"] = found[f"repeats={lemma}"] = 1.0
    gap = max(pun.anchor[0] - pun.echo[1], pun.echo[0] - pun.anchor[1])
    found[f"{slot}|gap"] = found["gap"] = math.log1p(max(gap, 0))
    found[f"gap|beats={min(4, round(_shared(entry)))}"] = found["gap"]
    found[f"{slot}|length"] = math.log(len(source) / 20)
    found[f"{slot}|inflected"] = float(pun.phrase != entry.phrase)
    if pun.edit == entry.example:
        return found | {f"no other example|has a pair={entry.fit > 0}": 2.0}
    return found | _likeness_to_example(pun, context)


def _likeness_to_example(pun: Pun, context: Context) -> Features:
    """A phrase suits sentences that are like the one it was written for."""
    entry, source = pun.entry, pun.edit.source
    slot, example = f"slot={entry.slot}", _example_context(entry)
    found = {f"{slot}|same {key}": 1.0 for key, value in context.items() if value == example[key]}
    found[f"{slot}|voices={example['register']}>{context['register']}"] = 0.5
    found[f"{slot}|endings={example['ending']}>{context['ending']}"] = 0.5
    vector = bundled_vectors().vector
    rest, example_rest = (vector(text.replace(entry.anchor, "")) for text in (source, entry.example.source))
    for key, cosine in {
        "like the example": vector(source) @ vector(entry.example.source),
        "like the example's context": rest @ example_rest,
        "like the phrase": rest @ vector(entry.phrase),
        "like the example's predicate": vector(context["predicate"]) @ vector(example["predicate"]),
    }.items():
        found[key] = found[f"{slot}|{key}"] = 2 * float(cosine)
    return found


@lru_cache(maxsize=1 << 16)
def _entry_features(entry: Entry) -> Features:
    slot, shared, length = f"slot={entry.slot}", _shared(entry), len(beats(_readings(entry)[0]))
    words = words_of(entry.phrase)
    found = {
        f"entry={entry.anchor}/{entry.phrase}": 1.0,
        f"echo={entry.anchor}/{entry.echo}": 1.0,
        f"anchor={entry.anchor}": 0.6,
        f"phrase={entry.phrase}": 0.6,
        slot: 1.0,
        f"fit={entry.fit}": 1.0,
        f"{slot}|fit={entry.fit}": 1.0,
        f"{slot}|leads={entry.leads}": 1.0,
        f"{slot}|last={entry.phrase[-1]}": 0.5,
        f"{slot}|characters": math.log(len(entry.phrase) / 6),
        "characters": math.log(len(entry.phrase) / 6),
        f"beats={min(10, round(2 * shared))}|of={min(5, length)}": 1.0,
        "beats": min(shared, 5) - 2,
        "share of the anchor": 2 * shared / max(1, length),
        "echo opens the phrase": float(entry.phrase.startswith(entry.echo)),
        "same spelling": float(entry.anchor[:2] == entry.echo[:2]),
        "same kanji": float(any(has_kanji(character) for character in set(entry.anchor) & set(entry.echo))),
        f"{slot}|names the anchor": float(entry.anchor in entry.phrase),
    }
    return found | {f"word={word.lemma}": 0.4 for word in words}


def _example(entry: Entry) -> Pun:
    return Pun.of(entry, entry.example)


@lru_cache(maxsize=1 << 16)
def _readings(entry: Entry) -> tuple[str, str]:
    """Of the anchor and the echo, as the whole words that hold them are read in the example."""
    example = _example(entry)
    words = words_of(example.edit.rewrite)
    anchor, echo = ("".join(word.reading for word in _within(words, span)) for span in (example.anchor, example.echo))
    return anchor, echo


@lru_cache(maxsize=1 << 16)
def _shared(entry: Entry) -> float:
    return shared_beats(*_readings(entry))


def _within(words: tuple[Word, ...], span: Span) -> list[Word]:
    return [word for word in words if span[0] < word.end and word.start < span[1]]


@lru_cache(maxsize=1 << 16)
def _content(text: str) -> frozenset[str]:
    return frozenset(word.lemma for word in words_of(text) if word.is_content and word.subpos != "非自立可能")


@lru_cache(maxsize=1 << 16)
def _example_context(entry: Entry) -> Context:
    edit = entry.example
    return _context(edit.source, _example(entry).anchor_in_source, len(edit.before), len(edit.before + edit.old))


@lru_cache(maxsize=1 << 8)
def _sentence(source: str) -> Sentence:
    return Sentence.of(source)


@lru_cache(maxsize=1 << 12)
def _context(source: str, anchor: Span, start: int, end: int) -> Context:
    """What stands around the anchor, and around an edit of `source[start:end]`."""
    sentence, words = _sentence(source), words_of(source)
    if not words:
        return _context("あ", (0, 1), 0, 0)
    index = sentence.bunsetsu_at(anchor[0])
    group, covered = sentence.bunsetsu[index], _within(words, anchor) or [words[0]]
    predicate = group if group.is_predicate else sentence.bunsetsu[sentence.predicate_of(index)]
    before_anchor, after_anchor = _neighbours(words, *anchor)
    before_edit, after_edit = _neighbours(words, start, end)
    role = "head" if group.head in covered else "part" if group.head.start > anchor[0] else "ending"
    return {
        "register": sentence.register,
        "mood": sentence.mood,
        "anchor": f"{covered[0].pos}/{covered[0].subpos}/{role}/{group.start == anchor[0]}",
        "lemma": covered[0].lemma,
        "before anchor": before_anchor.lemma if before_anchor else "",
        "after anchor": after_anchor.lemma if after_anchor else "",
        "phrase of anchor": "".join(word.surface for word in group.spoken),
        "before edit": _kind(before_edit),
        "after edit": _kind(after_edit),
        "predicate": predicate.head.base,
        "ending": _ending(predicate),
        "last ending": _ending(sentence.bunsetsu[-1]),
        "clause": f"{predicate is sentence.bunsetsu[-1]}/{predicate.is_adnominal}",
    }


def _neighbours(words: tuple[Word, ...], start: int, end: int) -> tuple[Word | None, Word | None]:
    before = next((word for word in reversed(words) if word.end <= start), None)
    return before, next((word for word in words if word.start >= end), None)


def _kind(word: Word | None) -> str:
    """A particle or a mark by its spelling, and any other word by its tags."""
    if word is None:
        return ""
    return word.surface if word.pos in ("助詞", "補助記号") else f"{word.pos}/{word.form[:2] or word.subpos}"


def _ending(predicate: Bunsetsu) -> str:
    """Its tense, polarity and mode, without its politeness: 行きませんでした gives ない and た."""
    kept = {
        "た": "た",
        "ない": "ない",
        "ず": "ない",
        "無い": "ない",
        "たい": "たい",
        "下さる": "request",
        "居る": "いる",
        "てる": "いる",
    }
    marks = [kept.get(word.lemma, "意志" if word.form.startswith("意志") else "") for word in predicate.words]
    return ("verb" if predicate.has_verb else predicate.head.pos) + "".join(marks)
