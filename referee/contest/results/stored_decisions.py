"""A tournament's decisions as CSV."""

from collections.abc import Iterator, Sequence

from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.results.export import stored_replays
from referee.contest.results.stored_games import version_ids
from referee.contest.store import results
from referee.contest.store.tables import Tournament
from referee.contest.tournaments.lifecycle import reading_results
from referee.play.replay.decisions import csv_chunks
from referee.play.replay.replay import Replay

_MATCHES_AT_ONCE = 500


@operation("GET", "/tournaments/{tournament}/decisions", who=Role.USER, media_type="text/csv")
def decisions(
    arena: Arena, caller: Caller, tournament: str, bot: str | None = None
) -> Iterator[str]:
    """Stream a row of CSV for each decision, of any bot or of one, with the caller's notes."""
    with reading_results(arena, caller, tournament) as (session, found):
        versions = None if bot is None else version_ids(session, found, bot)
    return csv_chunks(_replays(arena, caller, found, versions), bot)


def _replays(
    arena: Arena, caller: Caller, tournament: Tournament, versions: Sequence[int] | None
) -> Iterator[Replay]:
    ids = [0]
    while ids:
        with arena.database.read() as session:
            ids = results.played_after(session, tournament, versions, ids[-1], _MATCHES_AT_ONCE)
        for id in ids:
            yield from stored_replays(arena, tournament, id, caller)
