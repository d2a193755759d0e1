"""Where a word that a user names stands in a sentence."""

import re
from functools import lru_cache

from dajare_rl.japanese.text import Span, normalize
from dajare_rl.japanese.words import words_of


@lru_cache(maxsize=256)
def occurrences(word: str, sentence: str) -> tuple[Span, ...]:
    """In a normalised sentence, as it is spelled or inflected: 買う is found in 傘を買った."""
    word = normalize(word).strip()
    spelled = [found.span() for found in re.finditer(re.escape(word), sentence, re.IGNORECASE)]
    return tuple(spelled or [(own.start, own.end) for own in words_of(sentence) if own.base == word])
