"""What to do with an exception that nothing expected."""

import platform
import traceback
from contextlib import suppress

from referee.common import settings
from referee.common.errors import ArenaError


def describe_bug(error: BaseException) -> str:
    """Describe a bug in words that are safe to show anyone, without the exception's message."""
    return f"The arena has a bug: {type(error).__name__}."


def save_traceback(error: BaseException) -> str:
    """Save the traceback in the arena's home, and return a sentence that asks for a report."""
    with suppress(OSError, ArenaError):
        path = settings.make_home() / "last-error.txt"
        path.touch(0o600)
        settings.keep_private(path)
        path.write_text("".join(traceback.format_exception(error)), errors="replace")
        return f"Please report it, with {path}."
    return "Please report it."


class Bug(Exception):
    """A bug whose traceback was saved where it happened. It can be sent to another machine."""

    def __init__(self, description: str, advice: str) -> None:
        super().__init__(description, advice)
        self.description, self.advice = description, advice

    @classmethod
    def of(cls, error: Exception) -> "Bug":
        if isinstance(error, Bug):
            return error
        return cls(describe_bug(error), f"On {platform.node()}: {save_traceback(error)}")
