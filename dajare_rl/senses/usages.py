"""Find where a word is used: in any inflected form, and never inside an unrelated word."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from dajare_rl.errors import DajareError
from dajare_rl.japanese import Span, Word, sentence_spans, words_of

MAX_WORD = 50
CONTEXT = 64
NOUNS = ("名詞", "代名詞", "接尾辞")
PREDICATES = ("動詞", "形容詞")

_HIRAGANA = re.compile("[ぁ-ゖー]*$")
# What follows the stem within one token: かけ, かけれ, かけよう, 書い, the potential 書ける, 甘く, 甘かろう.
_ENDING = re.compile("[ぁ-ゖ]?|[おこごそとのぼもろよ]う|[えけげせてねべめれ][るれ]|かっ|かろう")
# These change their stem. Other words keep clear of them, or きる would find 来た as きた.
_IRREGULAR = {"する": "為る", "くる": "来る", "いい": "良い"}
_SWALLOWED = ("が", "と", "も", "の", "に", "で")
_AFTER_A_NOUN = re.compile("から|まで|より|です|でし|だっ|[をがのにではもとへやだ]")


@dataclass(frozen=True)
class Usage:
    index: int
    """Which of the given texts it is in."""
    text: str
    span: Span
    """The (start, end) of the word in `text`."""

    @property
    def surface(self) -> str:
        return self.text[self.span[0] : self.span[1]]

    def within(self, reach: int) -> "Usage":
        """The same usage with at most `reach` characters on each side."""
        start, end = self.span
        cut = max(0, start - reach)
        return Usage(self.index, self.text[cut : end + reach], (start - cut, end - cut))

    def sides(self) -> tuple[str, str]:
        """What stands before and after the word in its own sentence, up to `CONTEXT` characters of each."""
        near = self.within(CONTEXT)
        start, end = near.span
        own = [span for span in sentence_spans(near.text) if span[0] < end and span[1] > start] or [near.span]
        return near.text[own[0][0] : start], near.text[end : own[-1][1]]


class Target:
    """One spelling of a word or phrase. The spelling is what counts: はし finds neither 橋 nor 箸."""

    def __init__(self, word: str) -> None:
        if len(word) > MAX_WORD:
            raise DajareError(f"the word has {len(word):,} characters, and the limit is {MAX_WORD}")
        words = words_of(word)
        if not any(part.reading for part in words):
            raise DajareError(f"{word!r} is not a word")
        self.key = "".join(_fold(part.surface) for part in words)
        self._lemma = words[-1].lemma
        ending = _fold(words[-1].surface)
        self._irregular = ending in _IRREGULAR
        self._inflects = len(self.key) > 1 and self.key[-1] in "うくぐすつぬぶむるい"
        self._stem = self.key.removesuffix(ending if self._irregular else self.key[-1] * self._inflects)
        # The tagger is unsure of a lone word in kana, so it is shown one in a noun's place.
        framed = words_of(f"その{self.key}を")[1:-1]
        self._in_kana = len(self.key) > 1 and _HIRAGANA.match(self.key) is not None and len(framed) == 1
        self._kana_noun = self._in_kana and framed[0].pos == "名詞"
        self._reading = "".join(part.reading for part in words)

    def spans(self, text: str) -> list[Span]:
        if self._stem not in _fold(text):
            return []
        words = words_of(text)
        keys = [_fold(word.surface) for word in words]
        joined, starts = "".join(keys), [0, *accumulate(map(len, keys))]
        found = []
        for first, start in enumerate(starts[:-1]):
            if not joined.startswith(self._stem, start):
                continue
            # The first word to reach the end of the stem, and the next, which may be all ending: 勉強|し.
            reaching = max(first, bisect_left(starts, start + len(self._stem)) - 1)
            for last in range(reaching, min(len(words), reaching + 2)):
                if self._is_form(joined[start : starts[last + 1]], words[first : last + 1]):
                    found.append((words[first].start, words[last].end))
                    break
        if self._kana_noun:
            found += [m.span() for m in re.finditer(self.key, text) if _is_miscut_noun(text, m.span(), words)]
        return found

    def _is_form(self, spelled: str, words: Sequence[Word]) -> bool:
        last = words[-1]
        if spelled == self.key:
            # The は|し of 私はしない is two words, and the 手 of 運転手 is not て.
            other_affix = last.pos in ("接頭辞", "接尾辞") and len(words) == 1 and last.reading != self._reading
            return not (self._in_kana and len(words) > 1) and not other_affix
        if not self._inflects or last.pos not in PREDICATES:
            return False
        ending = spelled[len(self._stem) :]
        if self._irregular:
            return last.lemma == self._lemma and ending == _fold(last.surface) and bool(_HIRAGANA.match(ending))
        if not _ENDING.fullmatch(ending) or ending == _fold(last.surface) or (self._in_kana and len(words) > 1):
            return False
        # The tagger can only guess whether かけ is 掛ける or 欠ける. Either will do, but 切れる is no form of 切る.
        okurigana = _HIRAGANA.search(last.lemma)
        ends_alike = okurigana is not None and self.key.endswith(okurigana[0]) and last.lemma not in _IRREGULAR.values()
        return last.lemma == self._lemma or ends_alike


def find_usages(
    words: str | Sequence[str], texts: Sequence[str], order: Iterable[int] | None = None
) -> Iterator[Usage]:
    """Each usage of a word, or of any of its spellings. `order` names the texts to search, if not all from the top."""
    if isinstance(texts, str):
        raise DajareError("usages are found in a list of texts; put the one text in a list")
    targets = [Target(word) for word in ([words] if isinstance(words, str) else words)]
    for index in range(len(texts)) if order is None else order:
        text, reached = texts[index], 0
        for start, end in sorted(span for target in targets for span in target.spans(text)):
            if start >= reached:
                reached = end
                yield Usage(index, text, (start, end))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace(" ", "")


def _is_miscut_noun(text: str, span: Span, words: Sequence[Word]) -> bool:
    """Whether kana that the tagger cut another way stand in a noun's place: 私だけ|は|し|で, 母|はにわ|へ."""
    start, end = span
    first = bisect_right(words, start, key=lambda word: word.end)
    if first == len(words):
        return False
    swallowed = text[words[first].start : start]
    after_noun = first > 0 and words[first - 1].pos in NOUNS
    # A noun does not follow a bare noun, so 勉強はしに行く has no はし. The word may have swallowed a particle.
    starts_well = (swallowed == "は" or (after_noun and swallowed in _SWALLOWED)) if swallowed else not after_noun
    particle = _AFTER_A_NOUN.match(text, end)
    if not starts_well or particle is None:
        return False
    ends = {word.end for word in words[first : first + particle.end() - start]}
    # が is seldom the end of a word, as に is of は|なに.
    return particle.end() in ends and (end in ends or particle[0] == "が")
