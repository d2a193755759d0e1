"""The ways to hear a text, each as one line of beats, and the places in them where an echo may start."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from dajare_rl.phonetics.alignment import MAX_DISTANCE, loose_seeds, returns, rhyme_seeds, seeds
from dajare_rl.phonetics.kana import rhyme, to_hiragana
from dajare_rl.phonetics.roots import beat_places
from dajare_rl.phonetics.spelling import Spelling
from dajare_rl.phonetics.tokens import Reading, Token, read_as, tokenize
from dajare_rl.phonetics.words import Span, read, token_offsets

Seeds = Iterable[tuple[int, int]]

_FINAL_MARKS = "。.．!！?？…‥、,， 　"
_KATAKANA_ONLY = re.compile("[^ぁ-ゖ一-鿿]{6,}")
_BEFORE_NOUN = frozenset({"助詞", "助動詞", "連体詞", "形容詞", "接続詞"})


@dataclass
class Parse:
    """One split of a text into words."""

    spelling: Spelling
    tokens: list[Token]

    @cached_property
    def offsets(self) -> list[int]:
        return token_offsets(self.spelling, self.tokens)

    def reading(self) -> str:
        return "".join([token.reading for token in self.tokens])


class Line:
    """The beats of some tokens of a parse, from token `shift` on, with at most one word given another reading."""

    __slots__ = ("key", "other", "owners", "parse", "shift", "sounds", "starts", "tokens")

    def __init__(self, parse: Parse, tokens: list[Token], shift: int = 0, other: Reading | None = None) -> None:
        self.parse, self.tokens, self.shift, self.other = parse, tokens, shift, other
        keys = [token.key for token in tokens]
        self.key = "".join(keys)
        self.sounds = [beat for token in tokens for beat in token.beats]
        self.owners = [n for n, key in enumerate(keys) for _ in key]
        self.starts = [0, *accumulate(map(len, keys))]

    def span(self, first: int, last: int) -> Span:
        """Where the beats from `first` to `last` stand in the original text."""
        m, n = self.owners[first], self.owners[last]
        start = beat_places(self.tokens[m].surface, self.tokens[m].beats)[first - self.starts[m]]
        places = beat_places(self.tokens[n].surface, self.tokens[n].beats)
        end = next((p for p in places if p > places[last - self.starts[n]]), len(self.tokens[n].surface))
        spelling, offsets = self.parse.spelling, self.parse.offsets
        return spelling.starts[offsets[self.shift + m] + start], spelling.ends[offsets[self.shift + n] + end - 1]

    def reading(self) -> str:
        """The pronunciation of the whole text, heard this way."""
        whole = self.parse.tokens
        tokens = whole[: self.shift] + self.tokens + whole[self.shift + len(self.tokens) :]
        return "".join([token.reading for token in tokens])


def parse_text(text: str) -> Parse:
    """Final punctuation is left out, because it can change how the tagger splits the last words."""
    return Parse(*read(text.rstrip(_FINAL_MARKS)))


def seeded_lines(parse: Parse) -> Iterator[tuple[Line, Seeds]]:
    """Each way to hear the text in which some sound comes twice. Most sentences give one line or none."""
    for version in (parse, *_reparsed(parse)):
        tokens = version.tokens
        key = "".join([token.key for token in tokens])
        found = seeds(key)
        position = 0
        rhymes: dict[str, int] = {}
        for n, token in enumerate(tokens):
            end = position + len(token.key)
            if token.is_content and end - position > 1:
                found += loose_seeds(key, position, end - position)
                if len(vowels := rhyme(token.reading)) > 2:
                    found += rhyme_seeds(key, rhymes.get(vowels, position), position, end - position)
                    rhymes[vowels] = position
            elif token.is_content and token.reading.endswith("ー"):
                found += returns(key, position, 1)  # 象 is one beat, but two morae
            for other in token.others:
                if _may_echo(key, position, end, other):
                    yield _reread(version, n, other)
            position = end
        if found:
            yield Line(version, tokens), found


def _may_echo(key: str, start: int, end: int, other: Reading) -> bool:
    before, after = key[max(start - MAX_DISTANCE, 0) : start], key[end : end + MAX_DISTANCE]
    if not other.common:
        return other.key in before or other.key in after
    around, elsewhere = before[-1:] + other.key + after[:1], f"{before} {after}"
    return any(around[i : i + 2] in elsewhere for i in range(len(around) - 1))


def _reread(parse: Parse, n: int, other: Reading) -> tuple[Line, Seeds]:
    shift = max(n - MAX_DISTANCE, 0)
    tokens = parse.tokens[shift : n + MAX_DISTANCE]
    tokens[n - shift] = read_as(tokens[n - shift], other.kana)
    line = Line(parse, tokens, shift, other)
    start, end = line.starts[n - shift], line.starts[n - shift + 1]
    if not other.common:
        return line, returns(line.key, start, end - start)
    return line, [seed for i in range(max(start - 1, 0), end) for seed in returns(line.key, i, 2)]


def _reparsed(parse: Parse) -> list[Parse]:
    """The tagger expects grammar in hiragana, so katakana used for effect get a second parse in hiragana."""
    text, tokens = parse.spelling.text, parse.tokens
    plain = to_hiragana(text) if _KATAKANA_ONLY.fullmatch(text) else text
    for n, token in enumerate(tokens):
        # Katakana that finish a word begun in hiragana: サイを見てくだサイ.
        if n and "ァ" <= token.surface[0] <= "ヺ" and tokens[n - 1].pos not in _BEFORE_NOUN:
            start = parse.offsets[n]
            if "ぁ" <= text[start - 1] <= "ゖ":
                plain = plain[:start] + to_hiragana(token.surface) + plain[start + len(token.surface) :]
    return [Parse(parse.spelling._replace(text=plain), tokenize(plain))] if plain != text else []
