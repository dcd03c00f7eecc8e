"""Runs inside a sandbox, in place of a bot: `python builder.py MOST_BYTES COMMAND...`.

It is sent a zip of a bot's files, and runs the compiler on them. If that fails, it exits with the
compiler's status. Otherwise it sends back a zip of what was made. It needs only the stdlib.
"""

import io
import os
import resource
import socket
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

# Each zip is sent after its size.
SIZE = struct.Struct(">Q")
# The folder for the products, as the compiler sees it from the bot's files.
PRODUCTS = "../built"


def main(most_bytes: str, *command: str) -> None:
    scratch, path = (
        Path(os.environ["TMPDIR"]),
        os.environ["ARENA_BOT_ADDRESS"].removeprefix("unix:"),
    )
    link, _ = socket.create_server(path, family=socket.AF_UNIX).accept()
    stream = link.makefile("rb")
    (size,) = SIZE.unpack(stream.read(SIZE.size))
    zipfile.ZipFile(io.BytesIO(stream.read(size))).extractall(scratch / "source")
    os.chdir(scratch / "source")
    os.mkdir(PRODUCTS)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(most_bytes), int(most_bytes)))
    if status := subprocess.call(command):
        # As a shell reports a signal.
        sys.exit(status if status > 0 else 128 - status)
    with zipfile.ZipFile(made := io.BytesIO(), "w", strict_timestamps=False) as archive:
        for product in filter(Path.is_file, Path(PRODUCTS).rglob("*")):
            archive.write(product, product.relative_to(PRODUCTS))
    link.sendall(SIZE.pack(made.tell()))
    link.sendall(made.getbuffer())
    # The referee removes the sandbox when it has read that.
    stream.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
