"""Close the connections of clients that stall. Uvicorn only closes those that are idle."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

SECONDS_TO_WAIT = 10


class Connection(H11Protocol):
    """An HTTP connection that waits a limited time for its client.

    The wait starts when the connection opens and again after each answer, and further bytes do
    not prolong it. It covers the next request's headers, and the rest of a body that was
    answered early. While a request is in hand, the guard limits the time for its body.
    """

    _check: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_waiting()

    def on_response_complete(self) -> None:
        self._check.cancel()
        self._start_waiting()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._check.cancel()
        super().connection_lost(exc)

    def _start_waiting(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        self._check = self.loop.call_later(SECONDS_TO_WAIT, self._close_if_stalled, unsent)

    def _close_if_stalled(self, unsent_before: int) -> None:
        """Keep the connection only if we are working for the client, or it is reading an answer."""
        unsent = self.transport.get_write_buffer_size()
        working = self.cycle is not None and not self.cycle.response_complete
        reading = unsent != unsent_before
        if reading if unsent else working:
            self._start_waiting()
        else:
            self.transport.abort()  # close() would wait until the client had read everything.
