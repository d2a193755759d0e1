"""A batch of texts as flat arrays of words and beats, which can be traced back to the texts.

A line is one way to read a text. The first lines are the tagger's own, one for each text, and rereadings may follow.
The search for echoes works on all lines at once, since a step of Python costs more than a text's share of a NumPy call.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dajare_rl.japanese import Span, sentence_spans, to_hiragana
from dajare_rl.japanese.spelling import Spelling, spelling_of
from dajare_rl.japanese.text import KANJI
from dajare_rl.japanese.tokens import EDGE, Token, tokenize
from dajare_rl.phonetics.kana import beat_starts, sounds
from dajare_rl.phonetics.similarity import KEY
from dajare_rl.phonetics.word_codes import Is, encode

Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]

_FINAL_MARKS = "。.．!！?？…‥、,， 　"
_SENTENCE_END = re.compile("[。.．!！?？\r\n]")
_KATAKANA_ONLY = re.compile(f"[^ぁ-ゖ{KANJI}]{{6,}}")
_KANJI = re.compile(f"[{KANJI}]")
_CONTEXT_WORDS = 50


class Rereading(NamedTuple):
    """Another way to read the words from `start` up to `end`, as one word."""

    start: int
    end: int
    token: Token
    is_common: bool


class Transcript:
    """Words and beats are numbered through the whole batch, with an `EDGE` and its silent beat around each line."""

    def __init__(self, texts: Sequence[str]) -> None:
        # Final punctuation is left out, because it can change how the last words are split.
        self.texts = [text.rstrip(_FINAL_MARKS) for text in texts]
        self.spellings: list[Spelling] = list(map(spelling_of, self.texts))
        # The tagger takes a sentence that is all in katakana for one unknown word.
        spelled = [to_hiragana(text) if _KATAKANA_ONLY.fullmatch(text) else text for text, *_ in self.spellings]
        self.tokens: list[Token] = []
        self.vocabulary: dict[Token, int] = defaultdict(count().__next__)
        """The distinct tokens, numbered as they are met. Work on a word alone is done once for each of these."""
        self.entries: Ints = np.zeros(0, np.intp)
        """For each word, its number in `vocabulary`."""
        self._extend(tokenize(spelled))
        self.sources: Ints = np.arange(len(self.tokens))
        """For each word, the word of the tagger's own line that it copies or replaces."""
        self.rereadings: list[Rereading] = []
        """One for each line after the tagger's own."""
        self.reread_words: Ints = np.zeros(0, np.intp)
        """For each of those lines, its new word."""

    def add(self, rereadings: Sequence[Rereading]) -> None:
        """Add a line for each rereading, with as much of its text as can echo the new word."""
        added: list[Token] = []
        sources: list[int] = []
        new_words = []
        for start, end, token, _ in rereadings:
            line = self.line_of[start]
            low = max(self.edges[line] + 1, start - _CONTEXT_WORDS)
            high = min(self.edges[line + 1], end + _CONTEXT_WORDS)
            new_words.append(len(self.tokens) + len(added) + start - low)
            added += [*self.tokens[low:start], token, *self.tokens[end:high], EDGE]
            sources += [*range(low, start + 1), *range(end, high + 1)]
        self.sources = np.concatenate([self.sources, np.array(sources, np.intp)])
        self.rereadings += rereadings
        self.reread_words = np.concatenate([self.reread_words, np.array(new_words, np.intp)])
        self._extend(added)

    def _extend(self, tokens: list[Token]) -> None:
        self.tokens += tokens
        entries = np.fromiter(map(self.vocabulary.__getitem__, tokens), np.intp, len(tokens))
        self.entries = np.concatenate([self.entries, entries])
        rows, beats = encode(list(self.vocabulary))
        self.words: NDArray[Any] = rows.take(self.entries)
        """For each word, its `WORD` row. Use `take` for whole rows, as indexing is far slower."""
        sizes = rows["beats"]
        owners, places = runs((sizes.cumsum() - sizes)[self.entries], sizes[self.entries])
        self.owners: Ints = owners
        """For each beat, its word."""
        self.sounds: Ints = beats[places].astype(np.intp)
        """For each beat, its place in `kana.SOUNDS`."""
        self.key: Ints = KEY[self.sounds]
        """For each beat, the code of its sound key."""
        self.traits: Ints = self.words["traits"].copy()
        self.starts: Ints = np.concatenate([[0], self.words["beats"].cumsum()])
        """For each word, its first beat; and then the number of beats."""
        self.edges: Ints = np.flatnonzero(self.traits == Is.EDGE)
        """The words of line n lie between `edges[n]` and `edges[n + 1]`."""
        self.line_of: Ints = np.cumsum(self.traits == Is.EDGE, dtype=np.intp) - 1
        """For each word, its line."""

    def has(self, words: Ints, traits: int) -> Bools:
        """Whether each of some words has any of the traits."""
        return (self.traits[words] & traits).astype(bool)

    def text_of(self, words: Ints) -> Ints:
        return self.line_of[self.sources[words]]

    def rereading_kinds(self, words: Ints) -> Ints:
        """For the line of each word: 0 if it is the tagger's own, 1 for a common rereading, 2 for a rare one."""
        kinds = np.array([0, *(2 - rereading.is_common for rereading in self.rereadings)])
        return kinds[np.maximum(self.line_of[words] - len(self.texts) + 1, 0)]

    @cached_property
    def _characters_before(self) -> Ints:
        characters = self.words["characters"][: self.edges[len(self.texts)] + 1]
        return np.asarray(characters.cumsum() - characters)

    @cached_property
    def sentence_starts(self) -> Ints:
        """The first word of each sentence of the tagger's own lines, and then the end of those lines."""
        firsts = self.edges[: len(self.texts) + 1] + 1
        offsets = self._characters_before[firsts[:-1]].tolist()
        later = [
            offset + bisect_left(spelling.starts, start)
            for text, spelling, offset in zip(self.texts, self.spellings, offsets, strict=True)
            if _SENTENCE_END.search(text)
            for start, _ in sentence_spans(text)[1:]
        ]
        return np.union1d(firsts, self._characters_before.searchsorted(later))

    def sentence_of(self, words: Ints) -> Ints:
        return self.sentence_starts.searchsorted(self.sources[words], "right") - 1

    def characters_of(self, beats: Ints) -> list[int]:
        """The code point of the character that each beat is read from."""
        words = self.owners[beats]
        places = zip(map(self.tokens.__getitem__, words.tolist()), (beats - self.starts[words]).tolist(), strict=True)
        return [ord(token.surface[beat_places(token)[beat]]) for token, beat in places]

    def spans(self, first: Ints, last: Ints) -> list[Span]:
        """Where the stretches from beat `first` to beat `last` stand in the texts as they were given."""
        words = self.owners[np.array([first, last])]
        texts = self.text_of(words[0])
        offsets = self._characters_before[self.sources[words]] - self._characters_before[self.edges[texts] + 1]
        beats = first - self.starts[words[0]], last - self.starts[words[1]]
        columns = np.array([texts, *words, *offsets, *beats, last + 1 == self.starts[words[1] + 1]])
        found = []
        for text, first_word, last_word, start, end, first_beat, last_beat, ends_word in zip(
            *columns.tolist(), strict=True
        ):
            start += beat_places(self.tokens[first_word])[first_beat] if first_beat else 0
            if ends_word:
                end += len(self.tokens[last_word].surface)
            else:
                places = beat_places(self.tokens[last_word])
                end += places[bisect_right(places, places[last_beat])]
            found.append((self.spellings[text].starts[start], self.spellings[text].ends[end - 1]))
        return found

    def readings(self, lines: Sequence[int]) -> list[str]:
        """For each of some lines, the pronunciation of its whole text, read that way."""
        edges = self.edges[: len(self.texts) + 1].tolist()
        kana = np.array([token.reading for token in self.vocabulary], object)[self.entries[: edges[-1]]].tolist()

        def reread(start: int, end: int, token: Token, _: bool) -> list[str]:
            line = self.line_of[start]
            return [*kana[edges[line] : start], token.reading, *kana[end : edges[line + 1]]]

        own = len(self.texts)
        return ["".join(kana[edges[n] : edges[n + 1]] if n < own else reread(*self.rereadings[n - own])) for n in lines]


@lru_cache(maxsize=1 << 14)
def beat_places(token: Token) -> tuple[int, ...]:
    """For each beat of a word the character that it is read from, and then the word's length: 電車 gives 0, 0, 1, 2.

    Kana take their own beats, and the kanji share the rest evenly.
    """
    return _places_in(_KANJI.sub("々", token.surface), len(sounds(token.reading)))


@lru_cache(maxsize=1 << 14)
def _places_in(shape: str, size: int) -> tuple[int, ...]:
    """Many words have one shape, which is their spelling with 々 for each kanji."""
    around_kanji, length = shape.split("々"), len(shape)
    own_places = list(map(beat_starts, around_kanji))
    spare = size - sum(map(len, own_places))
    places, start = list(own_places[0]), len(around_kanji[0])
    for n in range(1, len(around_kanji)):
        share = max(-(-spare // (len(around_kanji) - n)), 1)
        places += [start] * share + [start + 1 + place for place in own_places[n]]
        spare, start = spare - share, start + 1 + len(around_kanji[n])
    return (*(places + [length - 1 if places else 0] * size)[:size], length)


def runs(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """The ranges of these starts and sizes, joined: for each element the index of its range, and its value."""
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (starts + sizes - sizes.cumsum())[owners]
