"""A way to the Docker daemon that a test can cut, or make behave like another machine's."""

import os
import socket
import tempfile
import threading
from contextlib import suppress


def replacing(old, new):
    """A rewrite that keeps the length, by padding with spaces."""
    assert len(new) <= len(old)
    return lambda data: data.replace(old, new.ljust(len(old)))


class DaemonProxy:
    """`requests` and `responses` may rewrite each chunk that passes."""

    def __init__(self, requests=bytes, responses=bytes):
        self._rewrite = requests, responses
        self.is_up = True
        self._daemon = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
        self._folder = tempfile.TemporaryDirectory()
        self.url = f"unix://{self._folder.name}/docker.sock"
        self._listener = socket.create_server(self.url[7:], family=socket.AF_UNIX)
        self._links = []
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._links.append(self._listener)
        self.cut()
        for link in self._links:
            link.close()
        self._folder.cleanup()

    def cut(self):
        for link in self._links[:]:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                if not self.is_up:
                    client.close()
                    continue
                daemon = socket.socket(socket.AF_UNIX)
                daemon.connect(self._daemon)
                self._links += client, daemon
                requests, responses = self._rewrite
                for ends in ((client, daemon, requests), (daemon, client, responses)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, target, rewrite):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(rewrite(data))
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
