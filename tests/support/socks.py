"""A SOCKS5 proxy (RFC 1928) that leads only to this machine, whichever host is asked for."""

import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

_IPV4 = 1
_NO_AUTHENTICATION, _CONNECTED = b"\5\0", b"\5\0\0\1" + bytes(6)


class _Handler(BaseRequestHandler):
    def handle(self):
        self.read(self.read(2)[1])
        self.request.sendall(_NO_AUTHENTICATION)
        is_ipv4 = self.read(4)[3] == _IPV4
        host = socket.inet_ntoa(self.read(4)) if is_ipv4 else self.read(self.read(1)[0]).decode()
        port = int.from_bytes(self.read(2))
        self.server.hosts.add(host)
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as target:
            self.request.sendall(_CONNECTED)
            other_end = {self.request: target, target: self.request}
            while True:
                source = select.select(list(other_end), [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                other_end[source].sendall(data)

    def read(self, size):
        return self.request.recv(size, socket.MSG_WAITALL)


class SocksProxy(ThreadingTCPServer):
    """`hosts` are those that it was asked for."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.hosts = set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        super().__exit__()
