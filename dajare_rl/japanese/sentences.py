"""Where sentences and paragraphs begin and end."""

import re

from dajare_rl.japanese.markup import markup_spans
from dajare_rl.japanese.spelling import STAND_IN
from dajare_rl.japanese.text import KANJI, Span, masked, narrow

_LINE_BREAKS = "\r\n\v\f\x85\u2028\u2029"
_QUOTED = re.compile(
    "|".join(
        f"{a}(?:[^{a}{b}\n]|{a}[^{a}{b}\n]{{0,100}}{b}){{0,300}}+{b}" for a, b in ("「」", "｢｣", (r"\(", r"\)"), "“”")
    )
)
_LEADING_MARK = re.compile(
    rf"(?<![^{_LINE_BREAKS}])(?:[ \t]*+(?:"
    r"(?:#{1,6}|-#|[-*+]|\[[ xX]\]|[①-⑳])(?= )|[>・･●○◎■□◆◇▼▽▶►★☆※•→①-⑳](?![○●□])|-(?=[^\x00-\x7f])"
    r"|(?:\d{1,3}|[QA]\d?)[.):](?!\d)|\(\d{1,3}\)|【[^【】\n]{1,20}】(?![はがをにのでともへ様殿]|さん|さま)"
    r"))++"
)
"""Of a heading, a list, a quotation or a label. 【至急】 is one, but not in 【名前】は必須です."""
# A full stop in Latin style ends a sentence only after Japanese: 晴れた．and not 3.5, Mr. Smith or えっと...
_FULL_STOP = re.compile(r"(?<=[^\x00-\x7f])\.(?![.0-9A-Za-z])|(?<=[ぁ-ゖ])\.(?=[0-9A-Z])|(?<=\))\.(?=[ぁ-鿿])")
_SENTENCE = re.compile(
    rf"[^\s。｡!?][^。｡!?{_LINE_BREAKS}]*+(?:[。｡!?‼⁉]++(?:(?<![。｡])(?:と(?=[^ぁ-ゖ\s]|いう|いっ|おも)|って)[^。｡!?{_LINE_BREAKS}]*+)?)*+[」』)]*"
)
"""After ! or ?, a と or って carries the sentence on: まさか!と思った."""
_ONLY_PROSE = re.compile(f"[ぁ-ゖァ-ヺー{KANJI}0-9、。!?]*")
"""Most text, in which there is nothing to mask."""
_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|[\n\u2028])[^\S\r\n]*+[\r\n\u2028]|[\f\u2029]")


def sentence_spans(text: str) -> list[Span]:
    """Each sentence with its closing punctuation, without the spaces around it or its line's leading mark.

    A line break ends a sentence. Nothing in markup, quotation marks or brackets does.
    """
    if _ONLY_PROSE.fullmatch(text):
        return [match.span() for match in _SENTENCE.finditer(text)]
    plain = narrow(text)
    plain = _LEADING_MARK.sub(lambda mark: " " * len(mark[0]), plain)
    whole = [*markup_spans(plain), *(match.span() for match in _QUOTED.finditer(plain))]
    prose = _FULL_STOP.sub("。", masked(plain, whole, STAND_IN))
    return [(match.start(), match.start() + len(match[0].rstrip())) for match in _SENTENCE.finditer(prose)]


def paragraph_spans(text: str) -> list[Span]:
    """Only a blank line ends a paragraph, since a message is often wrapped, or written a sentence to a line."""
    prose = masked(text, markup_spans(text), STAND_IN)  # a block of code may hold blank lines
    breaks = [0, *(edge for match in _BLANK_LINE.finditer(prose) for edge in match.span()), len(text)]
    pieces = [(start, text[start:end]) for start, end in zip(breaks[::2], breaks[1::2], strict=True)]
    return [(at + len(p) - len(p.lstrip()), at + len(p.rstrip())) for at, p in pieces if p.strip()]
