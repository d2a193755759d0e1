"""The voice of a sentence: how polite it is, whether it is dialect, and whether it asks for something."""

import re
from typing import Literal

from dajare_rl.japanese.bunsetsu import MARKS
from dajare_rl.japanese.words import words_of

Register = Literal["plain", "polite", "humble"]
Mood = Literal["statement", "question", "request", "fragment"]

POLITE = frozenset({"助動詞-デス", "助動詞-マス"})
HUMBLE = frozenset(
    {"致す", "申す", "申し上げる", "存ずる", "存知", "御座る", "参る", "頂く", "伺う", "承る", "居る-おる"}
)
_POLITE_PHRASE = re.compile("ください|下さい|なさい(?!よ)ませ|ごめんなさい|こんにちは|こんばんは")
_DIALECT = re.compile(
    "(?:やねん|やん(?:か|な)?|やろ|やで|やわ|やけど|やから|ねん(?:で|な|けど)?|(?:せ|け|れ|え|ら|か|め|て)へん|あかん|どす|でんがな|まんねん"
    "|ばい|(?<=[るたいだ])っちゃ|だべ|んだべ|じゃけん|だがや|(?<=[たるい])のう|じゃのう|じゃわい|(?<=[たるい])わい|じゃろ|やな[あぁ]?)"
    "(?=[、。!?…ー〜笑w ]|$)|ほんま|おおきに|なんでやねん"
)
_QUESTION = re.compile(r"[?][^\wぁ-ん]*$|(?:[すんの]か|[うょ]か|かな|かしら|っけ|かい)[ねいあぁ]?[^ぁ-ゖァ-ヺ一-鿿]*$")
_REQUEST = re.compile(
    "(?:(?:ください|下さい)(?:ませ)?|お?願い(?:いた|致)?します|お願い申し上げます|お願い|ちょうだい|てくれ|なさい|幸いです|[てで]ね|ないで)"
    "[ねよ]?[^ぁ-ゖァ-ヺ一-鿿]*$"
)


def register_of(sentence: str) -> Register:
    words = words_of(sentence)
    if not (any(word.conjugation in POLITE for word in words) or _POLITE_PHRASE.search(sentence)):
        return "plain"
    is_humble = any(word.lemma in HUMBLE or word.base == "おる" for word in words if word.pos == "動詞")
    # ありがとうございます is everyday politeness.
    return "humble" if is_humble and not re.search("[とよ]うござい", sentence) else "polite"


def is_dialect(text: str) -> bool:
    return bool(_DIALECT.search(text))


def mood_of(sentence: str) -> Mood:
    """A fragment breaks off, at a comma or inside a bracket."""
    words = words_of(sentence)
    is_open = any(sentence.count(left) > sentence.count(right) for left, right in ("「」", "『』", "()"))
    if is_open or all(word.pos in MARKS for word in words) or sentence.endswith(("、", ",", ":")):
        return "fragment"
    if _QUESTION.search(sentence):
        return "question"
    return "request" if _REQUEST.search(sentence) else "statement"
