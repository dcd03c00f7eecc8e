"""A whole tournament as lines of JSON, which `verify` can check with no database."""

import base64
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field
from sqlmodel import Session

from referee.common.errors import Forbidden
from referee.contest.core.access import ANONYMOUS, Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.timestamps import to_datetime
from referee.contest.results.reports import Standings
from referee.contest.results.snapshots import Snapshot
from referee.contest.results.standings import whole_standings
from referee.contest.results.stored_games import replays_of
from referee.contest.store import results, tournaments
from referee.contest.store.tables import Tournament
from referee.contest.tournaments.lifecycle import describe, luck_model_of, reading_results
from referee.contest.tournaments.reports import RematchReport, TournamentReport
from referee.contest.tournaments.visibility import seed_seen_by
from referee.play.replay.files import json_line
from referee.play.replay.replay import Replay

# By scoring. Luck has its own format, since a reader of format 1 would refit the standings by wins.
HEADER_FORMATS = {"wins": 1, "luck": 2}


class ExportedMatch(BaseModel):
    id: int
    lineup: list[tuple[str, int]]
    first: int
    games: int
    wins: list[int]
    luck: list[float] | None = Field(default=None, description="Summed over its games.")


class Header(TournamentReport):
    """An export's first line. It also lists replaced versions' matches, which do not count."""

    standings: Standings
    matches: list[ExportedMatch]
    withdrawn: list[str] = Field(default=[], description="Bots that had an entry, and have none.")
    luck_model: str | None = Field(default=None, description="In base64.")
    rematches: list[RematchReport] = Field(default=[], description="Games that were played again.")
    erased: list[str] = Field(default=[], description="Bots that lost their names, even past ones.")


def header_of(session: Session, tournament: Tournament, reader: Caller) -> Header:
    """Build an export's header. Exports are for sharing, so it leaves out owners, and only them."""
    if tournament.hidden and not reader.organiser:
        raise Forbidden(f"{tournament.name} is hidden, and its export holds or will hold its seed.")
    entries = tournaments.entries(session, tournament, past=True)
    versions = {entry.id: (entry.name, entry.number) for entry in entries}
    model = luck_model_of(session, tournament)
    matches = [
        ExportedMatch(
            id=match.id,
            lineup=[versions[id] for id in match.lineup],
            first=match.first,
            games=match.games,
            wins=match.wins,
            luck=_total_luck(match) if model else None,
        )
        for match in results.played(session, tournament)
    ]
    report = describe(session, tournament, ANONYMOUS.within(reader.course))
    report.seed = seed_seen_by(reader, tournament)
    return Header(
        **dict(report),
        standings=whole_standings(tournament, Snapshot.take(session, tournament), ANONYMOUS),
        matches=matches,
        withdrawn=sorted({e.name for e in entries} - {e.name for e in report.entries}),
        luck_model=base64.b64encode(model).decode() if model else None,
        rematches=[
            RematchReport(
                bot=versions[each.version_id][0],
                version=versions[each.version_id][1],
                games=each.games,
                time=to_datetime(each.created),
            )
            for each in tournaments.rematches(session, tournament)
        ],
        erased=sorted({entry.name for entry in entries if entry.erased}),
    )


def _total_luck(match: results.PlayedMatch) -> list[float]:
    totals = results.unpack_sums([match.luck_sums], len(match.lineup))[0, 0]
    return [round(total, 5) for total in totals.tolist()]


def stored_replays(
    arena: Arena, tournament: Tournament, match_id: int, reader: Caller = ANONYMOUS
) -> list[Replay]:
    with arena.database.read() as session:
        return list(replays_of(session, tournament, match_id, reader))


@operation(
    "GET", "/tournaments/{tournament}/export", who=Role.USER, media_type="application/x-ndjson"
)
def export(arena: Arena, caller: Caller, tournament: str) -> Iterator[str]:
    """Stream the tournament and then each replay, one JSON object a line."""
    with reading_results(arena, caller, tournament) as (session, found):
        return _lines(arena, found, header_of(session, found, caller))


def _lines(arena: Arena, tournament: Tournament, header: Header) -> Iterator[str]:
    kind = {"kind": "tournament", "format": HEADER_FORMATS[header.scoring]}
    # The phase depends on the time, and a tournament's export should not.
    unused: dict[str, Any] = {"phase": True}
    unused |= {} if header.luck_model else {"matches": {"__all__": {"luck"}}}
    yield json_line(kind | header.model_dump(mode="json", exclude=unused))
    for match in header.matches:
        yield "".join(json_line(r.to_json()) for r in stored_replays(arena, tournament, match.id))
