"""Have a block of scheduled matches played, and store each: once, however often this runs."""

import threading
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict

from referee.common.errors import PlatformError
from referee.common.text import plural
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import limits_of, rules_of
from referee.contest.dispatch.job import Task, entry_key
from referee.contest.results.rating_history import record_if_finished
from referee.contest.store import bots, matches, notes, results, tournaments
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import Match, Tournament
from referee.play.match.deals import deal_key
from referee.play.match.spec import MatchResult, Table
from referee.play.ratings.luck import luck_sums
from referee.play.tasks.messages import BlockOrder, MatchOrder
from referee.play.tasks.stock import StoredBot, TournamentRef

# Results that come within the first of these times of each other are stored in one transaction.
# While many blocks queue to store, each waits longer, to spend only a share of its time on that.
_STORE_SECONDS, _SLOWEST_STORE_SECONDS, _STORING_SHARE = 0.25, 2.0, 0.02
# With many workers, blocks would otherwise take all the connections, and leave the site none.
_STORING = threading.Lock()


class BlockJob:
    def __init__(self, arena: Arena, task: Task) -> None:
        self._arena = arena
        self._task = task
        self._settled: set[int] = set()
        # Kept across retries, so that a failure to store them does not cost the games.
        self._unstored: dict[int, MatchResult] = {}
        # A bug that kept one result from being stored. It is raised when the others have been.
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
        if order := self._order():
            self._play(order)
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
        self._task.has_settled_any |= bool(ids)

    def _order(self) -> BlockOrder | None:
        """Describe the matches that still wait, if there are any."""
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
            return None
        self._settle(left - plans.keys())
        table = Table(rules_of(tournament), tournament.seats, limits_of(tournament), model)
        self._tournament_id, self._log_size = tournament.id, table.limits.log_size
        keys = {id: entry_key(tournament.id, id) for id in versions}
        ordered = {}
        for id in filter(plans.__contains__, self._task.job.ids):
            plan = plans[id]
            players = [(versions[each].name, versions[each].number) for each in plan.lineup]
            lineup = tuple(keys[each] for each in plan.lineup)
            deals = deal_key(tournament.seed, players)
            ordered[id] = MatchOrder(lineup, deals, plan.first, plan.games)
        assert self._task.host
        return BlockOrder(
            TournamentRef(tournament.id, tournament.name, tournament.engine_form),
            table,
            {keys[id]: _stored_bot(version) for id, version in versions.items()},
            ordered,
            self._task.host.index,
            self._task.job.matches_to_come,
        )

    def _play(self, order: BlockOrder) -> None:
        task, pending, next_store = self._task, set(order.matches), 0.0
        assert task.host
        with closing(task.host.executor.start(order)) as running:
            while not running.is_over:
                task.tick()
                if unwanted := pending - task.ids:
                    running.drop(unwanted)
                played = running.take()
                pending -= unwanted | played.keys()
                self._unstored |= played
                if self._unstored and (started := time.monotonic()) > next_store:
                    self._store()
                    pause = max((time.monotonic() - started) / _STORING_SHARE, _STORE_SECONDS)
                    next_store = time.monotonic() + min(pause, _SLOWEST_STORE_SECONDS)
        self._store()
        running.outcome()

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
            with _STORING, self._arena.database.write(shared_lock=True) as session:
                results.commit(session, packed, self._log_size)
            self._settle(set(played))


def _stored_bot(version: BotVersion) -> StoredBot:
    pins = tuple(version.pins.split())
    return StoredBot(version.name, version.owner, version.digest, pins, version.house)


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
    noted = [notes.pack(bot.notes, bot.printed, log_size) for bot in result.bots]
    return results.FinishedMatch(participants, result.record, sums, noted)
