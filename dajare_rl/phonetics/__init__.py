"""Readings, morae and echoes of Japanese text. Nothing here imports torch, and every call is thread-safe."""

from dajare_rl.japanese import Word, is_japanese, reading_of, words_of
from dajare_rl.phonetics.echoes import Echo, echo_strength, find_echoes
from dajare_rl.phonetics.kana import morae, sound_key

analyze = words_of

__all__ = [
    "Echo",
    "Word",
    "analyze",
    "echo_strength",
    "find_echoes",
    "is_japanese",
    "morae",
    "reading_of",
    "sound_key",
]
