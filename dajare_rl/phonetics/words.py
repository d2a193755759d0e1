"""Words with their readings and their places in the original text."""

from dataclasses import dataclass, replace
from itertools import accumulate

from dajare_rl.phonetics.kana import to_katakana
from dajare_rl.phonetics.spelling import Spelling, normalize
from dajare_rl.phonetics.tokens import Reading, Token, is_content, tokenize

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Word:
    surface: str
    """As it stands in the original text: `text[start:end]`."""
    start: int
    end: int
    reading: str
    """The pronunciation in katakana, and "" for a symbol."""
    lemma: str
    pos: str
    pos2: str

    @property
    def is_content(self) -> bool:
        """Whether this is a noun, verb, adjective or adverb, and not an auxiliary stem such as よう."""
        return is_content(self.pos, self.pos2)


def analyze(text: str) -> list[Word]:
    """Split text into words. Spaces, emoji, laughter (www) and bracketed readings belong to none."""
    spelling, tokens = read(text)
    words = []
    for token, offset in zip(tokens, token_offsets(spelling, tokens), strict=True):
        start, end = spelling.starts[offset], spelling.ends[offset + len(token.surface) - 1]
        words.append(Word(text[start:end], start, end, token.reading, token.lemma, token.pos, token.pos2))
    return words


def reading_of(text: str) -> str:
    """The pronunciation of the text in katakana."""
    return "".join([token.reading for token in read(text)[1]])


def read(text: str) -> tuple[Spelling, list[Token]]:
    """Normalise and tokenise. A bracketed reading becomes one more way to read the word before it."""
    spelling = normalize(text)
    tokens = tokenize(spelling.text)
    if spelling.glosses:
        for i, offset in enumerate(token_offsets(spelling, tokens)):
            if gloss := spelling.glosses.get(offset + len(tokens[i].surface)):
                tokens[i] = replace(tokens[i], others=(*tokens[i].others, Reading.of(to_katakana(gloss))))
    return spelling, tokens


def token_offsets(spelling: Spelling, tokens: list[Token]) -> list[int]:
    """Where each token starts in the normalised text."""
    if " " not in spelling.text:
        return [0, *accumulate([len(token.surface) for token in tokens])][:-1]
    offsets, position = [], 0
    for token in tokens:
        position = spelling.text.index(token.surface, position)
        offsets.append(position)
        position += len(token.surface)
    return offsets
