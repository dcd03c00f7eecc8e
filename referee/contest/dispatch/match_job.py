"""Play one scheduled match and store it: once, however often this runs."""

from dataclasses import asdict

from sqlmodel import Session

from referee.contest.core.arena import Arena
from referee.contest.core.engine_form import in_tournaments_form
from referee.contest.core.lookup import limits_of, rules_of
from referee.contest.dispatch.job import Task
from referee.contest.results.rating_history import record_if_finished
from referee.contest.results.stored_games import lineup_of
from referee.contest.store import matches, notes, results, tournaments
from referee.contest.store.tables import WAITING, Match, Tournament
from referee.play.match.deals import deal_key
from referee.play.match.pool import MatchPool
from referee.play.match.spec import MatchBot, MatchResult, MatchSpec
from referee.play.ratings.luck import luck_sums


class MatchJob:
    def __init__(self, arena: Arena, pool: MatchPool, task: Task) -> None:
        self.name = f"Match {task.job.id}"
        self._arena = arena
        self._pool = pool
        self._task = task
        # Kept across retries, so that a failure to store it does not cost the games.
        self._result: MatchResult | None = None
        self._tournament_id = self._log_size = 0

    def run(self) -> None:
        if not self._result and (spec := self._spec()):
            self._result = self._task.play(self._pool, spec)
        if self._result:
            self._store(self._result)

    def set_aside(self, reason: str) -> None:
        with self._arena.database.write(shared_lock=True) as session:
            matches.set_aside(session, self._task.job.id, reason)

    def _spec(self) -> MatchSpec | None:
        task = self._task
        with self._arena.database.read() as session:
            match = session.get(Match, task.job.id)
            if not match or match.state != WAITING:
                return None
            tournament = session.get_one(Tournament, match.tournament_id)
            if tournament.deleted:
                return None
            lineup = lineup_of(session, match)
            model = tournaments.luck_model(session, tournament)
        self._tournament_id, self._log_size = tournament.id, limits_of(tournament).log_size
        provider, bots = self._arena.provider_for(lineup), []
        for version, job_bot in zip(lineup, task.job.bots, strict=True):
            task.waiting_on = (job_bot,)
            prepared = self._arena.prepare(provider, version, task.tick)
            # No house bot searches, so the form makes no difference to one.
            if not version.house:
                prepared = in_tournaments_form(self._arena, tournament, prepared)
            bots.append(
                MatchBot(f"{type(provider).__name__} {tournament.id} {version.id}", prepared)
            )
        task.waiting_on = task.job.bots
        return MatchSpec(
            rules_of(tournament),
            limits_of(tournament),
            tuple(bots),
            deal_key(tournament.seed, [(version.name, version.number) for version in lineup]),
            match.first,
            match.games,
            luck_model=model,
        )

    def _store(self, result: MatchResult) -> None:
        packed = [notes.pack(bot.notes, self._log_size) for bot in result.bots]
        with self._arena.database.write(shared_lock=True) as session:
            if not store_result(session, self._task.job.id, result):
                return
            notes.add(session, self._task.job.id, packed, self._log_size)
        record_if_finished(self._arena, self._tournament_id)


def store_result(session: Session, match_id: int, result: MatchResult) -> bool:
    """Store a match's result. Return False if it has one already, or is no longer wanted."""
    participants = [
        results.ParticipantResult(
            bot.wins, bot.fault_counts, bot.log, list(map(asdict, bot.faults))
        )
        for bot in result.bots
    ]
    luck = result.luck
    sums = None if luck is None else results.pack_sums(luck_sums(result.winners, luck))
    return results.commit(session, match_id, participants, result.record, sums)
