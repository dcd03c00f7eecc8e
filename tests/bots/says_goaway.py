#!/usr/bin/env python3
"""Its server retires each connection gracefully after a moment, and lets open streams finish."""

import time

from without_sdk import respond, serve


def play(requests):
    for number, request in enumerate(requests):
        time.sleep(1.5 * (number == 2))
        yield respond(request)


serve(play, [("grpc.max_connection_age_ms", 200)])
