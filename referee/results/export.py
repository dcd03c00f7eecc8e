"""A whole tournament as lines of JSON, which `verify` can check with no database."""

from collections.abc import Iterator

from pydantic import BaseModel, Field
from sqlmodel import Session

from referee.core.access import ANONYMOUS, Caller
from referee.core.arena import Arena
from referee.replay.files import json_line
from referee.replay.replay import FORMAT, Replay
from referee.results.reports import Standings
from referee.results.standings import Snapshot, standings
from referee.results.stored_games import replays_of
from referee.store import results, tournaments
from referee.store.tables import Tournament
from referee.tournament.lifecycle import describe, reading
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
    withdrawn: list[str] = Field(default=[], description="Bots that had an entry, and have none.")


def header_of(session: Session, tournament: Tournament) -> Header:
    """Exports are meant to be shared, so they name no owners."""
    entries = tournaments.entries(session, tournament, past=True)
    versions = {entry.id: (entry.name, entry.number) for entry in entries}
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
    report = describe(session, tournament, ANONYMOUS)
    return Header(
        **dict(report),
        standings=standings(tournament, Snapshot.take(session, tournament), ANONYMOUS),
        matches=matches,
        withdrawn=sorted({e.name for e in entries} - {e.name for e in report.entries}),
    )


def stored_replays(arena: Arena, tournament: Tournament, match_id: int) -> list[Replay]:
    with arena.database.read() as session:
        return replays_of(session, tournament, match_id)


def export(arena: Arena, caller: Caller, name: str) -> Iterator[str]:
    """The header, and then each match's lines as one chunk."""
    caller.require_authenticated()
    with reading(arena, caller, name) as (session, tournament):
        return _lines(arena, tournament, header_of(session, tournament))


def _lines(arena: Arena, tournament: Tournament, header: Header) -> Iterator[str]:
    yield json_line({"kind": "tournament", "format": FORMAT, **header.model_dump(mode="json")})
    for match in header.matches:
        yield "".join(json_line(r.to_json()) for r in stored_replays(arena, tournament, match.id))
