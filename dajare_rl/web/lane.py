"""A queue in front of one worker thread."""

import asyncio
import ctypes
import platform
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from fastapi import HTTPException, Request

from dajare_rl.io.answers import Answer
from dajare_rl.io.records import Record

MAX_REQUESTS = 64
TRIM_SECONDS = 3
"""Tensors of ever new shapes leave holes in glibc's heap. It hands them back to the system only when asked."""
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


class Lane:
    """Requests take turns, a text at a time, so that a batch does not hold up a single sentence.

    There is one thread, since more would fight over the interpreter's lock and each keep memory of its own.
    """

    def __init__(self, stopping: Callable[[], bool]) -> None:
        self._stopping, self._worker, self._turn = stopping, ThreadPoolExecutor(1), asyncio.Lock()
        self._requests, self._trimmed = 0, time.monotonic()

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
            return await asyncio.wrap_future(self._worker.submit(self._do, work, record))

    def _do(self, work: Callable[[Record], Answer], record: Record) -> Answer:
        if _GLIBC and time.monotonic() > self._trimmed + TRIM_SECONDS:
            _GLIBC.malloc_trim(0)
            self._trimmed = time.monotonic()
        return work(record)
