"""A sentence's bunsetsu, each with the part that it plays, for dropping and swapping them."""

from collections.abc import Iterable
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from dajare_rl.japanese import words_of
from dajare_rl.japanese.bunsetsu import bunsetsu_of

FUNCTION = frozenset({"助詞", "助動詞"})
PUNCTUATION = frozenset({"補助記号", "空白"})
PREDICATE = frozenset({"動詞", "形容詞"})
ADVERBIAL = frozenset({"副詞", "接続詞", "感動詞", "名詞", "形状詞"})


class Role(Enum):
    ADNOMINAL = auto()
    ADVERB = auto()
    CASE = auto()
    """A noun with its particle."""
    TOPIC = auto()
    CLAUSE_END = auto()
    SENTENCE_END = auto()
    OTHER = auto()


class Phrase(NamedTuple):
    content: str
    suffix: str
    """The particles, auxiliaries and punctuation after the content."""
    role: Role
    is_predicate: bool
    """Whether it holds a verb or an adjective."""
    final_form: str
    """The end of a clause as it would end a sentence (干したら gives 干した), or ""."""

    @property
    def text(self) -> str:
        return self.content + self.suffix


class _Word(NamedTuple):
    text: str
    """With the spaces and emoji that follow it, so that the words add up to the sentence."""
    surface: str
    pos: str
    subpos: str
    lemma: str
    form: str
    """How it is inflected, such as 連体形-一般, or ""."""
    base: str
    """Its dictionary form, in the writer's spelling."""


def join(phrases: Iterable[Phrase]) -> str:
    return "".join(phrase.text for phrase in phrases)


def split_phrases(sentence: str) -> list[Phrase]:
    """Phrases whose texts add up to the sentence, or none if it holds no word."""
    words = iter(_words(sentence))
    groups = [list(islice(words, len(group.words))) for group in bunsetsu_of(sentence)]
    return [_phrase(group, is_last=group is groups[-1]) for group in groups]


def _words(sentence: str) -> list[_Word]:
    words = words_of(sentence)
    cuts = [0, *(word.start for word in words[1:]), len(sentence)]
    return [
        _Word(sentence[start:end], w.surface, w.pos, w.subpos, w.lemma, w.form, w.base if w.form else "")
        for w, start, end in zip(words, cuts, cuts[1:], strict=False)
    ]


def _phrase(words: list[_Word], is_last: bool) -> Phrase:
    spoken = [word for word in words if word.pos not in PUNCTUATION] or words
    role = Role.SENTENCE_END if is_last else _role(spoken, before_comma=words[-1].subpos == "読点")
    ends = (i for i, word in enumerate(words) if i and (word.pos in FUNCTION or word.pos in PUNCTUATION))
    cut = next(ends, len(words))
    content, suffix = ("".join(word.text for word in part) for part in (words[:cut], words[cut:]))
    final_form = _final_form(spoken) if role is Role.CLAUSE_END else ""
    return Phrase(content, suffix, role, any(word.pos in PREDICATE for word in words), final_form)


def _role(spoken: list[_Word], before_comma: bool) -> Role:
    last = spoken[-1]
    inflected = any(word.pos in PREDICATE or word.pos == "助動詞" for word in spoken)
    if last.pos == "連体詞" or last.form.startswith("連体") or (last.surface, last.subpos) == ("の", "格助詞"):
        return Role.ADNOMINAL
    if (
        last.subpos == "接続助詞"
        or last.form.startswith("仮定")
        or (last.surface == "で" and inflected and before_comma)
    ):
        return Role.CLAUSE_END
    if last.pos == "動詞" and last.form.startswith("連用"):
        return Role.CLAUSE_END
    if last.surface == "は":
        return Role.TOPIC
    if last.pos == "助詞" and not inflected:
        return Role.CASE
    adverbial = last.pos in ADVERBIAL or last.form.startswith("連用")
    return Role.ADVERB if adverbial and len(spoken) <= 3 else Role.OTHER


def _final_form(spoken: list[_Word]) -> str:
    if [word.surface for word in spoken[-2:]] == ["の", "で"]:
        spoken = spoken[:-2]
    while spoken and spoken[-1].pos == "助詞":
        spoken = spoken[:-1]
    if not spoken or not spoken[-1].form:
        return ""
    return "".join(word.text for word in spoken[:-1]) + spoken[-1].base
