"""Failures that a user is told about in words, with no traceback.

A message says what is wrong, and names no flag, command or page. The error also holds the field
that is at fault and the ways out, and each interface puts those into words of its own.
"""

import shlex
from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from typing import Any, Self


class Remedy(StrEnum):
    """A way out of an error. These names are public, in the API's JSON."""

    ADD_LANGUAGE = auto()
    ALLOW_UNENFORCED_LIMITS = auto()
    CHECK_UPLOADS = auto()
    ENTER_FOR_USER = auto()
    FINISH_FINAL = auto()
    FIT_MODEL = auto()
    IMPORT_ROSTER = auto()
    INSTALL_SERVERS_VERSION = auto()
    LIST_BOTS = auto()
    LIST_COURSES = auto()
    LIST_GAMES = auto()
    LIST_INVITATIONS = auto()
    LIST_TOURNAMENTS = auto()
    LIST_USERS = auto()
    LOG_OUT = auto()
    MOVE_ARENA = auto()
    MOVE_DEADLINE = auto()
    NEW_BOT = auto()
    PLAY_FINAL = auto()
    PLAY_MATCHES = auto()
    PLAY_YOURSELF = auto()
    REISSUE_TOKEN = auto()
    REJECT_UPLOAD = auto()
    REMOVE_USER = auto()
    RENAME_USER = auto()
    REOPEN = auto()
    REPLACE_BOT = auto()
    RESTORE_COURSE = auto()
    SAVE_GAMES = auto()
    SEE_STATUS = auto()
    SET_PAST_DEADLINE = auto()
    SHORTEN_EXTENSION = auto()
    SKIP_DOCKER = auto()
    TAKE_PROVISIONAL = auto()
    TAKE_WORKERS = auto()
    USE_DOCKER = auto()


class ArenaError(Exception):
    """A failure with a message for the user.

    `field` is the argument that is at fault. `about` has the names that the remedies need, as in
    `InputError("cup is closed.", Remedy.REOPEN, tournament="cup")`.
    """

    exit_status = 1
    http_status = 500

    def __init__(
        self, message: str, *remedies: Remedy, field: str | None = None, **about: str
    ) -> None:
        super().__init__(message)
        self.remedies, self.field, self.about = remedies, field, about

    @classmethod
    def caused_by(cls, cause: Exception, message: str = "", *more: Remedy, **about: str) -> Self:
        """Make an error that keeps the field and the remedies of its cause, and its message too."""
        if not isinstance(cause, ArenaError):
            return cls(message or str(cause), *more, **about)
        remedies = *cause.remedies, *more
        return cls(message or str(cause), *remedies, field=cause.field, **cause.about, **about)

    def explained(self, words: Mapping[Remedy, str], name_of: Callable[[str], str] = str) -> str:
        """Give the field's name and the message, and then a line for each remedy that has words."""
        about = {key: shlex.quote(name) for key, name in self.about.items()}
        lines = (words[each].format(**about) for each in self.remedies if each in words)
        name = self.field and name_of(self.field)
        return "\n".join([f"{name}: {self}" if name else str(self), *lines])

    def to_json(self) -> dict[str, Any]:
        return {
            "error": str(self),
            "field": self.field,
            "remedies": self.remedies,
            "about": self.about,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        remedies = map(Remedy, data["remedies"])
        return cls(data["error"], *remedies, field=data["field"], **data["about"])


class InputError(ArenaError):
    """An error caused by wrong usage or bad input."""

    exit_status = 2
    http_status = 400


class NotFound(InputError):
    http_status = 404


class NeedsConfirmation(InputError):
    """A request to confirm an action before it is done. The message says what would be lost."""

    http_status = 409


class Rejected(ArenaError):
    """A refusal to enter a bot. The message is for its author."""

    http_status = 422


class Unauthenticated(ArenaError):
    http_status = 401


class Forbidden(ArenaError):
    http_status = 403


class TooLarge(Rejected):
    http_status = 413


class TooOften(ArenaError):
    http_status = 429


class PlatformError(ArenaError):
    """A failure of Docker, the database, the disk or the network. It is never a bot's fault."""

    http_status = 503


class Outage(PlatformError):
    """A failure of the platform that any job would meet, so the job that met it is not to blame."""


class MachineFault(Outage):
    """An outage of one machine that runs bots. Other machines can still do its jobs."""
