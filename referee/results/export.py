"""A whole tournament as lines of JSON, which `verify` can check with no database."""

from collections.abc import Iterator

from pydantic import BaseModel

from referee.core.access import ANONYMOUS, Caller
from referee.core.arena import Arena
from referee.replay.files import json_line
from referee.replay.replay import FORMAT, Replay
from referee.results.reports import Standings
from referee.results.standings import Snapshot, standings
from referee.results.stored_games import replays_of
from referee.store import results, tournaments
from referee.store.tables import Tournament
from referee.tournament.lifecycle import describe, open_tournament
from referee.tournament.reports import TournamentReport


class ExportedMatch(BaseModel):
    id: int
    lineup: list[tuple[str, int]]
    first: int
    games: int
    wins: list[int]


class Header(TournamentReport):
    """Its matches include those of replaced versions, which do not count in the standings."""

    standings: Standings
    matches: list[ExportedMatch]


def header_of(arena: Arena, tournament: Tournament) -> Header:
    """Exports are meant to be shared, so they name no owners."""
    with arena.database.read() as session:
        tournament = session.get_one(Tournament, tournament.id)
        versions = {
            v.id: (v.name, v.number) for v in tournaments.entries(session, tournament, True)
        }
        matches = [
            ExportedMatch(
                id=match.id,
                lineup=[versions[id] for id in match.lineup],
                first=match.first,
                games=match.games,
                wins=match.wins,
            )
            for match in results.played(session, tournament)
        ]
        return Header(
            **dict(describe(session, tournament, ANONYMOUS)),
            standings=standings(tournament, Snapshot.take(session, tournament), ANONYMOUS),
            matches=matches,
        )


def stored_replays(arena: Arena, tournament: Tournament, match_id: int) -> list[Replay]:
    with arena.database.read() as session:
        return replays_of(session, tournament, match_id)


def export(arena: Arena, caller: Caller, name: str) -> Iterator[str]:
    """The header, and then each match's lines as one chunk."""
    caller.require_authenticated()
    return _lines(arena, open_tournament(arena, caller, name))


def _lines(arena: Arena, tournament: Tournament) -> Iterator[str]:
    header = header_of(arena, tournament)
    yield json_line({"kind": "tournament", "format": FORMAT, **header.model_dump(mode="json")})
    for match in header.matches:
        yield "".join(json_line(r.to_json()) for r in stored_replays(arena, tournament, match.id))
