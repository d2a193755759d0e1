"""What the aligner measured about a candidate, as numbers. Nothing here sees the sentence's length or its ending."""

import math
from functools import lru_cache

from dajare_rl.phonetics.echoes import strength
from dajare_rl.phonetics.kana import to_katakana
from dajare_rl.phonetics.lines import Line
from dajare_rl.phonetics.matches import Match, Side
from dajare_rl.phonetics.overlays import Overlay
from dajare_rl.phonetics.tokens import Token

_CLASSES = (
    ("名詞",),
    ("動詞",),
    ("形容詞",),
    ("副詞", "形状詞"),
    ("代名詞", "連体詞", "接続詞"),
    ("助詞", "助動詞"),
    ("感動詞",),
    ("接頭辞", "接尾辞"),
)
_MATCH_FEATURES = 78
_OVERLAY_FEATURES = 5
FEATURES = _MATCH_FEATURES + _OVERLAY_FEATURES


def describe(candidate: Match | Overlay) -> list[float]:
    """The two kinds of candidate share one vector, and each leaves the other's part at zero."""
    if isinstance(candidate, Match):
        return _match_features(candidate) + [0.0] * _OVERLAY_FEATURES
    word = candidate.word
    own = [1.0, min(candidate.saving / 2000, 4), candidate.dissolves, len(word.key) > 2, word.pos2 == "固有名詞"]
    return [0.0] * _MATCH_FEATURES + own


def _match_features(match: Match) -> list[float]:
    line, (first, second) = match.line, match.sides
    anchor, echo = sorted(match.sides, key=_rank, reverse=True)
    size = len(match.fresh)
    key = [line.key[i] for i, _ in match.fresh]
    other = line.other
    return [
        # How much sound is shared, and how exactly.
        strength(match),
        min(size, 6) / 2,
        size > 2,
        size > 3,
        size - match.doubtful - match.sound,
        match.long,
        match.near,
        match.gaps,
        match.doubtful / 2,
        match.doubtful == size,
        first.last - first.first + 1 - size,
        min(len(match.repeated), 4) / 2,
        # Sounds that meet by chance all the time.
        key.count("ン"),
        key.count("イ") + key.count("ウ"),
        size - len(set(key)),
        # Where the two sides stand, and how they are read.
        math.log(second.first - first.last),
        second.first - first.last == 1,
        anchor is first,
        other is not None and other.common,
        other is not None and not other.common,
        # Signs that the two words are one.
        first.word.pos == second.word.pos,
        first.word.lemma == second.word.lemma,
        to_katakana(first.word.surface) == to_katakana(second.word.surface),
        first.word.surface[-1] == second.word.surface[-1],
        *_side_features(line, anchor),
        *_side_features(line, echo),
    ]


def _rank(side: Side) -> tuple[bool, bool, int]:
    return side.word.is_content, side.whole, side.covered


def _side_features(line: Line, side: Side) -> tuple[float, ...]:
    start, end = line.owners[side.first], line.owners[side.last] + 1
    tokens = line.tokens[start:end]
    marked = side.ends_word and end < len(line.tokens) and line.tokens[end].pos2 in ("格助詞", "係助詞")
    size = side.last - side.first + 1
    return (
        side.whole,
        side.starts_word,
        side.ends_word,
        min(side.covered, 6) / 2,
        side.covered / len(side.word.key),
        side.word_start == side.first,
        min(side.words, 4) / 2,
        side.content_beats / size,
        marked,
        True in [token.has_kanji for token in tokens],
        "" in [token.key for token in tokens],
        *_word_features(side.word),
    )


@lru_cache(maxsize=1 << 16)
def _word_features(word: Token) -> tuple[float, ...]:
    return (
        *(word.pos in names for names in _CLASSES),
        word.pos2 == "固有名詞",
        word.pos2 == "数詞",
        word.pos2 == "非自立可能",
        word.origin == "外",
        word.origin == "漢",
        word.known,
        word.has_kanji,
        "ァ" <= word.surface[0] <= "ヺ",
    )
