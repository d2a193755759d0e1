"""What the API takes, checked, and what it gives, described for /openapi.json."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from dajare_rl.io.records import Record

MAX_TEXTS = 32


class Described(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Texts(Described):
    """Either `text` or `texts`."""

    model_config = ConfigDict(strict=True)

    text: str | None = None
    """One text. The response is its answer."""
    texts: list[str] | None = Field(None, min_length=1, max_length=MAX_TEXTS)
    """A batch. The response has `results`, with an answer for each text, in order."""

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError('give either "text" or "texts"')
        return self

    def records(self) -> list[Record]:
        texts = enumerate(self.texts or [self.text or ""], 1)
        return [Record.of(number, text, None if text.strip() else "the text is empty") for number, text in texts]


class TextsToRewrite(Texts):
    n: int = Field(5, ge=1)
    """The most candidates for a text."""
    seed: int = 0
    """One seed and one text give one result."""
    min_score: float = Field(0.0, ge=0, le=1)
    """Candidates that score less are dropped."""


class Candidate(Described):
    text: str
    anchor: str
    """The word of the source that is punned on."""
    echo: str
    """What sounds like the anchor."""
    score: float
    """The judge's probability that a reader accepts this rewrite."""
    spans: list[tuple[int, int]]
    """The [start, end] of the anchor and of the echo in `text`, in code points."""


class Rewrites(Described):
    source: str
    candidates: list[Candidate]
    """Best first."""
    reason: str | None = None
    """Only when no pun was found: why."""
    error: str | None = None
    """Only when the text could not be tried: why."""


class Detection(Described):
    text: str
    is_pun: bool
    score: float
    """The chance of a pun."""
    reading: str
    """In katakana."""
    spans: list[tuple[int, int]]
    """The [start, end] of a pun's two halves in `text`, in code points. A superposed pun has one span twice."""
    error: str | None = None
    """Only when the text could not be tried: why."""


class RewritesBatch(Described):
    results: list[Rewrites]


class DetectionBatch(Described):
    results: list[Detection]


class Refusal(Described):
    error: str
    """One line that names the cause."""
