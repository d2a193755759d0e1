"""Words with their readings and their places in the original text."""

from dataclasses import dataclass

from dajare_rl.phonetics.spelling import normalize
from dajare_rl.phonetics.tokens import tokenize
from dajare_rl.phonetics.traits import is_content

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
    spelling = normalize(text)
    words, offset = [], 0
    for token in tokenize([spelling.text])[1:-1]:
        start, end = spelling.starts[offset], spelling.ends[offset + len(token.surface) - 1]
        words.append(Word(text[start:end], start, end, token.reading, token.lemma, token.pos, token.pos2))
        offset += len(token.surface)
    return words


def reading_of(text: str) -> str:
    """The pronunciation of the text in katakana."""
    return "".join([word.reading for word in analyze(text)])
