"""Play one scheduled match and store it: once, however often this runs."""

from dataclasses import asdict

from referee.core.arena import Arena
from referee.core.lookup import limits_of, rules_of
from referee.core.retrying import Outage, with_retries
from referee.errors import PlatformError
from referee.match.deals import deal_key
from referee.match.pool import MatchPool
from referee.match.spec import GamesCallback, MatchBot, MatchResult, MatchSpec
from referee.results.rating_history import record_if_finished
from referee.results.stored_games import lineup_of
from referee.store import matches, results
from referee.store.tables import WAITING, Match, Tournament


def run_match(
    arena: Arena, pool: MatchPool, match_id: int, progress: GamesCallback = lambda games: None
) -> None:
    """Raises `PlatformError` if the match was set aside, or `Outage` if it still waits."""

    def play() -> MatchResult | None:
        spec = _spec(arena, match_id)
        return pool.play(spec, progress) if spec else None

    try:
        if result := with_retries(arena, pool, play):
            with_retries(arena, pool, lambda: _store(arena, match_id, result))
    except Outage:
        raise
    except PlatformError as error:
        set_aside(arena, match_id, str(error))
        raise PlatformError(f"Match {match_id} was set aside: {error}") from error


def set_aside(arena: Arena, match_id: int, error: str) -> None:
    with arena.database.write(shared_lock=True) as session:
        matches.set_aside(session, match_id, error)


def _spec(arena: Arena, match_id: int) -> MatchSpec | None:
    with arena.database.read() as session:
        match = session.get(Match, match_id)
        if not match or match.state != WAITING:
            return None
        tournament = session.get_one(Tournament, match.tournament_id)
        lineup = lineup_of(session, match)
    return MatchSpec(
        rules_of(tournament),
        limits_of(tournament),
        tuple(MatchBot(f"{tournament.id} {bot.id}", arena.prepare(bot)) for bot in lineup),
        deal_key(tournament.seed, [(bot.name, bot.number) for bot in lineup]),
        match.first,
        match.games,
    )


def _store(arena: Arena, match_id: int, result: MatchResult) -> None:
    participants = [
        results.ParticipantResult(
            bot.wins, bot.fault_counts, bot.log, [asdict(fault) for fault in bot.faults]
        )
        for bot in result.bots
    ]
    with arena.database.write(shared_lock=True) as session:
        if not results.commit(session, match_id, participants, result.record):
            return
        tournament_id = session.get_one(Match, match_id).tournament_id
    record_if_finished(arena, tournament_id)
