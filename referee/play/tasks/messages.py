"""What a dispatcher and a machine say to each other. None of it holds a tournament's seed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from referee.play.match.messages import Status
from referee.play.match.spec import MatchResult, Table
from referee.play.tasks.stock import StoredBot, TournamentRef


class HostSize(NamedTuple):
    """The cores and the bytes of memory that one of a machine's match hosts has for bots."""

    cores: int
    memory: int


# An order is a task's input.


class MatchOrder(NamedTuple):
    # The keys of its bots.
    lineup: tuple[str, ...]
    deal_key: bytes
    first: int
    games: int


@dataclass(frozen=True)
class BlockOrder:
    tournament: TournamentRef
    table: Table
    # By key.
    bots: Mapping[str, StoredBot]
    # By id. They begin in this order.
    matches: Mapping[int, MatchOrder]
    # The index of the machine's match host that plays them.
    host: int
    # By key: how many matches each bot has to come. It decides who is stopped when memory is short.
    matches_to_come: Mapping[str, int]


@dataclass(frozen=True)
class CheckOrder:
    tournament: TournamentRef
    table: Table
    upload: StoredBot
    games_per_match: int


Order: TypeAlias = BlockOrder | CheckOrder


# A signal changes a task that has been ordered. Tasks go by numbers of the dispatcher's choosing.


class DropMatches(NamedTuple):
    task: int
    ids: Collection[int]


class CancelTask(NamedTuple):
    task: int


Signal: TypeAlias = DropMatches | CancelTask


# A report comes back from the machine.


@dataclass(frozen=True)
class CheckResult:
    pins: tuple[str, ...] = ()
    refusal: str | None = None
    log: str = ""
    reproduce: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Played(NamedTuple):
    task: int
    # By id.
    results: Mapping[int, MatchResult]


class Finished(NamedTuple):
    task: int
    # None for a block that has reported all its matches.
    outcome: CheckResult | Exception | None


class HostStatus(NamedTuple):
    host: int
    status: Status


Report: TypeAlias = Played | Finished | HostStatus
