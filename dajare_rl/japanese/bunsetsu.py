"""A sentence as bunsetsu: a content word with its affixes, particles and auxiliaries. Rules stand in for a parser."""

import re
from functools import lru_cache
from typing import NamedTuple

from dajare_rl.japanese.words import Word, words_of

FUNCTION_WORDS = frozenset({"助詞", "助動詞"})
MARKS = frozenset({"補助記号", "空白", "記号"})
INFLECTING = frozenset({"動詞", "形容詞"})
LIGHT_VERBS = frozenset({"為る", "出来る", "致す", "下さる", "頂く", "為さる", "申し上げる", "願う", "御座る"})
"""They make one predicate with the word before them: 確認する, ご確認ください, ありがとうございます."""
TITLES = frozenset({"さん", "くん", "君", "ちゃん", "様", "さま", "先生", "先輩", "社長", "部長", "課長"})
LEAD_IN = re.compile(
    "あと|また|さて|ま[あぁ]|そう(?:だ?ね)?|なるほど|了解|ごめん|ちなみに|ところで|そこで|それ(?:では?|じゃ|と|から|が)"
)
"""Before a pause these are connectives or replies, though UniDic tags them as nouns, pronouns or adverbs."""
COMPOUND_PARTICLES = {
    "と": ("言う", "為る", "成る"),
    "って": ("言う",),
    "に": ("つく", "付く", "因る", "於く", "対する", "関する", "為る", "成る"),
}


class Bunsetsu(NamedTuple):
    words: tuple[Word, ...]

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end

    @property
    def spoken(self) -> list[Word]:
        return [word for word in self.words if word.pos not in MARKS] or list(self.words)

    @property
    def head(self) -> Word:
        """The last word before the particles and auxiliaries, or the noun of a light verb: 傘 in 折り畳み傘を."""
        head = self.spoken[0]
        for word in self.spoken[1:]:
            if word.pos in FUNCTION_WORDS or (word.subpos == "非自立可能" and head.pos != "接頭辞"):
                break
            head = head if word.pos == "接尾辞" else word
        return head

    @property
    def has_verb(self) -> bool:
        return any(word.pos == "動詞" for word in self.words)

    @property
    def is_predicate(self) -> bool:
        return any(word.pos in INFLECTING or word.pos == "助動詞" for word in self.words)

    @property
    def is_noun(self) -> bool:
        """Whether a modifier can stand before it. 確認します is a verb, though 確認 is a noun."""
        is_verb = any(
            after.lemma in LIGHT_VERBS and word.pos not in FUNCTION_WORDS
            for word, after in zip(self.words, self.words[1:], strict=False)
        )
        return self.head.pos in ("名詞", "代名詞") and not is_verb

    @property
    def is_adnominal(self) -> bool:
        """Whether it modifies a noun that follows: この, 駅の, 買った."""
        last = self.spoken[-1]
        by_form = (
            last.pos == "連体詞" or last.form.startswith("連体") or (last.surface, last.subpos) == ("の", "格助詞")
        )
        return by_form and not self.has_pause

    @property
    def has_pause(self) -> bool:
        return self.words[-1].subpos in ("読点", "句点") or self.words[-1].surface in ",，"

    @property
    def ends_clause(self) -> bool:
        """Whether a new clause starts after it: 降ったので, 着いたら, 届き、."""
        last = self.spoken[-1]
        joins = last.subpos == "接続助詞" or last.form.startswith("仮定")
        because = [word.surface for word in self.spoken[-2:]] in (["の", "で"], ["ん", "で"], ["の", "に"])
        return joins or because or (self.has_pause and (self.is_predicate or self.head.lemma == "為"))

    @property
    def is_address(self) -> bool:
        """Whether it calls to someone: a name or a title, then a pause, and no particle (田中さん、)."""
        words = self.spoken
        is_person = words[-1].surface in TITLES or any(word.detail == "人名" for word in words)
        return is_person and self.has_pause and words[-1].pos in ("名詞", "接尾辞")

    @property
    def is_lead_in(self) -> bool:
        """Whether it is a word such as はい or でも, or an address, which stays at the head of its sentence."""
        words = self.spoken
        if self.is_address or (self.has_pause and LEAD_IN.fullmatch("".join(word.surface for word in words))):
            return True
        return words[0].pos in ("感動詞", "接続詞", *FUNCTION_WORDS) and all(not word.is_content for word in words[1:])


@lru_cache(maxsize=1 << 12)
def bunsetsu_of(sentence: str) -> tuple[Bunsetsu, ...]:
    groups: list[list[Word]] = []
    for word in words_of(sentence):
        if groups and _continues(groups[-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    return tuple(Bunsetsu(tuple(group)) for group in groups)


def _continues(group: list[Word], word: Word) -> bool:
    last = group[-1]
    if last.pos == "接頭辞" or last.subpos == "括弧開" or last.surface == "・":
        return True
    if word.subpos == "括弧開":
        return False
    if word.pos in FUNCTION_WORDS or word.pos in MARKS or word.pos == "接尾辞" or word.subpos == "助動詞語幹":
        return True
    if word.pos in ("名詞", "形状詞"):
        # A word of time stands alone: 毎朝ラジオを聞く.
        is_time = last.detail == "副詞可能" and len(group) == 1 and len(last.surface) > 1
        return last.pos in ("名詞", "接尾辞") and not is_time and (word.pos == "名詞" or word.end == word.start + 1)
    # かもしれない, という, について and ではない are one piece of grammar each.
    ending = "".join(own.surface for own in group[-2:])
    is_particle = word.lemma in COMPOUND_PARTICLES.get(last.surface, ()) and not word.surface.startswith("言")
    if is_particle or (ending == "かも" and word.lemma == "知れる"):
        return True
    if word.lemma in ("有る", "無い") and ending.endswith(("では", "じゃ", "で", "くは", "くも")):
        return True
    if word.pos in INFLECTING:
        after_te = last.subpos == "接続助詞" and last.surface in ("て", "で", "ば", "と")
        after_stem = last.pos in (*INFLECTING, "助動詞") and last.form.startswith("連用")
        if word.lemma in LIGHT_VERBS and last.pos in ("名詞", "接尾辞", "感動詞", "形状詞"):
            return True
        return (word.subpos == "非自立可能" and (after_te or after_stem)) or (after_stem and last.pos == "動詞")
    return False
