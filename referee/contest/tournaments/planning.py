"""From a tournament's entries to the matches that it still needs.

Planning waits until play, since a field that is known whole gets a more even schedule. It works
from a snapshot, outside the write lock, and stores its matches in short transactions.
"""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable

from sqlmodel import Session

from referee.common.errors import InputError
from referee.common.limits import MAX_GAMES
from referee.contest.core.arena import Arena
from referee.contest.store import matches, tournaments
from referee.contest.store.matches import Count, MatchPlan
from referee.contest.store.tables import DONE, FAILED, Tournament
from referee.contest.tournaments import schedule
from referee.contest.tournaments.reports import Progress

MAX_ENTRIES = 1000
MAX_MATCHES = 1_000_000
_MATCHES_PER_INSERT = 200
_MATCHES_PER_DELETE = 2000
_LOCK_SECONDS = 0.25
# A writer that waits for SQLite's lock tries again only every 100 ms.
UNLOCKED_SECONDS = 0.12
# Past this many unplanned matches, `progress` estimates them, so that no reader waits for a plan.
_MAX_COUNTED = 2000


def check_size(tournament: Tournament, entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(f"A tournament may have at most {MAX_ENTRIES:,} entries.")
    each = _matches_for(tournament, tournament.games_per_lineup)
    if (total := schedule.lineup_count(entries, tournament.seats) * each) > MAX_MATCHES:
        raise InputError(
            f"{entries} entries at {tournament.games_per_lineup:,} games a lineup would make "
            f"{total:,} matches. A tournament may have at most {MAX_MATCHES:,}."
        )


def most_games(tournament: Tournament, entries: int) -> int:
    """Work out the most games a lineup that `check_size` allows."""
    each = MAX_MATCHES // schedule.lineup_count(entries, tournament.seats)
    return min(max(each, 1) * tournament.games_per_match, MAX_GAMES)


def is_settling(tournament: Tournament) -> bool:
    """Say whether the tournament has a precision that may still call for another round."""
    return tournament.precision is not None and tournament.settled_revision != tournament.revision


def is_planned(tournament: Tournament) -> bool:
    return tournament.revision == tournament.scheduled_revision


def plan(arena: Arena, tournament_id: int, sleep: Callable[[float], None] = time.sleep) -> None:
    """Store the matches that are missing. It is safe to stop at any moment, or to run twice."""
    while True:
        with arena.database.read() as session:
            tournament = session.get_one(Tournament, tournament_id)
            if is_planned(tournament):
                return
            has_surplus = tournament.uneven and matches.any_surplus(session, tournament)
            newest: int | None = None if has_surplus else matches.newest_id(session)
            missing = deque(() if has_surplus else _unplanned(session, tournament))
        while has_surplus and _delete_some(arena, tournament_id):
            sleep(UNLOCKED_SECONDS)
        while newest is not None:
            with arena.database.write() as session:
                newest = _store_some(session, tournament, missing, newest)
            if missing:
                sleep(UNLOCKED_SECONDS)


def _delete_some(arena: Arena, tournament_id: int) -> bool:
    """Of the matches that fewer games per lineup have made needless. Says if more may be left."""
    with arena.database.write() as session:
        tournament = session.get_one(Tournament, tournament_id)
        deleted = matches.delete_surplus(session, tournament, _MATCHES_PER_DELETE)
    return deleted == _MATCHES_PER_DELETE


def _store_some(
    session: Session, snapshot: Tournament, missing: deque[MatchPlan], newest: int
) -> int | None:
    """Store matches until time is up. Returns the newest id if the same plan should go on."""
    give_up = time.monotonic() + _LOCK_SECONDS
    tournament = session.get_one(Tournament, snapshot.id)
    if matches.any_after(session, tournament, newest):
        # Another process has planned since the snapshot, so ours could overlap with its matches.
        return None
    if tournament.games_per_lineup < snapshot.games_per_lineup:
        return None
    entered = tournaments.entered_ids(session, tournament)
    while missing:
        batch = [missing.popleft() for _ in range(min(len(missing), _MATCHES_PER_INSERT))]
        matches.add(session, tournament, [m for m in batch if entered.issuperset(m.lineup)])
        if missing and time.monotonic() > give_up:
            return matches.newest_id(session)
    tournament.scheduled_revision = max(tournament.scheduled_revision, snapshot.revision)
    return None


def progress(session: Session, tournament: Tournament, version_id: int | None = None) -> Progress:
    """Count the played and unplayed matches of the whole round robin, or of one entry."""
    counts = matches.counts(session, tournament, version_id)
    planned_games = sum(count.games for count in counts.values())
    to_come = _count_unplanned(session, tournament, version_id, planned_games)
    return Progress(
        matches=sum(count.matches for count in counts.values()) + to_come.matches,
        matches_done=counts[DONE].matches,
        matches_failed=counts[FAILED].matches,
        games=planned_games + to_come.games,
        games_done=counts[DONE].games,
        settling=is_settling(tournament),
    )


def _unplanned(session: Session, tournament: Tournament) -> list[MatchPlan]:
    """Heads-up, only the changed entries' lineups are looked at.

    At larger tables, a change to one entry affects how often the others have met each other.
    """
    ids = [entry.id for entry in tournaments.entries(session, tournament)]
    numbers = {id: number for number, id in enumerate(ids)}
    changed = tournaments.entered_ids(session, tournament, tournament.scheduled_revision)
    is_partial = tournament.seats == 2 and len(changed) < len(ids)
    stored = matches.active(session, tournament, involving=changed if is_partial else None)
    covered: defaultdict[schedule.Lineup, list[tuple[int, int]]] = defaultdict(list)
    for match in stored.values():
        # An erased bot has a new name, so a stored lineup may not be in today's order.
        lineup = tuple(sorted(numbers[id] for id in match.lineup))
        covered[lineup].append((match.first, match.games))
    lineups = (
        schedule.pairs_with(len(ids), {numbers[id] for id in changed})
        if is_partial
        else schedule.choose_lineups(len(ids), tournament.seats, covered)
    )
    return [
        MatchPlan(tuple(ids[number] for number in lineup), first, games)
        for lineup in lineups
        for first, games in schedule.missing_games(
            covered.get(lineup, ()), tournament.games_per_lineup, tournament.games_per_match
        )
    ]


def _count_unplanned(
    session: Session, tournament: Tournament, version_id: int | None, planned_games: int
) -> Count:
    if is_planned(tournament):
        return Count()
    entered = tournaments.entered_ids(session, tournament)
    changed = tournaments.entered_ids(session, tournament, tournament.scheduled_revision)
    due = affected = schedule.lineup_count(len(entered), tournament.seats)
    if tournament.seats == 2:
        affected -= math.comb(len(entered - changed), 2)
    if affected * _matches_for(tournament, tournament.games_per_lineup) <= _MAX_COUNTED:
        plans = _unplanned(session, tournament)
        games = [plan.games for plan in plans if version_id in (None, *plan.lineup)]
        return Count(len(games), sum(games))
    if version_id is not None:
        due = due * tournament.seats // len(entered) if version_id in entered else 0
        affected = due if version_id in changed or tournament.seats > 2 else len(changed)
    return _estimate(tournament, due, min(affected, due), planned_games)


def _estimate(tournament: Tournament, due: int, affected: int, planned_games: int) -> Count:
    """Spread the missing games evenly over the affected lineups, of the `due` in all."""
    games = due * tournament.games_per_lineup - planned_games
    if (tournament.seats > 2 or tournament.uneven) and due:
        # Then `games` is only a lower bound, and clients wait until nothing is to come.
        games = max(games, 1)
    if games <= 0 or not affected:
        return Count()
    lineups = min(affected, games)
    return Count(lineups * _matches_for(tournament, math.ceil(games / lineups)), games)


def _matches_for(tournament: Tournament, games: int) -> int:
    return math.ceil(games / tournament.games_per_match)
