"""What the workbench borrows from an arena: a tournament's table, and submitted bots."""

from typing import Any, NamedTuple, Protocol


class Source(NamedTuple):
    """The code of a submitted version."""

    archive: bytes
    # Its requirements as they were resolved.
    pins: list[str]
    owner: str | None


class LentTable(Protocol):
    rules: dict[str, Any]
    seats: int
    limits: dict[str, int | float]


class Lender(Protocol):
    def show_tournament(self, tournament: str) -> LentTable: ...

    def source(self, bot: str, tournament: str | None = None) -> Source: ...
