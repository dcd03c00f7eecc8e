"""The server's end of gRPC, for one method that answers each message with one message.

It runs on the calling thread, over h2. grpcio would hand each message between threads of its own,
and costs each sandbox more time to start and more memory.
"""

from __future__ import annotations

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.settings import SettingCodes

from arena_sdk._runtime.wire import GRPC_PATH, MESSAGE_PREFIX

# From a request to its response. Each call has its own.
Responder = Callable[[bytes], bytes]

_WINDOW = 4 * 2**20
_CHUNK = 64 * 2**10
_HEADERS = [(":status", "200"), ("content-type", "application/grpc")]
_OK, _UNIMPLEMENTED = [("grpc-status", "0")], [("grpc-status", "12")]


def serve(address: str, new_responder: Callable[[], Responder]) -> NoReturn:
    """Answer gRPC calls on a Unix socket for ever, one connection at a time."""
    with socket.socket(socket.AF_UNIX) as listener:
        # The bot may have set a default timeout.
        listener.setblocking(True)
        listener.bind(address.removeprefix("unix:"))
        listener.listen()
        while True:
            with listener.accept()[0] as link, suppress(ConnectionError):
                link.setblocking(True)
                _Connection(new_responder).run(link)


@dataclass
class _Call:
    respond: Responder
    received: bytearray = field(default_factory=bytearray)
    unsent: bytes = b""
    has_ended: bool = False

    def receive(self, data: bytes) -> None:
        self.received += data
        while len(self.received) >= MESSAGE_PREFIX.size:
            end = MESSAGE_PREFIX.size + MESSAGE_PREFIX.unpack_from(self.received)[1]
            if len(self.received) < end:
                return
            response = self.respond(bytes(self.received[MESSAGE_PREFIX.size : end]))
            del self.received[:end]
            self.unsent += MESSAGE_PREFIX.pack(False, len(response)) + response


class _Connection:
    def __init__(self, new_responder: Callable[[], Responder]) -> None:
        self._new_responder = new_responder
        # By stream id.
        self._calls: dict[int, _Call] = {}
        self._http = H2Connection(H2Configuration(client_side=False))
        self._http.initiate_connection()
        self._http.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW})
        self._http.increment_flow_control_window(_WINDOW)

    def run(self, link: socket.socket) -> None:
        while data := link.recv(_CHUNK):
            for event in self._http.receive_data(data):
                if isinstance(event, events.ConnectionTerminated):
                    return
                self._handle(event)
            for stream, call in list(self._calls.items()):
                self._write(stream, call)
            if outgoing := self._http.data_to_send():
                link.sendall(outgoing)

    def _handle(self, event: events.Event) -> None:
        if isinstance(event, events.DataReceived):
            self._http.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
            if call := self._calls.get(event.stream_id):
                call.receive(event.data)
        elif isinstance(event, events.RequestReceived):
            if dict(event.headers)[b":path"] == GRPC_PATH.encode():
                self._http.send_headers(event.stream_id, _HEADERS)
                self._calls[event.stream_id] = _Call(self._new_responder())
            else:
                self._http.send_headers(event.stream_id, _HEADERS + _UNIMPLEMENTED, end_stream=True)
        elif isinstance(event, events.StreamEnded) and event.stream_id in self._calls:
            self._calls[event.stream_id].has_ended = True
        elif isinstance(event, events.StreamReset):
            self._calls.pop(event.stream_id, None)

    def _write(self, stream: int, call: _Call) -> None:
        call.unsent = send_within_window(self._http, stream, call.unsent)
        if call.has_ended and not call.unsent:
            self._http.send_headers(stream, _OK, end_stream=True)
            del self._calls[stream]


def send_within_window(http: H2Connection, stream: int, data: bytes) -> bytes:
    """Send what flow control allows, and return the rest."""
    while data and (room := http.local_flow_control_window(stream)) > 0:
        size = min(room, http.max_outbound_frame_size)
        http.send_data(stream, data[:size])
        data = data[size:]
    return data
