"""Where sentences and paragraphs begin and end."""

import re

from dajare_rl.japanese.markup import markup_spans
from dajare_rl.japanese.text import Span, merged

_QUOTED = re.compile("「[^「」\n]*」")
_LEADING_MARK = re.compile(r"^[ \t　]*(?:(?:#{1,6}|[-*+>]) +|\d{1,3}[.．](?!\d)|・)+", re.MULTILINE)
_SENTENCE = re.compile(r"[^\s。!?！？][^。!?！？\r\n]*[。!?！？]*")
_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")


def sentence_spans(text: str) -> list[Span]:
    """Each sentence with its closing punctuation, without the spaces around it or its line's leading mark."""
    masked = list(text)
    for start, end in merged([*markup_spans(text), *(match.span() for match in _QUOTED.finditer(text))]):
        masked[start:end] = "x" * (end - start)
    plain = _LEADING_MARK.sub(lambda mark: " " * len(mark[0]), "".join(masked))
    return [(match.start(), match.start() + len(match[0].rstrip())) for match in _SENTENCE.finditer(plain)]


def paragraph_spans(text: str) -> list[Span]:
    """Only a blank line ends a paragraph, since a message is often wrapped or written a sentence to a line."""
    return [(match.start(), match.start() + len(match[0].rstrip())) for match in _PARAGRAPH.finditer(text)]
