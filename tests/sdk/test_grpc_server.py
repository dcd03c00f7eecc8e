"""The SDK's gRPC server, as grpcio's client sees it."""

import subprocess
import sys
import tempfile

import grpc
import pytest

REVERSER = """
import socket, sys, threading
from arena_sdk._runtime.grpc_server import Server
socket.setdefaulttimeout(1e-6)
def reverse(messages):
    assert threading.current_thread() is threading.main_thread()
    yield from (message[::-1] for message in messages)
Server().serve(sys.argv[1], reverse)
"""


@pytest.fixture(scope="module")
def address():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        address = f"unix:{folder}/socket"
        with subprocess.Popen([sys.executable, "-c", REVERSER, address]) as server:
            yield address
            server.kill()


def converse(address, messages, path="/arena.v1.Bot/Play"):
    options = [("grpc.max_receive_message_length", -1)]
    with grpc.insecure_channel(address, options) as channel:
        return list(channel.stream_stream(path)(iter(messages), wait_for_ready=True, timeout=60))


@pytest.mark.parametrize(
    "messages",
    [[], [b"", b"ab", b""], [b"%d." % n for n in range(2000)], [bytes(range(256)) * 10_000] * 2],
    ids=["none", "empty", "many", "larger than any window"],
)
def test_each_message_is_answered_in_order_on_the_main_thread_and_the_call_ends_well(
    address, messages
):
    assert converse(address, messages) == [message[::-1] for message in messages]


def test_another_method_is_unimplemented_and_the_server_goes_on(address):
    with pytest.raises(grpc.RpcError) as refusal:
        converse(address, [b"ab"], "/arena.v1.Bot/Other")

    assert refusal.value.code() == grpc.StatusCode.UNIMPLEMENTED
    assert converse(address, [b"ab"]) == [b"ba"]
