"""A queue in front of one worker thread."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from fastapi import HTTPException, Request

from dajare_rl.data.files import Record
from dajare_rl.web.answers import Answer

MAX_REQUESTS = 64


class Lane:
    """Requests take turns, a text at a time, so that a batch does not hold up a single sentence.

    There is one thread, since more would fight over the interpreter's lock and each keep memory of its own.
    """

    def __init__(self, stopping: Callable[[], bool]) -> None:
        self._stopping, self._worker, self._turn, self._requests = stopping, ThreadPoolExecutor(1), asyncio.Lock(), 0

    async def run(self, request: Request, work: Callable[[Record], Answer], records: Sequence[Record]) -> list[Answer]:
        if self._requests >= MAX_REQUESTS:
            raise HTTPException(503, "the server is busy; try again shortly", {"Retry-After": "5"})
        self._requests += 1
        try:
            return [await self._in_turn(request, work, record) for record in records]
        finally:
            self._requests -= 1

    async def _in_turn(self, request: Request, work: Callable[[Record], Answer], record: Record) -> Answer:
        async with self._turn:
            # A client that has left never sees this response. Its texts are dropped all the same.
            if self._stopping() or await request.is_disconnected():
                raise HTTPException(503, "the server is stopping")
            return await asyncio.wrap_future(self._worker.submit(work, record))
