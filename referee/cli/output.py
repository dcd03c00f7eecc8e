"""Writing to the terminal. All text passes through `printable`, and none is read as markup."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, TextIO, TypeVar

from pydantic import BaseModel
from rich.console import Console
from rich.text import Text

from referee.cli.table import table_lines
from referee.common.errors import InputError
from referee.common.text import printable

Report = TypeVar("Report", bound=BaseModel | Mapping[str, Any])
_PIPE_WIDTH = 10_000


@cache
def console(stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPE_WIDTH
    return Console(stderr=stderr, width=width, markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str = "", stderr: bool = False) -> None:
    console(stderr).print(Text(printable(text), style), soft_wrap=True)


def notify(text: str) -> None:
    say(text, "dim", stderr=True)


def warn(text: str) -> None:
    say(f"Warning: {text}".replace("\n", "\n  "), "yellow", stderr=True)


def print_report(
    report: Report,
    as_json: bool,
    text: str | Callable[[Report], None] = "",
    *more: BaseModel | Mapping[str, Any],
) -> None:
    """Print a command's result: as one JSON object, with the keys of `more` too, or for people.

    `text` is what to say to people, or the function that shows them the report.
    """
    if as_json:
        merged: dict[str, Any] = {}
        for part in (report, *more):
            merged |= part.model_dump(mode="json") if isinstance(part, BaseModel) else part
        print(json.dumps(merged))
    elif callable(text):
        text(report)
    elif text:
        say(text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows as a table. A heading that starts with ">" makes its column right-aligned."""
    if lines := table_lines(console(), headings, rows):
        console().print(Text("\n").join(lines), soft_wrap=True)


def print_filled_columns(rows: Sequence[Mapping[str, str]]) -> None:
    """Print a table from rows of cells by heading, leaving out columns that are wholly empty."""
    if rows:
        headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
        print_table(headings, [[row[heading] for heading in headings] for row in rows])


def local_time(time: datetime, with_seconds: bool = False) -> str:
    return time.astimezone().strftime(f"%Y-%m-%d %H:%M{':%S' * with_seconds} %Z")


def show_faults(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items())


@contextmanager
def writing(path: Path, private: bool = False) -> Iterator[TextIO]:
    try:
        descriptor = os.open(
            path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600 if private else 0o666
        )
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
        yield file


@contextmanager
def new_private_file(path: Path) -> Iterator[Path]:
    """Yield a private file to fill, which is given the name `path` only once it is whole."""
    _require_new(path)
    try:
        scratch = tempfile.TemporaryDirectory(dir=path.parent, prefix=".arena-")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    with scratch as folder:
        (partial := Path(folder, "partial")).touch(0o600)
        yield partial
        # Another command may have taken the name meanwhile.
        _require_new(path)
        partial.rename(path)


def _require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists already, and was left as it is. Name a new file.")
