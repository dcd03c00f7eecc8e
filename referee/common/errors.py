"""Failures that a user is told about in words, with no traceback."""


class ArenaError(Exception):
    exit_status = 1
    http_status = 500


class InputError(ArenaError):
    """Wrong usage or bad input."""

    exit_status = 2
    http_status = 400


class NotFound(InputError):
    http_status = 404


class NeedsConfirmation(InputError):
    """Nothing was done yet. The message says what would be lost."""

    http_status = 409


class Rejected(ArenaError):
    """A bot cannot be entered. The message is for its author."""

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
    """The daemon, the database, the disk or the network failed. Never a bot's fault."""

    http_status = 503
