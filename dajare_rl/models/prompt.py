"""Text to token ids and back, in the episode format.

<s>source[CLS]phrase[SEP]rewrite</s>    plan, then write
<s>source[SEP]rewrite</s>               the PPO paper's form
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from dajare_rl.errors import DajareError

Ids = tuple[int, ...]


def find(ids: Ids, mark: Ids) -> int | None:
    """The index just past the first `mark` in `ids`."""
    if mark[-1] not in ids:
        return None
    ends = range(max(len(mark), ids.index(mark[-1]) + 1), len(ids) + 1)
    return next((end for end in ends if ids[end - len(mark) : end] == mark), None)


class PromptFormat:
    """A tokenizer with no [CLS] or [SEP] gets plain-text marks in their place."""

    def __init__(self, tokenizer: Any) -> None:
        """`tokenizer` is one of transformers', or a `BundledTokenizer`."""
        if tokenizer.eos_token_id is None:
            raise DajareError(f"the tokenizer of {tokenizer.name_or_path} has no end-of-text token")
        self.tokenizer = tokenizer
        # Matches just inside each control token. The Unigram model itself holds "[SEP]" as a piece, so
        # split_special_tokens is not enough: the text has to be encoded in two halves.
        self._inside_control = re.compile(
            "|".join(f"(?<={re.escape(t[0])})(?={re.escape(t[1:])})" for t in tokenizer.all_special_tokens)
        )
        # rinna's vocabulary has no capitals, and transformers 5 no longer acts on this setting of its tokenizer.
        self._lower = bool(tokenizer.init_kwargs.get("do_lower_case"))
        self.encode = lru_cache(maxsize=8192)(self._encode)
        self.eos: int = tokenizer.eos_token_id
        self._unknown: int = self.eos if tokenizer.unk_token_id is None else tokenizer.unk_token_id
        self.pad: int = self.eos if tokenizer.pad_token_id is None else tokenizer.pad_token_id
        self.start: Ids = () if tokenizer.bos_token_id is None else (tokenizer.bos_token_id,)
        self.plan_mark = self._mark(tokenizer.cls_token_id, "\n洒落:")
        self.write_mark = self._mark(tokenizer.sep_token_id, "\n書換:")
        self.control_ids: list[int] = [i for i in tokenizer.all_special_ids if i != self.eos]

    def _mark(self, token: int | None, text: str) -> Ids:
        return self.encode(text) if token is None else (token,)

    def _encode(self, text: str) -> Ids:
        """The ids of text as text: a literal `[SEP]` never becomes a control token."""
        parts = self._inside_control.split(text.lower() if self._lower else text)
        ids = (i for part in parts for i in self.tokenizer.encode(part, add_special_tokens=False, verbose=False))
        # transformers 5 gives id 2 to an unknown character under a T5 tokenizer. For rinna's models, that is </s>.
        return tuple(self._unknown if i == self.eos else i for i in ids)

    def prompt(self, source: str, *, plan: bool = True) -> Ids:
        return self.start + self.encode(source) + (self.plan_mark if plan else self.write_mark)

    def plan(self, phrase: str) -> Ids:
        return self.encode(phrase) + self.write_mark

    def answer(self, rewrite: str) -> Ids:
        return (*self.encode(rewrite), self.eos)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self.tokenizer.decode(list(ids), skip_special_tokens=True, clean_up_tokenization_spaces=False))

    def rewrite_in(self, ids: Ids) -> str:
        """The rewrite so far, given a prompt and what followed it."""
        start = find(ids, self.write_mark)
        return "" if start is None else self.decode(ids[start:]).strip()
