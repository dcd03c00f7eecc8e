"""The client's end of one gRPC stream, implemented directly on a sandbox's pipe.

grpcio can only dial an address, which would need a local socket, a copying thread and its own
threads for every bot. With h2 there are none, and nothing is read unless an answer is due.
"""

from typing import Any
from urllib.parse import unquote

import h2.config
import h2.connection
import h2.events
import h2.exceptions
from h2.errors import ErrorCodes
from h2.settings import SettingCodes

from arena_sdk._runtime.grpc_server import send_within_window
from arena_sdk._runtime.wire import GRPC_PATH, MESSAGE_PREFIX
from referee.common.limits import MB
from referee.play.sandbox.base import BotFailure, Sandbox

MAX_RESPONSE = MB
_WINDOW = 2 * MB
_MAX_UNREAD = 16 * MB
_STREAM = 1
_HEADERS = [
    (":method", "POST"),
    (":scheme", "http"),
    (":path", GRPC_PATH),
    (":authority", "localhost"),
    ("te", "trailers"),
    ("content-type", "application/grpc"),
]
_ENDINGS = (h2.events.StreamEnded, h2.events.StreamReset, h2.events.ConnectionTerminated)


class _Http2(h2.connection.H2Connection):
    def _receive_goaway_frame(self, frame: Any) -> tuple[list[Any], list[h2.events.Event]]:
        """A graceful GOAWAY lets open streams finish, but h2 would refuse all frames after it."""
        if frame.error_code == ErrorCodes.NO_ERROR and frame.last_stream_id >= _STREAM:
            return [], []
        return super()._receive_goaway_frame(frame)


class Stream:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._http = _Http2(h2.config.H2Configuration(client_side=True))
        self._http.initiate_connection()
        self._http.update_settings(
            {SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW, SettingCodes.ENABLE_PUSH: 0}
        )
        self._http.increment_flow_control_window(_WINDOW)
        self._http.send_headers(_STREAM, _HEADERS)
        self._unsent = b""
        self._outgoing = bytearray()
        self._received = bytearray()
        self._ended = False
        self._status = ""

    def send(self, message: bytes) -> None:
        if self._received or self._unsent:
            raise BotFailure("protocol", "The bot answered without being asked.")
        self._unsent = MESSAGE_PREFIX.pack(False, len(message)) + message

    def receive(self, timeout: float) -> bytes | None:
        """Do one round of I/O, and return the response if it is complete."""
        if self._ended:
            raise BotFailure("protocol", f"The bot ended the stream{self._status}.")
        try:
            self._write()
            for event in self._http.receive_data(self._sandbox.exchange(self._outgoing, timeout)):
                self._handle(event)
        except (h2.exceptions.H2Error, ValueError, KeyError, AssertionError) as error:
            # The last three are how some malformed frames surface.
            raise BotFailure("protocol", f"The bot broke HTTP/2: {error!r:.200}.") from None
        # A server gives up on a client that is slow to acknowledge its settings.
        self._outgoing += self._http.data_to_send()
        self._sandbox.flush(self._outgoing)
        if len(self._outgoing) > _MAX_UNREAD:
            raise BotFailure("protocol", "The bot keeps sending, and does not read.")
        return self._message()

    def _write(self) -> None:
        self._unsent = send_within_window(self._http, _STREAM, self._unsent)
        self._outgoing += self._http.data_to_send()

    def _handle(self, event: h2.events.Event) -> None:
        if isinstance(event, h2.events.DataReceived):
            self._received += event.data
            self._http.acknowledge_received_data(event.flow_controlled_length, _STREAM)
        elif isinstance(event, h2.events.ResponseReceived | h2.events.TrailersReceived):
            if text := dict(event.headers).get(b"grpc-message"):
                self._status = f": {unquote(text[:300])}"
        elif isinstance(event, _ENDINGS):
            self._ended = True

    def _message(self) -> bytes | None:
        if len(self._received) < MESSAGE_PREFIX.size:
            return None
        compressed, size = MESSAGE_PREFIX.unpack_from(self._received)
        if compressed or size > MAX_RESPONSE:
            problem = "compressed" if compressed else f"{size:,} bytes, over the limit of 1 MiB"
            raise BotFailure("protocol", f"The bot's answer is {problem}.")
        end = MESSAGE_PREFIX.size + size
        if len(self._received) < end:
            return None
        message = bytes(self._received[MESSAGE_PREFIX.size : end])
        del self._received[:end]
        return message
