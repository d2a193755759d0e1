"""A phrase's ending in another register: 助かる, 助かります; 頼んだ, 頼みました."""

import re
from collections.abc import Sequence

from dajare_rl.japanese.bunsetsu import MARKS
from dajare_rl.japanese.register import Register, register_of
from dajare_rl.japanese.words import Word, words_of

_I_ROW = str.maketrans("うくぐすつぬぶむる", "いきぎしちにびみり")
_A_ROW = str.maketrans("うくぐすつぬぶむる", "わかがさたなばまら")
_O_ROW = str.maketrans("うくぐすつぬぶむる", "おこごそとのぼもろ")
_PAST = dict(
    zip("うくぐすつぬぶむる", ["った", "いた", "いだ", "した", "った", "んだ", "んだ", "んだ", "った"], strict=True)
)
_POLITE_PARTICLES = {
    **{own: own for own in ("", "よ", "ね", "よね", "が", "けど", "けれど", "から", "し", "ので", "からね")},
    **{"な": "ね", "なあ": "ね", "ねえ": "ね", "よな": "よね", "わ": "", "ぞ": "よ"},
}
"""What may follow です or ます, for each run of particles that ends a plain phrase."""
_HUMBLE_ENDINGS = {"ています": "ております", "あります": "ございます", "ありません": "ございません"}
_HONORIFIC_VERBS = ("御座る", "下さる", "為さる", "いらっしゃる", "仰る", "致す", "申す", "申し上げる", "存ずる")


def in_register(phrase: str, register: Register) -> str | None:
    """The remark as one who speaks in `register` would end it, or None if it has no such form (許しておくれ)."""
    own = register_of(phrase)
    if register == "plain":
        return phrase if own == "plain" else _plain(phrase)
    polite = _polite(phrase) if own == "plain" else phrase
    if polite is None or register == "polite":
        return polite
    return re.sub(f"(?:{'|'.join(_HUMBLE_ENDINGS)})$", lambda found: _HUMBLE_ENDINGS[found[0]], polite)


def _split(phrase: str) -> tuple[list[Word], str]:
    """The words up to the predicate's end, and the particles after it."""
    words = [word for word in words_of(phrase) if word.pos not in MARKS]
    if [word.surface for word in words[-2:]] == ["の", "で"]:
        del words[-2:]
    while words and words[-1].subpos in ("終助詞", "接続助詞"):
        words.pop()
    return words, phrase[words[-1].end :] if words else phrase


def _stem(verb: Word, row: dict[int, int]) -> str:
    """The verb as it stands before ます (the i row), ない (the a row) or う (the o row)."""
    if verb.conjugation.startswith("五段"):
        return verb.base[:-1] + verb.base[-1].translate(row)
    if verb.conjugation == "サ行変格":
        return verb.base[:-2] + ("じ" if verb.base.endswith("ずる") else "し")
    if verb.conjugation == "カ行変格" and verb.base == "くる":
        return "き" if row is _I_ROW else "こ"
    return verb.base[:-1]


def _is_verb(words: Sequence[Word]) -> bool:
    """Whether the last word conjugates as a verb does. れる, せる and the てる of 待ってる do."""
    return bool(words) and (
        words[-1].pos == "動詞" or words[-1].conjugation.startswith(("助動詞-レル", "下一段", "五段"))
    )


def _polite(phrase: str) -> str | None:
    words, particles = _split(phrase)
    if not words or particles not in _POLITE_PARTICLES:
        return None
    ending = _polite_ending(phrase, words, bare=not particles)
    return None if ending is None else ending + _POLITE_PARTICLES[particles]


def _polite_ending(phrase: str, words: list[Word], bare: bool) -> str | None:
    *rest, last = words
    whole, is_final = phrase[: last.end], last.form.startswith(("終止", "連体"))

    def with_masu(upto: list[Word], ending: str) -> str:
        return phrase[: upto[-1].start] + _stem(upto[-1], _I_ROW) + ending

    if _is_verb(words):
        if last.form.startswith("意志"):
            return with_masu(words, "ましょう")
        return with_masu(words, "ます") if is_final else None
    if last.conjugation == "助動詞-タ" and is_final:
        if _is_verb(rest):
            return with_masu(rest, "ました")
        if rest and rest[-1].conjugation == "助動詞-ダ":
            return phrase[: rest[-1].start] + "でした"
        return whole + "です"
    if last.conjugation in ("助動詞-ナイ", "助動詞-ヌ") and is_final:
        return with_masu(rest, "ません") if _is_verb(rest) and last.surface != "ず" else whole if bare else None
    if last.conjugation == "助動詞-ダ" and last.surface in ("だ", "だろう"):
        return phrase[: last.start] + ("です" if last.surface == "だ" else "でしょう")
    if last.conjugation in ("形容詞", "助動詞-タイ", "助動詞-ラシイ") and is_final:
        return phrase[: last.start] + "ありません" if last.base == "ない" and last.pos == "形容詞" else whole + "です"
    if last.pos in ("名詞", "形状詞", "接尾辞") and not last.form:
        return whole + "です"
    # A remark that trails off has no ending to change: 気長に, 念のためまで.
    return whole if bare and (last.pos in ("助詞", "副詞") or last.form.startswith("連用")) else None


def _plain(phrase: str) -> str | None:
    words, particles = _split(phrase)
    start = next((index for index, word in enumerate(words) if word.conjugation in ("助動詞-デス", "助動詞-マス")), 0)
    if not start or (particles.startswith("か") and not particles.startswith("から")):
        return None
    before, ending = words[start - 1], phrase[words[start].start : words[-1].end]
    if ending.startswith("で"):
        stem = phrase[: before.end]
        if ending == "です":
            return stem + ("" if before.form else "な" if particles == "ので" else "だ") + particles
        return stem + form + particles if (form := {"でした": "だった", "でしょう": "だろう"}.get(ending)) else None
    if not _is_verb([before]) or before.lemma in _HONORIFIC_VERBS or before.base == "おる":
        return None
    form = _plain_verb(before, ending)
    return None if form is None else phrase[: before.start] + form + particles


def _plain_verb(verb: Word, ending: str) -> str | None:
    is_godan = verb.conjugation.startswith("五段")
    negative = "" if verb.lemma == "有る" else _stem(verb, _A_ROW)
    past = "った" if verb.lemma == "行く" else _PAST.get(verb.base[-1], "")
    return {
        "ます": verb.base,
        "ました": verb.base[:-1] + past if is_godan else _stem(verb, _I_ROW) + "た",
        "ません": negative + "ない",
        "ませんでした": negative + "なかった",
        "ましょう": _stem(verb, _O_ROW) + ("う" if is_godan else "よう"),
    }.get(ending)
