"""Words with their readings and their places in the original text."""

from dataclasses import dataclass

from dajare_rl.phonetics.dictionary import CONTENT_POS, Token, tokenize
from dajare_rl.phonetics.kana import to_katakana
from dajare_rl.phonetics.spelling import Spelling, normalize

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
        return self.pos in CONTENT_POS and self.pos2 != "助動詞語幹"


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
                tokens[i] = tokens[i]._replace(others=(*tokens[i].others, to_katakana(gloss)))
    return spelling, tokens


def token_offsets(spelling: Spelling, tokens: list[Token]) -> list[int]:
    """Where each token starts in the normalised text."""
    offsets, position = [], 0
    for token in tokens:
        position = spelling.text.index(token.surface, position)
        offsets.append(position)
        position += len(token.surface)
    return offsets
