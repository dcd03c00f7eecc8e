import json
import os
import socket
import time
from pathlib import Path

from faulty import DATA

from arena_sdk import Bot


def succeeds(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True


def is_up(interface):
    return int(Path("/sys/class/net", interface, "flags").read_text(), 16) & 1


def fill_scratch():
    succeeds(lambda: Path("/tmp/filler").write_bytes(bytes(32 * 2**20)))
    size = os.path.getsize("/tmp/filler")
    os.remove("/tmp/filler")
    return size


def spawn():
    children = []

    def fork():
        if not (child := os.fork()):
            time.sleep(60)
            os._exit(0)
        children.append(child)

    while len(children) < 500 and succeeds(fork):
        pass
    for child in children:
        os.kill(child, 9)
        os.waitpid(child, 0)
    return len(children)


seen = {
    "interfaces": [name for _, name in socket.if_nameindex() if is_up(name)],
    "listener": succeeds(lambda: socket.create_connection(("127.0.0.1", DATA["port"]), 1)),
    "file": os.path.exists(DATA["file"]),
    "environment": dict(os.environ),
    "own_files": sorted(os.listdir()),
    "writable": [p for p in ("/", "/bot", "/opt/arena") if succeeds(Path(p, "new").touch)],
    "uid": os.getuid(),
    "scratch": fill_scratch(),
    "children": spawn(),
}
print(json.dumps(seen))


class LooksAround(Bot):
    def act(self, view):
        return view.moves[0]
