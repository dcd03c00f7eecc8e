#!/usr/bin/env python3
"""Starts well, and then answers in the wrong way that its argument names."""

import itertools
import sys
import time

from without_sdk import respond, serve

WAYS = {
    "short": lambda request: [respond(request, lambda turns: bytes(turns - 1))],
    "long": lambda request: [respond(request, lambda turns: bytes(turns + 1))],
    "stale": lambda request: [respond(request, lag=1)],
    "huge": lambda request: [bytes(50 * 2**20)],
    "endless": lambda request: itertools.repeat(respond(request, lambda turns: bytes(10**5))),
    "twice": lambda request: [respond(request)] * 2,
    "garbage": lambda request: [b"\xff" * 100],
    "out_of_range": lambda request: [respond(request, lambda turns: b"\x63" * turns)],
    "none": lambda request: time.sleep(3600),
    "hangs_up": lambda request: 1 / 0,
    "tells_all": lambda request: print(request.hex()) or [respond(request)],
}


def play(requests):
    start = next(requests)
    print(start.hex())
    yield respond(start)
    for request in requests:
        yield from WAYS[sys.argv[1]](request)


serve(play)
