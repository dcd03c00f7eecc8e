"""Unrated games, split into matches that run side by side and come back in order."""

import math
import secrets
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from pydantic import BaseModel

from arena_sdk import Rules
from referee.common.errors import InputError, PlatformError, Remedy
from referee.common.limits import Limits
from referee.common.text import Notify, ProgressCallback, excerpt
from referee.common.ticks import no_tick
from referee.play import cache
from referee.play.match.connection import Connection
from referee.play.match.deals import deal_key, make_seed
from referee.play.match.pool import MatchPool
from referee.play.match.sizing import games_per_match
from referee.play.match.spec import BotResult, MatchBot, MatchProgress, MatchResult, MatchSpec
from referee.play.sandbox.base import SHARED, BotFailure, PreparedBot, SandboxProvider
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
        key, people = deal_key(make_seed(self.seed)), len(self.participants) - len(lineup)
        return MatchSpec(self.rules, self.limits, lineup, key, first=1, games=1, other_seats=people)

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
        prepared = self.provider.prepare(bundle, self.limits, participant.pins, group=group)
        if participant.attributes:
            launch = prepared.launch.with_attributes(attributes.encode(participant.attributes))
            prepared = replace(prepared, launch=launch)
        if participant.attributes or participant.kind == "class":
            self._require_start(prepared)
        return prepared

    def _require_start(self, prepared: PreparedBot) -> None:
        """Only its own process can tell that an attribute is misspelt. That is no lost game."""
        with closing(prepared.start(self.limits)) as sandbox:
            try:
                Connection(sandbox).start(self.rules, 2, no_tick)
            except BotFailure as failure:
                sandbox.check_platform()
                raise InputError(str(failure)) from None

    def close(self) -> None:
        """Trim the cache and remove these bots' images, or each edit would leave one behind."""
        cache.keep_to_budget()
        with suppress(PlatformError):
            self.provider.remove_images(self.image_group)

    def pool(self, seats: int) -> MatchPool:
        return MatchPool.sized(self.provider, self.jobs, self.limits, seats)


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
        self.decisions += result.decisions
        self.seconds += result.seconds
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
    pool = setup.pool(len(spec.lineup))
    share = max(math.ceil(games / pool.jobs), _MIN_SHARE)
    size = min(share, games_per_match(setup.rules, len(spec.lineup) + spec.other_seats))
    matches = (
        replace(spec, first=start + 1, games=min(size, games - start))
        for start in range(0, games, size)
    )
    return play_series(pool, matches, lambda done: show(done, games))


def play_series(
    pool: MatchPool,
    matches: Iterable[MatchSpec],
    progress: Callable[[float], None] = lambda games: None,
) -> Generator[MatchResult, None, None]:
    """Play matches, yield results in order, and close the pool. Close the generator to stop."""
    pending: deque[tuple[int, Future[MatchResult]]] = deque()
    # By a match's place in the series.
    in_play: dict[int, float] = {}
    finished = 0

    def note(place: int, so_far: MatchProgress) -> None:
        in_play[place] = so_far.games

    def oldest() -> MatchResult:
        nonlocal finished
        place, future = pending.popleft()
        while not wait([future], timeout=0.1).done:
            progress(finished + sum(in_play.copy().values()))
        in_play.pop(place, None)
        finished += len(future.result().winners)
        progress(finished + sum(in_play.copy().values()))
        return future.result()

    with ThreadPoolExecutor(pool.jobs) as threads, pool:
        for place, match in enumerate(matches):
            pending.append((place, threads.submit(pool.play, match, partial(note, place))))
            if len(pending) > 2 * pool.jobs:
                yield oldest()
        while pending:
            yield oldest()
