"""One request to the user's server. The `openai` client waits out rate limits and retries; this reads what is left."""

import os
from urllib.parse import urlsplit

from dajare_rl.errors import DajareError
from dajare_rl.llm.config import LLMConfig

try:
    import openai
except ImportError:
    raise DajareError('a large model needs pip install openai (or, in a clone, pip install ".[llm]")') from None

LOOPBACK = ("127.0.0.1", "::1", "localhost")
ABOUT_THE_REQUEST = (400, 413, 422)
"""Statuses that a smaller request may escape: a full context, or a content filter that one item trips."""
EXCERPT = 200


class NoReply(Exception):
    """This request got no text, though another might."""


class Server:
    def __init__(self, config: LLMConfig) -> None:
        self.config, self._key = config, os.environ.get(config.key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise DajareError(f"{config.key_variable} holds characters that no key has")

    def connect(self) -> openai.AsyncOpenAI:
        """The text goes to the named server alone: no redirect is followed, and a local server gets no proxy."""
        is_local = urlsplit(self.config.url or "").hostname in LOOPBACK
        return openai.AsyncOpenAI(
            base_url=self.config.url,
            # With no key of ours, the client would send OPENAI_API_KEY to a server that may not be OpenAI's.
            api_key=self._key or "none",
            timeout=openai.Timeout(self.config.timeout, connect=min(self.config.timeout, 10.0)),
            max_retries=self.config.retries,
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not is_local),
        )

    async def reply(self, client: openai.AsyncOpenAI, instructions: str, data: str) -> tuple[str, bool]:
        """The model's text, and whether its token limit cut it off."""
        config = self.config
        try:
            completion = await client.chat.completions.create(
                model=config.model or "",
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": data}],
                extra_body=config.options,
            )
            choice = completion.choices[0]
            refusal, text = choice.message.refusal, choice.message.content or ""
        except openai.APITimeoutError as error:
            advice = "raise --llm.timeout, or lower --llm.batch_size or --llm.concurrency"
            raise DajareError(f"{config.url} did not reply within {config.timeout:g} seconds; {advice}") from error
        except openai.APIConnectionError as error:
            raise DajareError(f"cannot reach {config.url}: {self.excerpt(error.__cause__ or error)}") from error
        except openai.APIStatusError as error:
            raise self._status_fault(error) from None
        except (ValueError, AttributeError, LookupError, TypeError) as error:  # The client checks no reply's shape.
            raise NoReply("the reply is no chat completion; does --llm.url end in /v1?") from error
        if refusal or choice.finish_reason == "content_filter":
            raise NoReply(f"the model refused: {self.excerpt(refusal or 'a content filter stopped it')}")
        if not isinstance(text, str):
            raise NoReply("the reply holds no text")
        return text, choice.finish_reason == "length"

    def _status_fault(self, error: openai.APIStatusError) -> Exception:
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        message = f"{self.config.url} answered {error.status_code}: {self.excerpt(said or 'no reason given')}"
        if error.status_code in ABOUT_THE_REQUEST:
            return NoReply(message)
        if error.status_code in (401, 403):
            message += f"; check the key in {self.config.key_variable}"
        elif error.status_code == 404 or error.response.is_redirect:
            message += "; check --llm.url and --llm.model"
        elif error.status_code == 429 and error.code != "insufficient_quota":
            message += "; lower --llm.concurrency"
        return DajareError(message)

    def excerpt(self, said: object) -> str:
        """A server's words, fit for a terminal. Some servers repeat the key that they reject."""
        text = str(said).replace(self._key, "[key]") if self._key else str(said)
        return "".join(filter(str.isprintable, " ".join(text.split())))[:EXCERPT]
