"""A user's text as sentences that can be rewritten, and a pun carried back to the user's own characters."""

from dataclasses import dataclass
from functools import cached_property

from dajare_rl.generation.entries import Pun
from dajare_rl.japanese import Span, is_japanese, normalize, protected_spans, sentence_spans, written_offsets

FULL_WIDTH = str.maketrans("!?.", "！？．")
Carried = tuple[str, Span, Span]
"""A whole text with a pun in it, and the anchor and the echo there."""


@dataclass(frozen=True)
class WrittenSentence:
    text: str
    """The whole text that the sentence is part of."""
    span: Span
    protected: list[Span]
    """Those of the whole text, since a block of code or a link can cross sentences."""

    @cached_property
    def written(self) -> str:
        return self.text[slice(*self.span)]

    @cached_property
    def normal(self) -> str:
        return normalize(self.written)

    def carried(self, pun: Pun) -> Carried | None:
        """A pun of `normal` in the whole text. None if its edit would cut a character or a protected span in two."""
        own, (first, last) = pun.edit.on(self.written), self.span
        if own is None:
            return None
        start, end = first + len(own.before), first + len(own.before + own.old)
        offsets = written_offsets(own.rewrite)
        if any(left < end and start < right for left, right in self.protected) or {*pun.anchor, *pun.echo} - {*offsets}:
            return None
        new = own.new if self.written.endswith(("!", "?", ".")) else own.new.translate(FULL_WIDTH)
        if "，" in self.written:
            new = new.replace("、", "，")
        anchor, echo = ((first + offsets[left], first + offsets[right]) for left, right in (pun.anchor, pun.echo))
        return self.text[:first] + own.before + new + own.after + self.text[last:], anchor, echo


def japanese_sentences(text: str) -> list[WrittenSentence]:
    protected = protected_spans(text)
    sentences = [WrittenSentence(text, span, protected) for span in sentence_spans(text)]
    return [sentence for sentence in sentences if is_japanese(sentence.written)]
