"""Keep a copy of what a bot prints, so that it can be tied to the decision being made."""

import io
import sys
from contextlib import suppress
from typing import Any

from arena_sdk._bot import MAX_NOTE_BYTES, cut_note

# The start of what has been printed since it was last emptied.
PRINTED = bytearray()


def copy_what_is_printed() -> None:
    """Have `sys.stdout` and `sys.stderr` add to `PRINTED` as well. They still write the log."""
    for stream in (sys.stdout, sys.stderr):
        _copy_writes(stream.buffer)


def stop_buffering() -> None:
    """Have streams that a bot has wrapped anew, to set their encoding, write at once.

    Otherwise the prints of many decisions would come out together, at a later one.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # The bot may have closed it.
            with suppress(ValueError):
                stream.reconfigure(write_through=True)


def take_printed() -> str:
    """Remove and return what has been printed, cut as a note is."""
    text = PRINTED.decode(errors="replace")
    PRINTED.clear()
    return cut_note(text.removesuffix("\n"))


def _copy_writes(file: Any) -> None:
    """Patch the file's `write`, so that the streams stay the objects that libraries expect."""
    write = file.write

    def write_and_copy(data: bytes) -> Any:
        # Two bytes more tell a text that must be cut from one that only ends in a newline.
        PRINTED.extend(bytes(data)[: max(MAX_NOTE_BYTES + 2 - len(PRINTED), 0)])
        return write(data)

    file.write = write_and_copy
