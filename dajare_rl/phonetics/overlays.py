"""Superposed puns, in which a noun is said once and stands in for other words: ごめんなサイ."""

from dataclasses import dataclass
from itertools import accumulate, takewhile

from dajare_rl.phonetics.kana import spell, to_hiragana
from dajare_rl.phonetics.lines import Parse
from dajare_rl.phonetics.mecab import path_cost
from dajare_rl.phonetics.tokens import Token
from dajare_rl.phonetics.words import Span

_NOUN_MARKERS = frozenset({"が", "を", "は", "に", "の", "で", "と", "へ", "から", "や", "まで", "より", "って"})
_CONTEXT_WORDS = 4
_LEAST_SAVING = -4000


@dataclass(slots=True)
class Overlay:
    parse: Parse
    word: Token
    span: Span
    saving: int
    """How much likelier the tagger finds the text once the noun is only a sound, in MeCab's units of cost."""
    dissolves: bool
    """Whether the sound then joins a neighbour to make one word."""

    def reading(self) -> str:
        return self.parse.reading()

    def spans(self) -> tuple[Span, Span]:
        return self.span, self.span


def find_overlays(parse: Parse) -> list[Overlay]:
    """Names and katakana nouns that fit their place about as well, or better, when heard as other words."""
    tokens = parse.tokens
    found = []
    for n, token in enumerate(tokens):
        if token.pos2 == "固有名詞" or (token.pos2 in ("普通名詞", "名詞的") and "ァ" <= token.surface[0] <= "ヺ"):
            marked = n + 1 < len(tokens) and tokens[n + 1].surface in _NOUN_MARKERS
            if not marked and len(token.key) > 1 and len(tokens) > 1 and (overlay := _overlay(parse, n)):
                found.append(overlay)
    return found


def _overlay(parse: Parse, n: int) -> Overlay | None:
    word = parse.tokens[n]
    following = parse.tokens[n + 1 : n + 1 + _CONTEXT_WORDS]
    before = "".join([token.surface for token in parse.tokens[max(n - _CONTEXT_WORDS, 0) : n]])
    # The text is cut at です, so that adding one cannot change the answer.
    after = "".join([token.surface for token in takewhile(lambda token: token.lemma != "です", following)])
    sound = to_hiragana(spell(word.reading))
    cost, entries = path_cost(before + sound + after)
    if any(not entry.lemma or (entry.surface == sound and entry.pos == "名詞") for entry in entries):
        return None
    saving = path_cost(before + word.surface + after)[0] - cost
    if saving < _LEAST_SAVING:
        return None
    edges = {0, *accumulate(len(entry.surface) for entry in entries)}
    start = parse.offsets[n]
    span = parse.spelling.starts[start], parse.spelling.ends[start + len(word.surface) - 1]
    return Overlay(parse, word, span, saving, not {len(before), len(before + sound)} <= edges)
