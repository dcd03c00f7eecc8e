"""A progress bar on a terminal, and an occasional line in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from referee.cli.output import console, notify
from referee.common.text import duration

MATCHES_STOPPED = (
    "Stopped. The finished matches are stored, and `arena run` or the server plays the rest."
)
_SECONDS_BETWEEN_LINES = 15


class Bar:
    def __init__(self, progress: Progress, unit: str) -> None:
        self.note = ""
        self._unit = unit
        self._progress = progress
        self._task = progress.add_task("", total=None, visible=False)
        self._started = self._last_line = time.monotonic()

    def __call__(self, done: float, total: int | None) -> None:
        text = f"{done:,.0f}{f' of {total:,}' if total else ''} {self._unit}{self.note}"
        self._progress.update(
            self._task, description=text, completed=done, total=total, visible=True
        )
        now = time.monotonic()
        if self._progress.disable and now > self._last_line + _SECONDS_BETWEEN_LINES:
            self._last_line = now
            left = (now - self._started) * (total - done) / done if total and done else None
            notify(f"{text}, about {duration(left)} left." if left else f"{text}.")


@contextmanager
def progress_bar(if_stopped: str = "Stopped.", unit: str = "games") -> Iterator[Bar]:
    terminal = console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn())
    try:
        with Progress(
            *columns,
            console=terminal,
            transient=True,
            disable=not terminal.is_terminal,
            redirect_stdout=False,
            refresh_per_second=4,
            speed_estimate_period=600,
        ) as progress:
            yield Bar(progress, unit)
    except KeyboardInterrupt:
        notify(if_stopped)
        raise
