"""Play a block of scheduled matches, and store each: once, however often this runs."""

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict

from referee.common.errors import PlatformError, Rejected
from referee.common.text import plural
from referee.contest.core.arena import Arena
from referee.contest.core.engine_form import in_tournaments_form
from referee.contest.core.lookup import limits_of, rules_of
from referee.contest.dispatch.job import Task, entry_key
from referee.contest.results.rating_history import record_if_finished
from referee.contest.store import bots, matches, notes, results, tournaments
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import Match, Tournament
from referee.play.match.deals import deal_key
from referee.play.match.spec import MatchBot, MatchResult, MatchSpec, Table
from referee.play.ratings.luck import luck_sums
from referee.play.sandbox.base import SandboxProvider

# Results that come within this time of each other are stored in one transaction.
_STORE_SECONDS = 0.25


class BlockJob:
    """A failure that concerns only some matches is raised when all the others have been stored."""

    def __init__(self, arena: Arena, task: Task) -> None:
        self._arena = arena
        self._task = task
        self._settled: set[int] = set()
        # Kept across retries, so that a failure to store them does not cost the games.
        self._unstored: dict[int, MatchResult] = {}
        self._failure: Exception | None = None
        self._tournament_id = self._log_size = 0

    @property
    def name(self) -> str:
        first, *others = sorted(self._left()) or self._task.job.ids[:1]
        return (
            f"Match {first}, with {plural(len(others), 'other')}," if others else f"Match {first}"
        )

    def run(self) -> None:
        self._failure = None
        self._store()
        if specs := self._specs():
            self._play(specs)
        if self._tournament_id:
            record_if_finished(self._arena, self._tournament_id)
        if self._failure:
            raise self._failure

    def set_aside(self, reason: str) -> None:
        with self._arena.database.write(shared_lock=True) as session:
            matches.set_aside(session, self._left(), reason)

    def _left(self) -> set[int]:
        return set(self._task.ids) - self._settled

    def _settle(self, ids: set[int]) -> None:
        self._settled |= ids
        self._task.settled.extend(ids)

    def _specs(self) -> dict[int, MatchSpec]:
        """Of the matches that still wait, and whose bots could be prepared."""
        left = self._left() - self._unstored.keys()
        with self._arena.database.read() as session:
            if plans := matches.waiting_among(session, left):
                tournament_id = session.get_one(Match, next(iter(plans))).tournament_id
                tournament = session.get_one(Tournament, tournament_id)
                version_ids = list({id for plan in plans.values() for id in plan.lineup})
                versions = {version.id: version for version in bots.by_id(session, version_ids)}
                model = tournaments.luck_model(session, tournament)
        if not plans or tournament.deleted:
            self._settle(left)
            return {}
        self._settle(left - plans.keys())
        table = Table(rules_of(tournament), tournament.seats, limits_of(tournament), model)
        self._tournament_id, self._log_size = tournament.id, table.limits.log_size
        specs, ready = {}, dict[tuple[SandboxProvider, int], MatchBot | None]()
        for id in filter(plans.__contains__, self._task.job.ids):
            lineup = [versions[version_id] for version_id in plans[id].lineup]
            provider = self._arena.provider_for(lineup)
            for version in lineup:
                if (provider, version.id) not in ready:
                    ready[provider, version.id] = self._prepare(provider, tournament, version)
            seated = tuple(filter(None, (ready[provider, version.id] for version in lineup)))
            if len(seated) == len(lineup):
                key = deal_key(tournament.seed, [(each.name, each.number) for each in lineup])
                specs[id] = MatchSpec(table, seated, key, plans[id].first, plans[id].games)
        return specs

    def _prepare(
        self, provider: SandboxProvider, tournament: Tournament, version: BotVersion
    ) -> MatchBot | None:
        try:
            prepared = self._arena.prepare(provider, version, self._task.tick)
        except (PlatformError, Rejected, OSError) as error:
            self._failure = self._failure or error
            return None
        # No house bot searches, so the form makes no difference to one.
        if not version.house:
            prepared = in_tournaments_form(self._arena, tournament, prepared)
        return MatchBot(entry_key(tournament.id, version.id), prepared)

    def _play(self, specs: Mapping[int, MatchSpec]) -> None:
        task, stored_at = self._task, 0.0
        assert task.host
        with closing(task.host.submit(specs)) as task.block:
            while task.block.pending:
                task.tick()
                task.block.drop(task.block.pending - task.ids)
                for id, outcome in task.block.take().items():
                    if isinstance(outcome, Exception):
                        self._failure = self._failure or outcome
                    else:
                        self._unstored[id] = outcome
                if self._unstored and time.monotonic() > stored_at + _STORE_SECONDS:
                    self._store()
                    stored_at = time.monotonic()
        self._store()

    def _store(self) -> None:
        try:
            self._store_together(self._unstored)
        except (PlatformError, OSError):
            raise
        except Exception:
            # A bug that one result meets must not cost the others.
            for id, result in self._unstored.items():
                try:
                    self._store_together({id: result})
                except (PlatformError, OSError):
                    raise
                except Exception as error:
                    self._failure = error
        self._unstored = {}

    def _store_together(self, played: Mapping[int, MatchResult]) -> None:
        if played:
            packed = {id: pack_result(result, self._log_size) for id, result in played.items()}
            with self._arena.database.write(shared_lock=True) as session:
                results.commit(session, packed, self._log_size)
            self._settle(set(played))


def pack_result(result: MatchResult, log_size: int) -> results.FinishedMatch:
    """Put a match's result into the form in which it is stored."""
    participants = [
        results.ParticipantResult(
            bot.wins, bot.fault_counts, bot.log, list(map(asdict, bot.faults))
        )
        for bot in result.bots
    ]
    luck = result.luck
    sums = None if luck is None else results.pack_sums(luck_sums(result.winners, luck))
    noted = [notes.pack(bot.notes, log_size) if bot.notes else b"" for bot in result.bots]
    return results.FinishedMatch(participants, result.record, sums, noted)
