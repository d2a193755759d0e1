"""What the API takes, checked, and what it gives, described for /openapi.json."""

import json
from dataclasses import fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from dajare_rl.generation.controls import Controls
from dajare_rl.generation.entries import Form
from dajare_rl.io.records import Record
from dajare_rl.io.text import DAMAGE

MAX_TEXTS = 32


class Described(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Texts(Described):
    """Either `text` or `texts`."""

    model_config = ConfigDict(strict=True)
    INPUTS: ClassVar[tuple[str, ...]] = ("text", "texts")

    text: str | None = None
    """One text. The response is its answer."""
    texts: list[str] | None = Field(None, min_length=1, max_length=MAX_TEXTS)
    """A batch. The response has `results`, with an answer for each text, in order."""

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if sum(getattr(self, name) is not None for name in self.INPUTS) != 1:
            raise ValueError("give either " + " or ".join(map(json.dumps, self.INPUTS)))
        return self

    def records(self) -> list[Record]:
        (given,) = (value for name in self.INPUTS if (value := getattr(self, name)) is not None)
        texts = enumerate(self.texts or [given], 1)
        return [Record.of(number, text, None if text.strip() else "the text is empty") for number, text in texts]


if TYPE_CHECKING:
    ControlFields = Texts
else:
    # Each goes by an alias, because every pydantic model already has an attribute named `register`.
    ControlFields = create_model(
        "ControlFields",
        __base__=Texts,
        **{
            f"{own.name}_": (own.type, Field(own.default, alias=own.name, description=own.metadata["help"]))
            for own in fields(Controls)
        },
    )


class TextsToRewrite(ControlFields):
    """One of `text`, `texts` and `about`, and any of the controls."""

    INPUTS = (*Texts.INPUTS, "about")

    about: str | None = None
    """A topic, such as a thing or a name. The response is one answer, with puns that stand alone."""
    n: int = Field(5, ge=1)
    """The most candidates for a text."""
    seed: int = 0
    """One seed and one text give one result."""
    min_score: float = Field(0.0, ge=0, le=1)
    """Candidates that score less are dropped."""

    @model_validator(mode="after")
    def _controls_are_sound(self) -> Self:
        Controls(**self.controls())
        if DAMAGE.search(json.dumps(self.controls(), ensure_ascii=False)):
            raise ValueError("a control is not valid Unicode")
        return self

    def controls(self) -> dict[str, Any]:
        return {own.name: getattr(self, f"{own.name}_") for own in fields(Controls)}


class WordToEcho(Described):
    model_config = ConfigDict(strict=True)

    word: str
    n: int = Field(10, ge=1)
    """The most to list."""


class Candidate(Described):
    text: str
    anchor: str
    """The word of the source that is punned on."""
    echo: str
    """What sounds like the anchor."""
    score: float
    """The chance that the speaker could really say this pun, as the judge estimates it."""
    spans: list[tuple[int, int]]
    """The [start, end] of the anchor and of the echo in `text`, in code points."""
    form: Form
    """Whether the pun is worked into the sentence, or is a remark after it."""


class Rewrites(Described):
    source: str
    candidates: list[Candidate]
    """Best first."""
    reason: str | None = None
    """Only when no pun was found, or the text was declined: why."""
    error: str | None = None
    """Only when the text could not be tried: why."""


class Detection(Described):
    text: str
    is_pun: bool
    score: float
    """From 0 to 1. A pun scores 0.5 or more."""
    reading: str
    """In katakana."""
    spans: list[tuple[int, int]]
    """The [start, end] of a pun's two halves in `text`, in code points. A superposed pun has one span twice."""
    sensitive: bool
    """Whether the text speaks of something grave, so that a bot should not laugh at it."""
    error: str | None = None
    """Only when the text could not be tried: why."""


class Rating(Described):
    text: str
    quality: float
    """From 0 to 1. It is near 0 for a text that is no pun or makes no sense."""
    error: str | None = None
    """Only when the text could not be tried: why."""


class Echo(Described):
    text: str
    """A word or a phrase."""
    echo: str
    """The part of it that sounds like the word."""
    reading: str
    """Of that part, in katakana."""
    likeness: float
    """From 0 to 1: about the share of the word's sound that it repeats."""


class Echoes(Described):
    word: str
    echoes: list[Echo]
    """Nearest first."""


class Sentence(Described):
    span: tuple[int, int]
    """Its [start, end] in `text`, in code points."""
    reading: str
    """In katakana."""


class Parse(Described):
    text: str
    sentences: list[Sentence]
    words: list[str]
    """Its content words, each once and in dictionary form. Any of them can be given as `on`."""
    is_topic: bool
    """Whether it is a bare word, name or greeting, and so is better given as `about` than as `text`."""
    error: str | None = None
    """Only when the text could not be tried: why."""


class RewritesBatch(Described):
    results: list[Rewrites]


class DetectionBatch(Described):
    results: list[Detection]


class RatingBatch(Described):
    results: list[Rating]


class ParseBatch(Described):
    results: list[Parse]


class Refusal(Described):
    error: str
    """One line that names the cause."""
