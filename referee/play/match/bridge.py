"""A private unix socket that leads to a bot, for grpcio to dial.

A sandbox has no network, only its relay's stdin and stdout. The bridge copies bytes between those
and the socket, on the event loop.
"""

import asyncio
import os
import socket
import tempfile
import time
from contextlib import suppress

from referee.common.limits import MB
from referee.play.sandbox.base import BotFailure, Sandbox, SandboxEnded, send_what_fits
from referee.play.sandbox.relay import CHUNK

# What a bot may send for one request: the largest answer, and gRPC's own frames.
_BYTES_PER_REQUEST = 2 * MB
_MAX_UNREAD = 16 * MB
# After a read that took longer than this, the bot is not listened to for a multiple of that time.
# So a flood of tiny frames cannot take the referee's time from other bots.
_SLOW_READ_SECONDS, _REST = 0.005, 10


class _Outlet:
    """Bytes on their way to a socket that may not take them all at once."""

    def __init__(self, link: socket.socket) -> None:
        self.unsent = bytearray()
        self._link = link
        self._is_waiting = False

    def write(self, data: bytes = b"") -> None:
        self.unsent += data
        send_what_fits(self._link, self.unsent)
        if bool(self.unsent) != self._is_waiting:
            self._is_waiting = not self._is_waiting
            if self._is_waiting:
                asyncio.get_running_loop().add_writer(self._link, self.write)
            else:
                asyncio.get_running_loop().remove_writer(self._link)


class Bridge:
    """The link to one sandbox. If that ends or misbehaves, it hangs up and keeps the reason."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.failure: Exception | None = None
        self._sandbox = sandbox
        self._loop = asyncio.get_running_loop()
        self._budget = _BYTES_PER_REQUEST
        self._rest: asyncio.TimerHandle | None = None
        # Only this user can enter the folder. A socket's path must be short, and the usual
        # temporary folder of macOS is not.
        self.path = f"{tempfile.mkdtemp(prefix='arena99-', dir='/tmp')}/bot"
        # It listens until grpcio has dialled, and is then that connection.
        self._socket = socket.create_server(self.path, family=socket.AF_UNIX)
        self._to_bot, self._to_grpc = _Outlet(sandbox.link), _Outlet(self._socket)
        self._loop.add_reader(self._socket, self._accept)

    def expect_answer(self) -> None:
        self._budget = _BYTES_PER_REQUEST

    def fail(self, reason: Exception) -> None:
        self.failure = self.failure or reason
        self.close()

    def close(self) -> None:
        if self._socket.fileno() < 0:
            return
        if self._rest:
            self._rest.cancel()
        for link in (self._socket, self._sandbox.link):
            self._loop.remove_reader(link)
            self._loop.remove_writer(link)
        self._socket.close()
        self._remove_path()

    def _accept(self) -> None:
        self._loop.remove_reader(self._socket)
        with self._socket as listener:
            self._socket, _ = listener.accept()
        self._remove_path()
        self._socket.setblocking(False)
        self._to_grpc = _Outlet(self._socket)
        self._loop.add_reader(self._socket, self._read_grpc)
        self._listen_to_bot()

    def _listen_to_bot(self) -> None:
        self._loop.add_reader(self._sandbox.link, self._read_bot)

    def _read_grpc(self) -> None:
        data = b""
        with suppress(ConnectionError):
            data = self._socket.recv(CHUNK)
        if not data:
            self.close()
            return
        self._to_bot.write(data)
        if len(self._to_bot.unsent) > _MAX_UNREAD:
            self.fail(BotFailure("protocol", "The bot keeps sending, and does not read."))

    def _read_bot(self) -> None:
        started = time.thread_time()
        try:
            data = self._sandbox.read()
        except (BotFailure, SandboxEnded) as failure:
            self.fail(failure)
            return
        self._budget -= len(data)
        if self._budget < 0:
            self.fail(BotFailure("protocol", "The bot sent over the limit of 1 MiB for an answer."))
            return
        if data:
            self._to_grpc.write(data)
        if (seconds := time.thread_time() - started) > _SLOW_READ_SECONDS:
            self._loop.remove_reader(self._sandbox.link)
            self._rest = self._loop.call_later(_REST * seconds, self._listen_to_bot)

    def _remove_path(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.path)
            os.rmdir(os.path.dirname(self.path))
