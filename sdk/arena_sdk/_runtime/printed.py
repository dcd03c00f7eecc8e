"""Keep a copy of what a bot prints, so that it can be tied to the decision being made."""

import sys
from typing import Any

from arena_sdk._bot import MAX_NOTE_BYTES, cut_note

# The start of what has been printed since it was last emptied.
PRINTED = bytearray()


def copy_what_is_printed() -> None:
    """Have `sys.stdout` and `sys.stderr` add to `PRINTED` as well. They still write the log."""
    for stream in (sys.stdout, sys.stderr):
        _copy_writes(stream.buffer)


def take_printed() -> str:
    """Remove and return what has been printed, cut as a note is."""
    text = PRINTED.decode(errors="replace")
    PRINTED.clear()
    return cut_note(text.removesuffix("\n"))


def _copy_writes(file: Any) -> None:
    """The streams stay the same objects, with all that a bot or a library may expect of them."""
    write = file.write

    def write_and_copy(data: bytes) -> Any:
        # Two bytes more tell a text that must be cut from one that only ends in a newline.
        PRINTED.extend(bytes(data)[: max(MAX_NOTE_BYTES + 2 - len(PRINTED), 0)])
        return write(data)

    file.write = write_and_copy
