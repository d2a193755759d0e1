"""A text as the tagger splits it, and as one line of beats that can be traced back to the original."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from dajare_rl.phonetics.kana import to_hiragana
from dajare_rl.phonetics.roots import beat_places
from dajare_rl.phonetics.spelling import Spelling
from dajare_rl.phonetics.tokens import Reading, Token, tokenize
from dajare_rl.phonetics.words import Span, read, token_offsets

_FINAL_MARKS = "。.．!！?？…‥、,， 　"
_KATAKANA_ONLY = re.compile("[^ぁ-ゖ一-鿿]{6,}")
_KANA_SWITCH = re.compile("[ぁ-ゖ][ァ-ヺ]")
_BEFORE_NOUN = frozenset({"助詞", "助動詞", "連体詞", "形容詞", "副詞", "接続詞"})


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
        if self.other is None:
            return self.parse.reading()
        whole = self.parse.tokens
        tokens = whole[: self.shift] + self.tokens + whole[self.shift + len(self.tokens) :]
        return "".join([token.reading for token in tokens])


def parse_text(text: str) -> Parse:
    """Final punctuation is left out, because it can change how the tagger splits the last words."""
    return Parse(*read(text.rstrip(_FINAL_MARKS)))


def parses_of(parse: Parse) -> list[Parse]:
    """The parse, and a second one in hiragana where katakana are used for effect, which the tagger cannot follow."""
    text, tokens = parse.spelling.text, parse.tokens
    if _KATAKANA_ONLY.fullmatch(text):
        plain = to_hiragana(text)
    elif _KANA_SWITCH.search(text):
        characters = list(text)
        for n, token in enumerate(tokens):
            # Katakana that finish a word begun in hiragana: くだサイ.
            if n and "ァ" <= token.surface[0] <= "ヺ" and tokens[n - 1].pos not in _BEFORE_NOUN:
                start = parse.offsets[n]
                if "ぁ" <= text[start - 1] <= "ゖ":
                    characters[start : start + len(token.surface)] = to_hiragana(token.surface)
        plain = "".join(characters)
    else:
        return [parse]
    return [parse] if plain == text else [parse, Parse(parse.spelling._replace(text=plain), tokenize(plain))]
