"""Find a word that comes twice in a way that could play on two of its senses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dajare_rl.japanese import Word, words_of
from dajare_rl.senses.usages import NOUNS, PREDICATES, Usage

FARTHEST = 15
"""In characters between the two usages. Any further apart, and a reader has forgotten the first."""
_LIGHT_WORDS = frozenset("為る 有る 居る 成る 無い 良い 言う 出来る 事 物 時 所 為 方 人".split())  # noqa: SIM905


@dataclass(frozen=True)
class Repeat:
    text: str
    first: Word
    second: Word
    cut: int
    """Where the first usage's clause ends."""
    arguments: tuple[str, str]
    """For a verb or adjective, the noun that each usage takes. For a noun, both are empty."""

    @property
    def is_noun(self) -> bool:
        return self.second.pos == "名詞"

    @property
    def form(self) -> str:
        return self.second.surface if self.is_noun else self.second.lemma

    def clauses(self) -> tuple[Usage, Usage]:
        """Each usage without the other's clause. Read together, the two would get nearly the same embedding."""
        first = Usage(0, self.text[: self.cut], (self.first.start, self.first.end))
        return first, Usage(0, self.text[self.cut :], (self.second.start - self.cut, self.second.end - self.cut))


def find_repeats(text: str) -> Iterator[Repeat]:
    """Each noun, verb or adjective that has just been used in the same spelling, in any inflected form."""
    words = words_of(text)
    latest: dict[tuple[str, str], int] = {}
    for j, word in enumerate(words):
        if not _can_be_played_on(words, j):
            continue
        # The tagger may give one kana spelling two lemmas, and one lemma has many spellings.
        keys = [("", word.surface), (word.lemma, word.surface[0])]
        i = max(latest.get(key, -1) for key in keys)
        latest.update(dict.fromkeys(keys, j))
        if i < 0 or j == i + 1 or word.start - words[i].end > FARTHEST:
            continue
        arguments = ("", "") if word.pos == "名詞" else (_argument(words, i), _argument(words, j))
        if word.pos == "名詞" or arguments[0] != arguments[1]:
            yield Repeat(text, words[i], word, _clause_end(words[i:j]), arguments)


def _can_be_played_on(words: Sequence[Word], n: int) -> bool:
    """A verb or adjective needs a noun of its own to fix its sense, and a noun must be no part of a compound."""
    word = words[n]
    if word.lemma in _LIGHT_WORDS or word.subpos in ("数詞", "固有名詞") or word.surface.isascii():
        return False
    if word.pos in PREDICATES:
        return bool(_argument(words, n))
    beside = [*words[max(0, n - 1) : n], *words[n + 1 : n + 2]]
    joined = any(other.pos in (*NOUNS, "接頭辞") or other.lemma in ("為る", "其の", "此の") for other in beside)
    return word.pos == "名詞" and word.is_content and not joined


def _argument(words: Sequence[Word], n: int) -> str:
    """The noun just before a verb or adjective, with only particles between: 電話をかけ, 法律にも明るい."""
    at = n - 1
    while at >= 0 and words[at].subpos in ("格助詞", "係助詞"):
        at -= 1
    return words[at].surface if 0 <= at < n - 1 and words[at].pos in NOUNS else ""


def _clause_end(words: Sequence[Word]) -> int:
    """Where the clause of the first word ends. A noun's runs on to its verb: 手を洗ってから|次の."""
    pauses = [n for n, word in enumerate(words) if word.subpos in ("接続助詞", "読点", "句点")]
    last = pauses[-1] if pauses and words[0].pos == "名詞" else 0
    while last + 1 < len(words) and words[last + 1].pos in ("助詞", "助動詞", "補助記号"):
        last += 1
    return words[last].end
