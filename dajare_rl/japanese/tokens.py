"""Tokens: UniDic's words with their readings in context, for many texts at once and without their places."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product, starmap, takewhile
from operator import attrgetter

from dajare_rl.japanese import compounds
from dajare_rl.japanese.latin import read_latin, romaji_key
from dajare_rl.japanese.mecab import Entry, best_paths, entries, look_up
from dajare_rl.japanese.numerals import as_digits, is_counter, read_counted, read_digits, read_number
from dajare_rl.japanese.spelling import STAND_IN
from dajare_rl.japanese.text import has_kanji, to_katakana

_CONTENT_POS = frozenset({"名詞", "動詞", "形容詞", "形状詞", "副詞"})
_NOT_KANA = re.compile("[^ァ-ヺー]+")
_MAX_CACHED = 1 << 17
_CONTEXT_WORDS = 3
_ROMAJI_DISTANCE = 20
_SURFACE = attrgetter("surface")
_P_SOUNDS = dict(zip("パピプペポ", "ハヒフヘホ", strict=True))


@dataclass(slots=True, eq=False)
class Token:
    """The fields of `mecab.Entry`, with the reading corrected.

    Tokens are shared through a cache, so they are never changed and compare by identity. The class is not frozen
    only because frozen classes are slow to build.
    """

    surface: str
    reading: str
    lemma: str = ""
    pos: str = ""
    subpos: str = ""
    detail: str = ""
    conjugation: str = ""
    form: str = ""
    base: str = ""
    origin: str = ""
    etymon: str = ""
    listing: str = ""
    """Every dictionary word with this spelling, for `mecab.readings_in`."""
    is_settled: bool = False
    """Whether its neighbours leave no other reading, as a counter does for its number: the 2 of 2つ is never ツー."""
    needs_context: bool = False
    """Whether its neighbours may change its reading. Few words' do, and the rest are passed over."""


EDGE = Token("\n", "")
"""Stands before and after each text."""
_known = {"": EDGE}


def is_content(pos: str, subpos: str) -> bool:
    """Whether this is a noun, verb, adjective or adverb, and not an auxiliary stem such as よう."""
    return pos in _CONTENT_POS and subpos != "助動詞語幹"


def tokenize(texts: Iterable[str]) -> list[Token]:
    """Split the texts of `Spelling`s, with an `EDGE` around each. Spaces are dropped, and all else is in one token."""
    tokens = _tokens_named(best_paths(texts))
    for n in [n for n, token in enumerate(tokens) if token.needs_context]:
        if tokens[n].subpos == "数詞" or tokens[n].surface == "何":
            _read_numeral(tokens, n)
        _read_in_compound(tokens, n)
        if tokens[n].surface.isascii() and tokens[n].surface.isalpha():
            _read_romaji(tokens, n)
    return tokens


def _read_numeral(tokens: list[Token], n: int) -> None:
    previous, number, following = tokens[n - 1 : n + 2]
    digits = as_digits(number.lemma) or ""
    if previous.surface == "." and digits and tokens[n - 2].surface.isdigit():  # 3.14 is サン, テン and イチヨン
        tokens[n - 1] = _read_as(previous, "テン", True)
        number = tokens[n] = _read_as(number, read_digits(digits), True)
    if following.surface == "兆":
        tokens[n] = _read_as(number, read_counted("", number.reading, "兆", following.reading)[0], True)
    elif number.surface == "一千":  # 1000 is セン, but 一千 is said in full
        tokens[n] = _read_as(number, "イッセン", True)
    if previous.subpos == "数詞" or previous.surface == ".":
        digits = ""  # the 一 of 十一人 is not the ヒト of 一人
    counts = following.detail.startswith("助数詞") or is_counter(following.surface)
    if number.surface == "何" and not (counts and following.surface != "色"):
        return
    is_suffix = following.pos == "接尾辞" or (len(following.surface) == 1 and following.origin == "漢")
    if following.subpos != "数詞" and (counts or is_suffix):
        own = "ナン" if number.surface == "何" else number.reading
        readings = read_counted(digits, own, following.surface, following.reading)
        if (previous.surface, digits, following.surface) == ("月", "1", "日"):
            readings = "ツイ", "タチ"
        elif following.surface == "分" and tokens[n + 2].surface == "の" and tokens[n + 3].subpos == "数詞":
            readings = own, "ブン"  # 3分の1
        tokens[n : n + 2] = _read_as(number, readings[0], True), _read_as(following, readings[1], True)


def _read_in_compound(tokens: list[Token], n: int) -> None:
    previous, token, following = tokens[n - 1 : n + 2]
    reading = None
    if rows := compounds.rows_between(previous.surface[-1], token.surface, following.surface[0]):
        before = "/".join(map(_SURFACE, tokens[max(n - _CONTEXT_WORDS, 0) : n])).rpartition(EDGE.surface)[2]
        after = "/".join(map(_SURFACE, tokens[n + 1 : n + 1 + _CONTEXT_WORDS])).partition(EDGE.surface)[0]
        left, right = "/" + before.removeprefix("/"), after.removesuffix("/") + "/"
        reading = compounds.reading_between(left, rows, right, _place(previous))
    if token.surface == "々":
        reading = previous.reading
    elif not reading and _has_p_sound(token) and not previous.reading.endswith(("ッ", "ン")):
        reading = _P_SOUNDS[token.reading[0]] + token.reading[1:]
    if reading and reading != token.reading:
        tokens[n] = _read_as(token, reading, False)


def _place(previous: Token) -> str:
    """Whether the word after this one ends a compound (+), starts a phrase (-), or may do either."""
    if previous is EDGE or previous.pos in ("助詞", "助動詞", "連体詞", "補助記号", "副詞", "接続詞", "感動詞"):
        return "-"
    # 今日会社で and 三回風呂に are no compounds.
    is_noun = (previous.pos == "名詞" or previous.subpos == "名詞的") and previous.subpos != "数詞"
    return "+" if is_noun and previous.detail not in ("副詞可能", "助数詞", "助数詞可能") else ""


def _read_romaji(tokens: list[Token], n: int) -> None:
    """Beside its own romaji, a word is only said again, and in 東京(Tokyo) not even that."""
    if not (key := romaji_key(tokens[n].surface)):
        return
    before = list(takewhile(_is_word, reversed(tokens[max(n - _ROMAJI_DISTANCE, 0) : n])))[::-1]
    near = [*before, tokens[n], *takewhile(_is_word, tokens[n + 1 : n + _ROMAJI_DISTANCE])]
    for start, length in product(range(len(near)), range(1, _CONTEXT_WORDS + 1)):
        run = near[start : start + length]
        reading = "".join([word.reading for word in run])
        if not any(word.surface.isascii() for word in run) and romaji_key(reading) == key:
            is_gloss = "(" in (tokens[n - 1].surface, tokens[n + 1].surface) and len(run) + 1 >= abs(
                start - len(before)
            )
            lemma = "".join([word.lemma for word in run])
            tokens[n] = _as_romaji(tokens[n], "" if is_gloss else reading, lemma)
            return


def _is_word(token: Token) -> bool:
    return token is not EDGE


def _has_p_sound(token: Token) -> bool:
    """UniDic lists 部屋 as ペヤ too, and may choose that where no ッ or ン calls for it."""
    return token.reading[:1] in _P_SOUNDS and token.origin in ("和", "漢") and has_kanji(token.surface[0])


@lru_cache(maxsize=1 << 14)
def _read_as(token: Token, reading: str, is_settled: bool) -> Token:
    return replace(token, reading=reading, is_settled=is_settled)


@lru_cache(maxsize=1 << 10)
def _as_romaji(token: Token, reading: str, lemma: str) -> Token:
    return replace(token, reading=reading, lemma=lemma, is_settled=True)


def _tokens_named(names: list[str]) -> list[Token]:
    """New words are looked up together, which saves calls to MeCab."""
    global _known
    # A full table is replaced and never cleared, since another thread may be reading it.
    known = _known = _known if len(_known) < _MAX_CACHED else {"": EDGE}
    if new := list(set(names).difference(known)):
        known.update(zip(new, list(starmap(_token, look_up(new))), strict=True))
    return list(map(known.__getitem__, names))


def _token(entry: Entry, listing: str) -> Token:
    surface, pos, subpos, detail, conjugation, form, base, lemma, reading, origin, _, etymon = entry
    is_latin = surface.isascii() and surface.isalpha()
    if is_latin:
        pos, subpos, detail, origin, reading = "名詞", "普通名詞", "一般", "外", read_latin(surface)
        lemma = etymon = surface.lower()
    elif STAND_IN in surface:
        pos, subpos, detail, reading = "補助記号", "一般", "", ""
    elif subpos == "数詞" and (digits := as_digits(surface)):
        lemma, reading = digits, read_number(digits)
    elif pos == "形容詞" and surface.endswith("い") and reading.endswith("ー"):
        # UniDic lists 丸い with the slurred マリー too, at the same cost.
        clear = [e.reading for e in entries(surface) if e.pos == pos and e.reading.endswith("イ")]
        reading = next((own for own in clear if len(own) == len(reading)), reading)
    elif not reading and surface != "々":
        reading = _NOT_KANA.sub("", "".join(map(_guess_reading, surface)))
    token = Token(surface, reading, lemma, pos, subpos, detail, conjugation, form, base, origin, etymon, listing)
    is_special = is_latin or subpos == "数詞" or surface in ("何", "々")
    token.needs_context = is_special or surface in compounds.WORDS or _has_p_sound(token)
    return token


def _guess_reading(character: str) -> str:
    """A word that the dictionary lacks is most often Sino-Japanese, as the 捨離 of 断捨離 is."""
    if not has_kanji(character):
        return to_katakana(character)
    listed = sorted(entries(character), key=lambda entry: entry.origin not in ("漢", "記号"))
    return listed[0].reading if listed else ""
