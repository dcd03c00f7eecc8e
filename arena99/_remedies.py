"""The ways out of an error, in the words of a script."""

from collections.abc import Iterator
from contextlib import contextmanager

from referee.common.errors import ArenaError, Remedy

_WORDS = {
    Remedy.FIT_MODEL: "To fit one, run this in a shell: arena model fit {rules} --seats {seats}",
    Remedy.INSTALL_SERVERS_VERSION: "To get the server's version: pip install {wheel}",
    Remedy.LOG_OUT: "To work on this machine alone, run this in a shell: arena logout",
    Remedy.SAVE_GAMES: "Games are saved by `replays=`, and by `arena export`.",
    Remedy.SKIP_DOCKER: 'For bots that you trust, sandbox="process" runs them with no isolation.',
}


@contextmanager
def explaining_errors() -> Iterator[None]:
    """Add to an error's message the argument that is at fault, and its remedies."""
    try:
        yield
    except ArenaError as error:
        error.args = (error.explained(_WORDS),)
        raise
