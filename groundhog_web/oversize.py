"""Lets the site answer an upload that is over the limit, where waitress would cut it off.

The answer goes out as soon as the size is known. Closing then would reset the connection, and a client that is still
sending would lose the answer. So the rest is read and dropped, in waitress's socket loop and not in a worker thread.
"""

import socket
import time
from contextlib import suppress
from typing import Any

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from groundhog_common import limits

# Discarding ends at the first of these.
MOST_BYTES = 10 * 1024 * limits.MB
MOST_SECONDS = 600
IDLE_SECONDS = 30


class Parser(HTTPRequestParser):
    """Passes such a request on with its size but no body, for `refuse_bad_requests` to answer."""

    too_large = False
    error: object
    body_rcv: object

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if not isinstance(self.error, RequestEntityTooLarge):
            return consumed
        self.close()  # deletes what came of a chunked body, whose size shows only now
        self.error = self.body_rcv = None
        self.too_large, self.expect_continue = True, False
        self.headers["CONTENT_LENGTH"] = str(max(self.content_length, self.body_bytes_received))
        self.headers["CONNECTION"] = "close"
        return len(data)  # what follows is body, and must not be read as another request


class Channel(HTTPChannel):
    parser_class = Parser
    body_unread = False

    def service(self) -> None:
        self.body_unread = self.requests[0].too_large
        super().service()

    def handle_close(self) -> None:
        if self.body_unread and self.connected:
            with suppress(OSError):  # the client has gone
                self.socket.shutdown(socket.SHUT_WR)
                Drain(self.socket.dup(), self._map)
        super().handle_close()


class Drain(wasyncore.dispatcher):
    """Drops what a socket receives until the client closes it."""

    def __init__(self, sock: socket.socket, watched: dict[int, Any]) -> None:
        super().__init__(sock, watched)
        self.dropped = 0
        self.started = self.last_read = time.monotonic()

    def readable(self) -> bool:
        """The loop asks at least once a second."""
        now = time.monotonic()
        if self.dropped > MOST_BYTES or now - self.started > MOST_SECONDS or now - self.last_read > IDLE_SECONDS:
            self.close()
            return False
        return True

    def writable(self) -> bool:
        return False

    def handle_read(self) -> None:
        self.dropped += len(self.recv(limits.MB))
        self.last_read = time.monotonic()

    def handle_close(self) -> None:
        self.close()
