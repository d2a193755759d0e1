"""Asking the same question about many items.

The instructions are the system message, and hold none of the user's text. The items are the user message, as JSON
objects with an `id`. The model answers each with an object of that `id`, so a cut or partly wrong reply still counts
for the items that it got right. The others are asked again in smaller batches.
"""

import asyncio
import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from dajare_rl.errors import DajareError
from dajare_rl.llm.cache import Cache, key_of, open_cache
from dajare_rl.llm.config import LLMConfig
from dajare_rl.llm.server import NoReply, Server

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Item = dict[str, Any]
FRUITLESS_REQUESTS = 12
"""After this many requests in a row without one answer, the model is taken to be unable to do the task."""
OBJECT_START = re.compile(r'\{\s*"')
CUT = "the reply was cut at its token limit; raise that in --llm.options, or lower --llm.batch_size"


@dataclass(frozen=True)
class Task:
    prompt: str
    """The name of its instructions in prompts/."""
    field: str
    """Where an answer's object holds the answer."""
    read: Callable[[Any], Any]
    """The answer in a field's value, or None if it is none."""

    @property
    def instructions(self) -> str:
        return (files(__package__) / "prompts" / f"{self.prompt}.md").read_text(encoding="utf-8")


def answers_in(reply: str, task: Task) -> dict[str, Any]:
    """The answers by id, whatever prose, code fence or array is around them. An id with two answers has none."""
    objects: list[Item] = []

    def collect(found: Item) -> Item:
        objects.append(found)
        return found

    # Some servers leave a model's reasoning in its reply, and drafts there are not answers.
    text = reply.rpartition("</think>")[2].partition("<think>")[0]
    decoder, end = json.JSONDecoder(object_hook=collect), 0
    while start := OBJECT_START.search(text, end):
        end = start.end()
        with suppress(ValueError, RecursionError):
            end = decoder.raw_decode(text, start.start())[1]
    given = defaultdict(list)
    for found in objects:
        if (answer := task.read(found.get(task.field))) is not None:
            given[str(found.get("id"))].append(answer)
    return {id: own[0] for id, own in given.items() if all(answer == own[0] for answer in own)}


def ask(config: LLMConfig, task: Task, items: Sequence[Item]) -> list[Any]:
    """Each item's answer, or None where the model would not give one. Answers in the cache are not asked for again."""
    question = key_of(config.url, config.model, config.options, task.instructions)
    keys = [key_of(question, item) for item in items]
    distinct = dict(zip(keys, items, strict=True))
    with open_cache(config.cache) as cache:
        known = {key: answer for key in distinct if (answer := cache.get(key)) is not None}
        with tqdm(total=len(distinct), initial=len(known), desc=task.prompt, unit="item") as bar:
            job = _Job(Server(config), task, distinct, known, cache, bar)
            try:
                asyncio.run(job.run())
            except KeyboardInterrupt:
                raise KeyboardInterrupt("the answers so far are kept, and the same command goes on") from None
    if job.fault:
        kept = f". {len(known)} of {len(distinct)} answers are kept, and the same command goes on" if known else ""
        raise DajareError(f"{job.fault}{kept}")
    if items and not known:
        raise DajareError(f"{config.model} gave no answer: {job.complaint}")
    if missing := len(distinct) - len(known):
        print(f"dajare: {missing} of {len(distinct)} items got no answer: {job.complaint}", file=sys.stderr)
    return [known.get(key) for key in keys]


@dataclass
class _Job:
    server: Server
    task: Task
    items: dict[str, Item]
    answers: dict[str, Any]
    cache: Cache
    bar: "tqdm[Any]"
    fruitless: int = 0
    complaint: str = ""
    """What was wrong with the last reply that left an item unanswered."""
    fault: str | None = None
    """Why no more requests are sent. Those in flight are paid for, so they still finish."""

    async def run(self) -> None:
        config = self.server.config
        async with self.server.connect() as client:
            for turn, size in enumerate([config.batch_size, max(1, config.batch_size // 4), 1]):
                waiting = [key for key in self.items if key not in self.answers]
                batches = (waiting[start : start + size] for start in range(0, len(waiting), size))
                await asyncio.gather(*(self._work(client, batches, turn > 0) for _ in range(config.concurrency)))

    async def _work(self, client: "AsyncOpenAI", batches: Iterator[list[str]], is_retry: bool) -> None:
        while not self.fault and (batch := next(batches, None)):
            try:
                found = await self._ask(client, batch)
            except DajareError as error:
                self.fault = str(error)
                return
            self.cache.update(found)
            self.answers |= found
            self.bar.update(len(found))
            # A model that has answered others may well refuse every item of a retry.
            self.fruitless = 0 if found or (is_retry and self.answers) else self.fruitless + 1
            if self.fruitless >= FRUITLESS_REQUESTS:
                self.fault = f"{FRUITLESS_REQUESTS} requests in a row got no answer: {self.complaint}"

    async def _ask(self, client: "AsyncOpenAI", batch: list[str]) -> dict[str, Any]:
        lines = [json.dumps({"id": id} | self.items[key], ensure_ascii=False) for id, key in enumerate(batch, 1)]
        # A local server would read <|im_end|> or [INST] in a sentence as its own markup. Escaped, they stay text.
        data = re.sub(r"<|\[(?=/?[A-Z_]+\])", lambda mark: f"\\u{ord(mark[0]):04x}", "\n".join(lines))
        try:
            reply, is_cut = await self.server.reply(client, self.task.instructions, data)
        except NoReply as reason:
            self.complaint = str(reason)
            return {}
        by_id = answers_in(reply, self.task)
        found = {key: by_id[str(id)] for id, key in enumerate(batch, 1) if str(id) in by_id}
        if len(found) < len(batch):
            self.complaint = (
                CUT if is_cut else f"the reply is not in the form asked for: {self.server.excerpt(reply)!r}"
            )
        return found
