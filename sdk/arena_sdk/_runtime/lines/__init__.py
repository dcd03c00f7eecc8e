"""The adapter for bots in other languages. It speaks gRPC to the referee, and lines to the bot."""

from typing import NamedTuple


class Idioms(NamedTuple):
    """What the adapter needs to know of a bot's language, to explain its faults."""

    # The code that flushes standard output, and the code that prints to standard error.
    flush: str = ""
    log: str = ""
    # What the language prints before it exits for want of memory.
    out_of_memory: str = ""
