"""Which server to ask, and the settings of `grade` and `write-pairs`."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dajare_rl.errors import DajareError, require

MIN_KAPPA = 0.6
"""A grader that takes all filler for usable, or misses any other whole grade, stays under this."""
OWN_FIELDS = {"model", "messages", "stream"}


@dataclass(frozen=True, kw_only=True)
class LLMConfig:
    """A large language model behind an OpenAI-compatible server."""

    url: str | None = None
    """The server, such as http://127.0.0.1:8080/v1. Nothing is sent anywhere without it."""
    model: str | None = None
    """The model's name on that server."""
    key_variable: str = "DAJARE_API_KEY"
    """The name of the environment variable that holds the key, if the server wants one."""
    options: dict[str, Any] = field(default_factory=dict)
    """More fields for each request, as in '{temperature: 0, max_tokens: 4000}'."""
    batch_size: int = 20
    """Items in one request."""
    concurrency: int = 4
    """Requests in flight at once."""
    timeout: float = 600.0
    """Seconds to wait for a reply."""
    retries: int = 5
    """How often a request is sent again after a rate limit, a time-out or a fault of the server."""
    cache: Path = Path("runs/llm_cache.sqlite")
    """The file that keeps each answer as it arrives, so that none is paid for twice."""

    def __post_init__(self) -> None:
        require(self, "at least 1", lambda value: value >= 1, "batch_size", "concurrency")
        require(self, "above 0", lambda value: 0 < value < math.inf, "timeout")
        require(self, "0 or more", lambda value: value >= 0, "retries")
        require(self, f"without {', '.join(sorted(OWN_FIELDS))}", OWN_FIELDS.isdisjoint, "options")
        # These two messages leave out the value, which may be a key in the wrong place.
        if not (self.key_variable.isidentifier() and self.key_variable.isascii()):
            raise DajareError("llm.key_variable must be the name of an environment variable, not the key itself")
        if self.url is not None and not _is_plain_url(self.url):
            raise DajareError("llm.url must look like http://127.0.0.1:8080/v1, with no password or query in it")
        if bool(self.url) != bool(self.model):
            raise DajareError("a large model needs both --llm.url and --llm.model")

    def require_server(self) -> None:
        if not self.url:
            raise DajareError("name your server and its model with --llm.url and --llm.model")


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_server = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_server and url.isprintable() and not set(url) & set("@?# ")


@dataclass(frozen=True, kw_only=True)
class GradeConfig:
    """Have a large model grade rewrites blind, from 0 to 3. It is first checked against graded examples."""

    input: Path
    """A sheet from `propose`, a table of `source` and `rewrite`, or the folder of a report."""
    output: Path | None = None
    """The .csv or .tsv file for the graded sheet. A report needs none, since it takes the grades itself."""
    min_kappa: float = MIN_KAPPA
    """The agreement with the examples on what is usable, as Cohen's kappa, that the model needs to grade at all."""
    llm: LLMConfig = field(default_factory=LLMConfig)

    def __post_init__(self) -> None:
        self.llm.require_server()
        require(self, "from -1 to 1", lambda value: -1 <= value <= 1, "min_kappa")


@dataclass(frozen=True, kw_only=True)
class WritePairsConfig:
    """Have a large model write pun pairs for your words or sentences, as a table for --pairs."""

    output: Path
    """The .tsv or .csv file to write."""
    words: Path | None = None
    """Words to pun on, one to a line."""
    sentences: Path | None = None
    """Sentences to pun on. With `words`, they only show how each word is used, which the bundled ones do otherwise."""
    column: str | None = None
    """The column of `sentences` that holds them, if it is a table."""
    entries: int = 3
    """The most entries to ask for, for each word or sentence."""
    detector: str | None = None
    """The detector that must hear each echo: a folder. The default is that of `dajare detect`."""
    llm: LLMConfig = field(default_factory=LLMConfig)

    def __post_init__(self) -> None:
        self.llm.require_server()
        require(self, "from 1 to 20", lambda value: 1 <= value <= 20, "entries")
        if not (self.words or self.sentences):
            raise DajareError("there is nothing to write for; give --words or --sentences")
