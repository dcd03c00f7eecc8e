"""Ways to the Docker daemon and to a hub, that a test can cut or tamper with."""

import os
import socket
import tempfile
import threading
from contextlib import suppress


def replacing(old, new):
    """A rewrite that keeps the length, by padding with spaces."""
    assert len(new) <= len(old)
    return lambda data: data.replace(old, new.ljust(len(old)))


class Proxy:
    """`requests` and `responses` may rewrite each chunk that passes.

    While `is_flowing` is clear, nothing passes and neither end is told, as when a cable is pulled.
    """

    def __init__(self, listener, target, requests=bytes, responses=bytes):
        self.is_up = True
        self.is_flowing = threading.Event()
        self.is_flowing.set()
        self._listener, self._target = listener, target
        self._rewrite = requests, responses
        self._links = []
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._links.append(self._listener)
        self.cut()
        for link in self._links:
            link.close()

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
                is_path = isinstance(self._target, str)
                server = socket.socket(socket.AF_UNIX if is_path else socket.AF_INET)
                server.connect(self._target)
                self._links += client, server
                requests, responses = self._rewrite
                for ends in ((client, server, requests), (server, client, responses)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, target, rewrite):
        with suppress(OSError):
            while data := source.recv(65536):
                self.is_flowing.wait()
                target.sendall(rewrite(data))
        self.is_flowing.wait()
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


class DaemonProxy(Proxy):
    def __init__(self, requests=bytes, responses=bytes):
        daemon = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
        self._folder = tempfile.TemporaryDirectory()
        path = f"{self._folder.name}/docker.sock"
        self.url = f"unix://{path}"
        super().__init__(
            socket.create_server(path, family=socket.AF_UNIX), daemon, requests, responses
        )

    def __exit__(self, *_):
        super().__exit__()
        self._folder.cleanup()
