"""The spans of a text that an edit must leave whole: markup, titles and proper names."""

import re
from collections.abc import Iterator, Sequence

from dajare_rl.japanese.markup import markup_spans
from dajare_rl.japanese.text import Span, merged, normalize
from dajare_rl.japanese.words import Word, words_of

_NAME_ENDINGS = re.compile(
    "(?:銀行|金庫|証券|保険|生命|会社|法人|商事|商店|商会|物産|工業|産業|建設|電機|電力|電鉄|鉄道|製薬|製菓|食品|不動産|運輸|"
    "航空|新聞|出版|書店|書房|放送|大学|高校|学校|中学|学園|学院|幼稚園|保育園|病院|医院|歯科|クリニック|薬局|ホテル|旅館|"
    "食堂|公園|動物園|水族館|美術館|博物館|図書館|会館|神社|神宮|空港|温泉|商店街|協会|組合|財団|研究所|製作所|事務所|センター|"
    "ホール|ビル|タワー|ランド|パーク|グループ|ホールディングス|[駅線寺城店堂屋亭庵軒社省庁党賞祭市町村区橋丘台山川湖島]|"
    "さん|さま|様|くん|君|ちゃん|氏|殿|先生|部長|課長|社長)$"
)
"""A compound that ends so names one thing or person, even if it is made of common words: 青空銀行."""
_NAME_BEGINNINGS = re.compile("(?:株式|有限|合同)会社|(?:財団|社団|医療|学校|NPO)法人|ホテル|カフェ|喫茶")
_JOINERS = frozenset("・=&ヶケノがの之")
_INTRODUCED = re.compile(
    r"[「“][^「」“”\n。]{1,30}[」”](?=という|って(?:いう|店|曲|本)| ?(?:を|[はがも]|の[^でに]))"
    r"|(?<=[^\Wぁ-ゖ])「[^「」\n。]{1,30}」|(?<![ァ-ヺー])[ァ-ヺー]{2,20}+(?:[・＝][ァ-ヺー]{2,20}+){1,5}"
    r"|(?:(?:株式|有限|合同)会社|[(（]株[)）]|㈱)(?![のも])[^\Wはがをにでとへ]{1,10}"
)
"""A name that its marks or its neighbours announce: 「海の家」を読む, 映画「海の家」 and 株式会社ねこの手."""
_HIRAGANA_BEFORE = re.compile("(?:^|(?<=[^ぁ-ゖ])(?:から|まで|[はがをにでとへもの])?|を)([ぁ-ゑんー]{2,8})$")
_LONGEST_HIRAGANA = 12


def protected_spans(text: str) -> list[Span]:
    """In order and without overlaps. An edit may touch either end of one, but never what lies strictly inside."""
    introduced = [match.span() for match in _INTRODUCED.finditer(text)]
    return merged([*markup_spans(text), *introduced, *_names(text)])


def _names(text: str) -> Iterator[Span]:
    words = words_of(text)
    adverbs = {(word.start, word.end) for word in words if word.pos in ("副詞", "接続詞", "連体詞", "感動詞")}
    for run in _compounds(words):
        start, end = run[0].start, run[-1].end
        written = normalize(text[start:end])
        # The ending need not be last: 青空銀行本店.
        named = any(_NAME_ENDINGS.search(text, max(start, w.end - 8), w.end) for w in run[1:])
        is_foreign = len(run) > 1 and (written.isascii() or "・" in written) and run[0].subpos != "数詞"
        if named or is_foreign or _NAME_BEGINNINGS.match(written) or any(w.subpos == "固有名詞" for w in run):
            yield start, end
        kana = _hiragana_name(text, run[0]) if named or _NAME_ENDINGS.fullmatch(run[0].surface) else None
        if kana is not None and (kana, start) not in adverbs:
            yield kana, end


def _hiragana_name(text: str, first: Word) -> int | None:
    """Where a name in hiragana starts before these nouns. The tagger takes one apart: ひだまり公園, ゆうかさん."""
    found = _HIRAGANA_BEFORE.search(text, max(first.start - _LONGEST_HIRAGANA, 0), first.start)
    return found.start(1) if found and found[1][-1] not in "はがをにでとへものたるいなてら" else None


def _compounds(words: Sequence[Word]) -> Iterator[list[Word]]:
    """The runs of nouns with their affixes."""
    run: list[Word] = []
    for word, following in zip(words, [*words[1:], None], strict=False):
        if run and _continues(run[-1], word, following):
            run.append(word)
            continue
        if run:
            yield run
        run = [word] if _is_nominal(word) and (word.detail != "副詞可能" or word.pos != "名詞") else []
    if run:
        yield run


def _continues(last: Word, word: Word, following: Word | None) -> bool:
    if word.start > last.end:  # a space is inside 山田 太郎 and New York
        both_latin = normalize(last.surface + word.surface).isascii() and _is_nominal(word)
        return word.start == last.end + 1 and (both_latin or (last.detail == "人名" and _is_nominal(word)))
    if normalize(word.surface) in _JOINERS and following and _is_nominal(following):
        # の and が join only a few: 風の丘公園 is not known from 駅前の公園, but 自由が丘 and 虎の門 are.
        return word.surface not in "がの" or following.surface in ("丘", "森", "里", "門", "宮", "湯", "関")
    return _is_nominal(word)


def _is_nominal(word: Word) -> bool:
    return word.pos in ("名詞", "接頭辞", "記号") or word.subpos == "名詞的"
