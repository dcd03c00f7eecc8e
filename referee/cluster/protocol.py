"""What a worker and its hub say to each other, besides the messages of `referee.play.tasks`.

A worker opens every connection, so it needs no open port. Reports and signals travel on the one
stream that Dask keeps between the two.
"""

from functools import cache
from importlib.metadata import version

from referee.common.release import VERSION

# The calls that a worker makes to the hub.
GREET, ASK = "arena_greet", "arena_ask"
# What a worker sends on the stream, and what the hub does.
REPORT, LEAVING = "arena-report", "arena-leaving"
SIGNAL = "arena-signal"
# Where a worker describes itself when it registers.
ABOUT = "arena"


@cache
def versions() -> str:
    """Name what must be the same at both ends, since tasks are sent as pickles."""
    return f"arena99 {VERSION} with Dask {version('distributed')}"
