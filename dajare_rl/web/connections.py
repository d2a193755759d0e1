"""uvicorn's HTTP/1.1 connection, with the time limit on a slow client that it lacks."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

CLIENT_SECONDS = 15
"""To send a whole request, or to take a whole response. More bytes do not renew it, or a trickle would never end."""


class TimedConnection(H11Protocol):
    """The clock runs only while the server waits for the client, and never while the client waits for its answer."""

    _deadline: asyncio.TimerHandle | None = None
    _head_due = True
    """Whether the connection is new or a request has begun. Between requests, uvicorn's own idle limit holds."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(0)  # so that pause_writing tells of any byte that the client has not taken
        self._watch()

    def data_received(self, data: bytes) -> None:
        self._head_due = True
        super().data_received(data)

    def handle_events(self) -> None:
        super().handle_events()
        self._head_due &= self.conn.their_state is h11.IDLE
        self._watch()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._watch()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_clock()

    def _watch(self) -> None:
        if not (self._head_due or self.conn.their_state is h11.SEND_BODY or self.transport.get_write_buffer_size()):
            self._stop_clock()
        elif self._deadline is None:
            self._deadline = self.loop.call_later(CLIENT_SECONDS, self.transport.abort)

    def _stop_clock(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = None
