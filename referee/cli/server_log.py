"""The log of a server or a worker. It goes to standard error, with a time and a level."""

import logging

from referee.common.text import Notify, printable


class _PlainText(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """Escape control characters, and indent, so that no name can pass for a line of the log."""
        return printable(super().format(record)).replace("\n", "\n    ")


def start_log() -> Notify:
    """Log the arena's notices and its libraries' warnings. Returns what logs a notice."""
    handler = logging.StreamHandler()
    handler.setFormatter(_PlainText("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    log = logging.getLogger("referee")
    log.setLevel(logging.INFO)
    return log.info
