"""Search a list of phrases for words that sound like a given one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dajare_rl.japanese import Word, has_kanji, reading_of, to_katakana, words_of
from dajare_rl.japanese.spelling import spelling_of
from dajare_rl.japanese.text import common_start
from dajare_rl.japanese.tokens import EDGE, is_content, tokenize
from dajare_rl.phonetics.kana import beats, sound_key
from dajare_rl.phonetics.likeness import shared_beats

FEWEST_BEATS = 2
INNER_PENALTY = 0.5
"""An echo of a word's middle is harder to hear than one of its start or its end."""
EXTRA_BEAT_PENALTY = 0.02


@dataclass(frozen=True)
class SoundAlike:
    text: str
    """A word or a phrase."""
    echo: str
    """The words of it that sound like the one searched for."""
    reading: str
    """Their pronunciation."""
    likeness: float
    """From 0 to 1: about the share of the searched word that they repeat."""


class SoundIndex:
    """Each content word of each phrase is filed under the first two beats that are heard from there on."""

    def __init__(self, phrases: Sequence[str]) -> None:
        # One call for all the phrases, with no `Word` made of their tokens, takes a third less time than `words_of`.
        tokens = tokenize(spelling_of(phrase).text for phrase in phrases)
        edges = [place for place, token in enumerate(tokens) if token is EDGE]
        self._starts: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for phrase, (left, right) in zip(phrases, pairwise(edges), strict=True):
            words = tokens[left + 1 : right]
            readings = [word.reading for word in words]
            for start, word in enumerate(words):
                if not start or is_content(word.pos, word.subpos):
                    self._starts[sound_key("".join(readings[start:]))[:FEWEST_BEATS]].append((phrase, start))

    def like(self, word: str) -> list[SoundAlike]:
        """Nearest first. The word itself is left out, with anything that shares its kanji."""
        reading = reading_of(word)
        key, found = sound_key(reading), dict[str, SoundAlike]()
        for offset in range(len(key) - FEWEST_BEATS + 1):
            for phrase, start in self._starts.get(key[offset : offset + FEWEST_BEATS], ()):
                words = words_of(phrase)[start:]
                length = common_start(key[offset:], sound_key(_reading(words)))
                count = next(n for n in range(1, len(words) + 1) if len(sound_key(_reading(words[:n]))) >= length)
                echo, heard = phrase[words[0].start : words[count - 1].end], _reading(words[:count])
                penalty = INNER_PENALTY * (0 < offset < len(key) - length)
                penalty += EXTRA_BEAT_PENALTY * (len(beats(heard)) - length)
                likeness = round(max(0.0, shared_beats(reading, heard) - penalty) / len(key), 3)
                if not _is_kin(word, echo) and (phrase not in found or found[phrase].likeness < likeness):
                    found[phrase] = SoundAlike(phrase, echo, heard, likeness)
        return sorted(found.values(), key=lambda alike: (-alike.likeness, len(alike.text), alike.text))


def _reading(words: Iterable[Word]) -> str:
    return "".join(word.reading for word in words)


def _is_kin(word: str, echo: str) -> bool:
    """Whether the two are one word (ねこ, 猫), share a kanji (電車, 電話), or one is a part of the other."""
    lemmas = [{own.lemma for own in words_of(text) if own.is_content} for text in (word, echo)]
    same_kanji = any(has_kanji(character) for character in set(word) & set(echo))
    return same_kanji or bool(lemmas[0] & lemmas[1]) or to_katakana(word) == to_katakana(echo)
