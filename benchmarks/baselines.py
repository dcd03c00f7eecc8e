"""The rate that the product is measured against. Run as a module, it is the gRPC server."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import grpc

_CALLS = 5000


def unary_calls_per_second() -> float:
    """Empty calls to another Python process over a unix socket, one after another."""
    with tempfile.TemporaryDirectory() as folder:
        address = f"unix:{folder}/socket"
        command = [sys.executable, "-m", __name__, address]
        with (
            subprocess.Popen(command, stdin=subprocess.PIPE),
            grpc.insecure_channel(address) as channel,
        ):
            call: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary("/Bench/Empty")
            for _ in range(200):
                call(b"", wait_for_ready=True)
            started = time.perf_counter()
            for _ in range(_CALLS):
                call(b"")
            return _CALLS / (time.perf_counter() - started)


def _serve(address: str) -> None:
    empty: grpc.RpcMethodHandler[bytes, bytes] = grpc.unary_unary_rpc_method_handler(
        lambda request, _: b""
    )
    handlers = [grpc.method_handlers_generic_handler("Bench", {"Empty": empty})]
    server = grpc.server(ThreadPoolExecutor(1), handlers)
    server.add_insecure_port(address)
    server.start()
    sys.stdin.read()
    server.stop(None)


if __name__ == "__main__":
    _serve(sys.argv[1])
