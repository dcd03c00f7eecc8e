"""Asking before something is done that cannot be undone."""

import sys
from collections.abc import Callable
from typing import TypeVar

from referee.cli.output import say
from referee.common.errors import ArenaError, InputError, NeedsConfirmation

T = TypeVar("T")


def is_interactive() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def ask(what_happens: str) -> None:
    """Say what is about to happen, and ask whether to go ahead. Raise unless the answer is yes."""
    say(what_happens, stderr=True)
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise ArenaError("Nothing was changed.")


def after_asking(act: Callable[[bool], T], yes: bool) -> T:
    """Call `act(confirmed)`, asking first if it would destroy anything. With `yes`, only say so."""
    try:
        return act(False)
    except NeedsConfirmation as loss:
        if yes:
            say(str(loss), stderr=True)
        elif sys.stdin and sys.stdin.isatty():
            ask(str(loss))
        else:
            raise InputError(f"{loss}\nNothing was changed. To go ahead, add --yes.") from None
    return act(True)
