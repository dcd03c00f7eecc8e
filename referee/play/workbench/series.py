"""Unrated games, split into matches that run side by side and come back in order."""

import math
import secrets
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from arena_sdk import Rules
from referee.common.errors import InputError, PlatformError, Rejected, Remedy
from referee.common.limits import Limits
from referee.common.text import Notify, ProgressCallback, excerpt
from referee.play import cache
from referee.play.match.deals import deal_key, make_seed
from referee.play.match.pool import Block, MatchPool, result_of
from referee.play.match.sizing import games_per_match
from referee.play.match.spec import BotResult, MatchBot, MatchResult, MatchSpec, Table
from referee.play.sandbox.base import SHARED, PreparedBot, SandboxProvider
from referee.play.sandbox.process import ProcessProvider
from referee.play.workbench import attributes
from referee.play.workbench.participants import Participant

_LOG_KEPT = 4000
# Fewer games than this are not worth starting more sandboxes for.
_MIN_SHARE = 250


@dataclass(frozen=True)
class PlaySetup:
    participants: Sequence[Participant]
    rules: Rules
    limits: Limits
    provider: SandboxProvider
    seed: str
    jobs: int | None = None
    warn: Notify = lambda text: None
    image_group: str = field(default_factory=lambda: secrets.token_hex(6))

    @cached_property
    def spec(self) -> MatchSpec:
        """The spec of a match of game 1 alone. Its lineup leaves out any person."""
        lineup = tuple(
            MatchBot(str(position), self.prepare(participant))
            for position, participant in enumerate(self.participants)
            if participant.bundle
        )
        table = Table(self.rules, len(self.participants), self.limits)
        return MatchSpec(table, lineup, deal_key(make_seed(self.seed)), first=1, games=1)

    def spec_at(self, **changes: Any) -> MatchSpec:
        """Give `spec`, with these changes to its table."""
        return self.spec._replace(table=replace(self.spec.table, **changes))

    @property
    def has_human(self) -> bool:
        return any(participant.kind == "human" for participant in self.participants)

    def require_bots(self, command: str) -> None:
        if self.has_human:
            raise InputError(f"{command} takes only bots.", Remedy.PLAY_YOURSELF)

    def prepare(self, participant: Participant) -> PreparedBot:
        bundle = participant.bundle
        assert bundle
        if participant.kind == "class" and not isinstance(self.provider, ProcessProvider):
            may_leave = not any(each.owner for each in self.participants)
            raise InputError(
                f"These games are played in Docker, where the class {participant.name} cannot go. "
                "Save it as a file, and give its path."
                + ' Or, if you trust every bot, add sandbox="process".'
                * may_leave
            )
        if bundle.found_in:
            self.warn(f"{participant.name} is taken from {bundle.found_in}")
        for warning in bundle.warnings if participant.pins is None else ():
            self.warn(f"{participant.name}: {warning}")
        group = SHARED if participant.kind == "example" else self.image_group
        try:
            prepared = self.provider.prepare(bundle, self.limits, participant.pins, group=group)
        except Rejected as refusal:
            raise Rejected.caused_by(refusal, f"{participant.name}: {refusal}") from None
        for warning in prepared.launch.warnings if participant.pins is None else ():
            self.warn(f"{participant.name}: {warning}")
        if participant.attributes:
            launch = prepared.launch.with_attributes(attributes.encode(participant.attributes))
            prepared = replace(prepared, launch=launch)
        return prepared

    def require_started(self, index: int, result: BotResult) -> None:
        """Only its own process can tell that an attribute is misspelt. That is no lost game."""
        participant = self.participants[index]
        if result.start_error and (participant.attributes or participant.kind == "class"):
            raise InputError(result.start_error)

    def close(self) -> None:
        """Trim the cache and remove these bots' images, or each edit would leave one behind."""
        cache.keep_to_budget()
        with suppress(PlatformError):
            self.provider.remove_images(self.image_group)

    def pool(self, table: Table) -> MatchPool:
        return MatchPool.for_one_table(self.provider, self.jobs, table)


class FirstFault(BaseModel):
    game: int
    seat: int
    turn: int
    reason: str
    message: str


class ParticipantReport(BaseModel):
    name: str
    wins: int = 0
    faults: dict[str, int] = {}
    decisions: int = 0
    seconds: float = 0.0
    peak_memory: int = 0
    first_fault: FirstFault | None = None
    log: str = ""

    def add(self, result: BotResult) -> None:
        self.wins += result.wins
        self.decisions += result.usage.decisions
        self.seconds += result.usage.seconds
        self.peak_memory = max(self.peak_memory, result.usage.peak_memory)
        self.log = excerpt(self.log + result.log, lines=_LOG_KEPT, characters=_LOG_KEPT)
        for reason, count in result.fault_counts.items():
            self.faults[reason] = self.faults.get(reason, 0) + count
        if result.faults and not self.first_fault:
            self.first_fault = FirstFault(**vars(result.faults[0]))


def play_in_shares(
    setup: PlaySetup, spec: MatchSpec, games: int, show: ProgressCallback
) -> Generator[MatchResult, None, None]:
    """Play games at one table, shared out among the jobs, and yield each match's result."""
    pool = setup.pool(spec.table)
    share = max(math.ceil(games / pool.jobs), _MIN_SHARE)
    size = min(share, games_per_match(setup.rules, spec.table.seats))
    matches = (
        spec._replace(first=start + 1, games=min(size, games - start))
        for start in range(0, games, size)
    )
    return play_series(pool, matches, lambda done: show(done, games))


def play_series(
    pool: MatchPool,
    matches: Iterable[MatchSpec],
    progress: Callable[[float], None] = lambda games: None,
) -> Generator[MatchResult, None, None]:
    """Play matches, yield results in order, and close the pool. Close the generator to stop."""
    pending: deque[Block] = deque()
    finished = 0

    def oldest() -> MatchResult:
        nonlocal finished
        while not (outcomes := pending[0].take()):
            progress(finished + sum(sum(block.progress.values()) for block in pending))
        pending.popleft().close()
        finished += len((result := result_of(outcomes[0])).winners)
        progress(finished + sum(sum(block.progress.values()) for block in pending))
        return result

    with pool:
        for match in matches:
            pending.append(pool.submit({0: match}))
            if len(pending) > 2 * pool.jobs:
                yield oldest()
        while pending:
            yield oldest()
