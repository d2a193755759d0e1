"""A queue in front of a few worker threads."""

import asyncio
import ctypes
import platform
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from fastapi import HTTPException, Request

from dajare_rl.io.answers import Answer
from dajare_rl.io.records import Record

MAX_REQUESTS = 64
BATCH_CHARACTERS = 2000
"""About 20 ms of the detector's time, which is what a text may wait for the others in its batch."""
TRIM_SECONDS = 3
"""Tensors of ever new shapes leave holes in glibc's heap. It hands them back to the system only when asked."""
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None

Item = TypeVar("Item")
Steps = Iterator[Answer | None]
"""The work on one text. It yields None wherever it can pause, and its answer last."""


class Worker:
    """Requests take turns, a step at a time, so that neither a batch nor a paragraph holds up a single sentence.

    Threads gain only where the work leaves the interpreter's lock, as a network's pass does.
    """

    def __init__(self, stopping: Callable[[], bool], threads: int) -> None:
        self._stopping, self._threads, self._turn = stopping, ThreadPoolExecutor(threads), asyncio.Semaphore(threads)
        self._requests, self._trimmed = 0, time.monotonic()

    async def run(self, request: Request, work: Callable[[Item], Steps], items: Iterable[Item]) -> list[Answer]:
        if self._requests >= MAX_REQUESTS:
            raise HTTPException(503, "the server is busy; try again shortly", {"Retry-After": "5"})
        self._requests += 1
        try:
            return [await self._finish(request, work(item)) for item in items]
        finally:
            self._requests -= 1

    async def _finish(self, request: Request, steps: Steps) -> Answer:
        while True:
            async with self._turn:  # turns are fair: a request that wants another turn goes to the back
                # A client that has left never sees this response. The rest of its work is dropped all the same.
                if self._stopping() or await request.is_disconnected():
                    raise HTTPException(503, "the server is stopping")
                answer = await asyncio.wrap_future(self._threads.submit(self._step, steps))
            if answer is not None:
                return answer

    def _step(self, steps: Steps) -> Answer | None:
        if _GLIBC and time.monotonic() > self._trimmed + TRIM_SECONDS:
            _GLIBC.malloc_trim(0)
            self._trimmed = time.monotonic()
        return next(steps)


@dataclass(eq=False)
class _Asked:
    record: Record
    answer: Answer | None = None


class Batcher:
    """Answers a text together with others that are waiting, for work whose cost lies in the call and not in the text.

    Its worker must have one thread, so that no two batches take the same text.
    """

    def __init__(self, worker: Worker, answer: Callable[[Sequence[Record]], list[Answer]]) -> None:
        self._worker, self._answer = worker, answer
        self._waiting: list[_Asked] = []

    async def run(self, request: Request, records: Sequence[Record]) -> list[Answer]:
        own = list(map(_Asked, records))
        self._waiting = self._waiting + own  # a new list each time, since the worker's thread may be reading the old
        try:
            await self._worker.run(request, self._work, (asked for asked in own if asked.answer is None))
        finally:
            done = set(own)
            self._waiting = [asked for asked in self._waiting if asked not in done]
        return [asked.answer for asked in own if asked.answer is not None]

    def _work(self, first: _Asked) -> Steps:
        if first.answer is None:
            batch, room = [first], BATCH_CHARACTERS - len(first.record.text)
            for asked in self._waiting:
                if asked.answer is None and asked is not first and len(asked.record.text) <= room:
                    batch.append(asked)
                    room -= len(asked.record.text)
            for asked, answer in zip(batch, self._answer([asked.record for asked in batch]), strict=True):
                asked.answer = answer
        yield first.answer
