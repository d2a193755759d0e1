"""What stands in a text without being its prose: addresses, code, tags and the like."""

import re

from dajare_rl.japanese.text import Span

_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_UNSPOKEN = re.compile(
    r"```(?s:.*?)(?:```|\Z)|`[^`\n]+`|https?://[!-~]+|<[!-~][^<>\n]*>|\$?\{[^{}\n]*\}|:[^\s:\d][^\s:]*:|@\w+"
)
_SPOKEN = re.compile(r"#\w+|『[^『』\n]*』")


def unspoken_spans(text: str) -> list[Span]:
    """What nobody would read aloud. It has no reading, so it cannot be the anchor or the echo of a pun."""
    return [match.span() for match in _UNSPOKEN.finditer(text.translate(_NARROW))]


def markup_spans(text: str) -> list[Span]:
    """The unspoken spans, and those that are read aloud but must stay whole. They may overlap."""
    return unspoken_spans(text) + [match.span() for match in _SPOKEN.finditer(text.translate(_NARROW))]
