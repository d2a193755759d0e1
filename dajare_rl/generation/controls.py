"""What a user can ask of the answers. The command's flags and the API's fields are made from these."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from dajare_rl.errors import DajareError, require
from dajare_rl.japanese import normalize

if TYPE_CHECKING:
    from dajare_rl.generation.entries import Pun


def require_count(n: int) -> None:
    if n < 1:
        raise DajareError(f"n must be at least 1, not {n}")


@dataclass(frozen=True, kw_only=True)
class Controls:
    """A hard limit is a field here and a test in `limits`. It shapes the addition, never the user's own words."""

    on: str | None = field(default=None, metadata={"help": "pun on this word of the text", "metavar": "WORD"})
    form: Literal["inline", "closing"] | None = field(
        default=None, metadata={"help": "work the pun into the sentence, or add a remark after it"}
    )
    register: Literal["auto", "polite", "plain"] = field(
        default="auto", metadata={"help": "the voice of the addition (default: the sentence's own)"}
    )
    max_added: int | None = field(
        default=None, metadata={"help": "write at most this many characters, punctuation included", "metavar": "N"}
    )
    sample: bool = field(default=False, metadata={"help": "give other good answers for another seed"})
    exclude: Sequence[str] = field(
        default=(), metadata={"help": "leave out this answer, which was seen already", "metavar": "TEXT"}
    )
    allow_sensitive: bool = field(default=False, metadata={"help": "also joke about grave matters, such as a death"})

    def __post_init__(self) -> None:
        require(self, "a word", lambda on: on is None or (isinstance(on, str) and bool(on.strip())), "on")
        require(self, "inline or closing", lambda form: form in (None, "inline", "closing"), "form")
        require(self, "auto, polite or plain", lambda register: register in ("auto", "polite", "plain"), "register")
        require(self, "at least 1", lambda most: most is None or (isinstance(most, int) and most >= 1), "max_added")
        require(self, "a list of texts", lambda texts: not isinstance(texts, str), "exclude")

    @classmethod
    def of(cls, named: Mapping[str, Any]) -> "Controls":
        if unknown := set(named) - {own.name for own in fields(cls)}:
            raise DajareError(f"there is no control named {min(unknown)}")
        return cls(**named)

    def limits(self) -> Iterator[tuple[str, Callable[["Pun"], bool]]]:
        """Each hard limit that is set: the words that follow "no pun" when it cannot be met, and its test."""
        if word := self.on:
            yield f"is known on {word}", lambda pun: pun.is_on(word)
        if self.form:
            yield f"of the {self.form} form fits the text", lambda pun: pun.form == self.form
        if most := self.max_added:
            yield f"fits in {most} added characters", lambda pun: len(pun.edit.new) <= most

    def allows(self, pun: "Pun") -> bool:
        return all(holds(pun) for _, holds in self.limits())

    def excludes(self, text: str) -> bool:
        return normalize(text).strip() in self._seen

    @cached_property
    def _seen(self) -> set[str]:
        return {normalize(text).strip() for text in self.exclude}

    def unmet(self, puns: Sequence["Pun"]) -> str | None:
        """The limit that rules out the last of these puns, if none is left."""
        for wording, holds in self.limits():
            if not (puns := list(filter(holds, puns))):
                return wording
        return None
