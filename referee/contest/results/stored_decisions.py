"""A tournament's decisions as CSV."""

from collections.abc import Iterator, Sequence

from referee.contest.core.access import Caller
from referee.contest.core.arena import Arena
from referee.contest.results.export import stored_replays
from referee.contest.results.stored_games import version_ids
from referee.contest.store import results
from referee.contest.store.tables import Tournament
from referee.contest.tournaments.lifecycle import reading_results
from referee.play.replay.decisions import csv_chunks
from referee.play.replay.replay import Replay

_MATCHES_AT_ONCE = 500


def export_decisions(arena: Arena, caller: Caller, name: str, bot: str | None) -> Iterator[str]:
    """Of every bot, or of one. It has the notes of the caller's own bots."""
    caller.require_authenticated()
    with reading_results(arena, caller, name) as (session, tournament):
        versions = None if bot is None else version_ids(session, tournament, bot)
    return csv_chunks(_replays(arena, caller, tournament, versions), bot)


def _replays(
    arena: Arena, caller: Caller, tournament: Tournament, versions: Sequence[int] | None
) -> Iterator[Replay]:
    ids = [0]
    while ids:
        with arena.database.read() as session:
            ids = results.played_after(session, tournament, versions, ids[-1], _MATCHES_AT_ONCE)
        for id in ids:
            yield from stored_replays(arena, tournament, id, caller)
