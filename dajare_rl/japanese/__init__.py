"""Japanese text as people write it: sentences, protected spans, words, readings, and whether a joke is welcome.

Nothing here imports torch, and every call is thread-safe. Offsets are into the text as it was given.
"""

from dajare_rl.japanese.markup import unspoken_spans
from dajare_rl.japanese.protected import protected_spans
from dajare_rl.japanese.sentences import paragraph_spans, sentence_spans
from dajare_rl.japanese.tact import sensitive_topic, sensitive_topics
from dajare_rl.japanese.text import (
    Span,
    clean,
    fault,
    has_kanji,
    is_japanese,
    normalize,
    to_hiragana,
    to_katakana,
    written_offsets,
)
from dajare_rl.japanese.words import Word, reading_of, words_of

__all__ = [
    "Span",
    "Word",
    "clean",
    "fault",
    "has_kanji",
    "is_japanese",
    "normalize",
    "paragraph_spans",
    "protected_spans",
    "reading_of",
    "sensitive_topic",
    "sensitive_topics",
    "sentence_spans",
    "to_hiragana",
    "to_katakana",
    "unspoken_spans",
    "words_of",
    "written_offsets",
]
