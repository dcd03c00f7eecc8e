"""From a tournament's entries to the matches that it still needs."""

import math
from collections import defaultdict

from sqlmodel import Session

from referee.core.arena import Arena
from referee.errors import InputError
from referee.store import matches, queue, tournaments
from referee.store.matches import MatchPlan
from referee.store.tables import DONE, FAILED, WAITING, Tournament
from referee.tournament import schedule
from referee.tournament.reports import Progress

MAX_ENTRIES = 1000
MAX_MATCHES = 1_000_000


def check_size(tournament: Tournament, entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(f"A tournament may have at most {MAX_ENTRIES:,} entries.")
    each = math.ceil(tournament.games_per_lineup / tournament.games_per_match)
    if (total := schedule.lineup_count(entries, tournament.seats) * each) > MAX_MATCHES:
        raise InputError(
            f"{entries} entries at {tournament.games_per_lineup:,} games a lineup would make "
            f"{total:,} matches. A tournament may have at most {MAX_MATCHES:,}."
        )


def _is_stale(tournament: Tournament) -> bool:
    return tournament.revision != tournament.scheduled_revision


def plan(arena: Arena, tournament_id: int) -> None:
    """Store the matches that are missing. On PostgreSQL, also queue all that wait."""
    with arena.database.write() as session:
        tournament = session.get_one(Tournament, tournament_id)
        matches.add(session, tournament, _unplanned(session, tournament))
        tournament.scheduled_revision = tournament.revision
        if arena.database.is_postgres:
            queue.add_matches(session, list(matches.active(session, tournament, WAITING)))


def catch_up(arena: Arena) -> None:
    """Plan each tournament that has changed, or whose waiting matches have no job in the queue."""
    with arena.database.read() as session:
        ran_dry = arena.database.is_postgres and not queue.has_matches(session)
        due = [
            each.id
            for each in tournaments.list_all(session)
            if _is_stale(each) or (ran_dry and matches.any_waiting(session, each))
        ]
    for id in due:
        plan(arena, id)


def progress(session: Session, tournament: Tournament, version_id: int | None = None) -> Progress:
    """Of the whole round robin, or of one entry's matches."""
    counts = matches.counts(session, tournament, version_id)
    to_come = [
        slot.games
        for slot in _unplanned(session, tournament)
        if version_id is None or version_id in slot.lineup
    ]
    return Progress(
        matches=sum(count.matches for count in counts.values()) + len(to_come),
        matches_done=counts[DONE].matches,
        matches_failed=counts[FAILED].matches,
        games=sum(count.games for count in counts.values()) + sum(to_come),
        games_done=counts[DONE].games,
    )


def _unplanned(session: Session, tournament: Tournament) -> list[MatchPlan]:
    """Planning waits until play, since a field that is known whole gets a more even schedule."""
    if not _is_stale(tournament):
        return []
    ids = [entry.id for entry in tournaments.entries(session, tournament)]
    numbers = {id: number for number, id in enumerate(ids)}
    covered: defaultdict[schedule.Lineup, list[tuple[int, int]]] = defaultdict(list)
    for slot in matches.active(session, tournament).values():
        covered[tuple(numbers[id] for id in slot.lineup)].append((slot.first, slot.games))
    return [
        MatchPlan(tuple(ids[number] for number in lineup), first, games)
        for lineup in schedule.choose_lineups(len(ids), tournament.seats, covered)
        for first, games in schedule.missing_games(
            covered.get(lineup, ()), tournament.games_per_lineup, tournament.games_per_match
        )
    ]
