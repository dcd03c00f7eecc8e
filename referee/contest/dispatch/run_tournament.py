"""The commands that queue jobs and wait for them, whether this process or the workers run them."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlmodel import Session

from referee.common import settings
from referee.common.addresses import Address
from referee.common.errors import ArenaError, InputError, PlatformError, Remedy
from referee.common.limits import check_games
from referee.common.text import ProgressCallback, duration, plural, some_names
from referee.common.ticks import Tick, no_tick
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import current_entry, find_tournament, limits_of, rules_of
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.dispatch import rounds
from referee.contest.dispatch.background import dispatching
from referee.contest.dispatch.crew import Crew
from referee.contest.dispatch.dispatcher import Dispatcher
from referee.contest.dispatch.election import Rank
from referee.contest.dispatch.hub_notice import live_workers
from referee.contest.dispatch.reports import Retried, RunReport
from referee.contest.dispatch.scope import OneEntry, OnlyChecks, Scope, SomeSubmissions
from referee.contest.dispatch.watching import watch_workers
from referee.contest.store import matches, submissions, tournaments
from referee.contest.store.matches import MatchPlan
from referee.contest.store.tables import DONE, Tournament
from referee.contest.submissions import outcomes, uploads
from referee.contest.submissions.reports import SubmissionReport
from referee.contest.tournaments import lifecycle, planning
from referee.contest.tournaments.reports import Progress
from referee.contest.upload_state import UploadState
from referee.play.match.sizing import whole_clock_seconds

_LONG_RUN_GAMES = 10_000


class _Setup(NamedTuple):
    """Where a command has its matches played."""

    here: bool
    jobs: int | None = None
    cluster_address: Address | None = None


def has_workers(arena: Arena) -> bool:
    """Say whether a command can leave its jobs to workers. On SQLite it always does its own."""
    return arena.database.is_postgres and bool(live_workers(arena))


@operation("POST", "/tournaments/{tournament}/run", who=Role.ORGANISER, status=202)
def run(arena: Arena, caller: Caller, tournament: str, games: int | None = None) -> Progress:
    """Queue the matches that are missing, at `games` a lineup. Poll the progress to follow them."""
    _queue_run(arena, caller, tournament, games)
    return lifecycle.progress(arena, caller, tournament)


def _queue_run(arena: Arena, caller: Caller, name: str, games: int | None) -> None:
    """Raise the games per lineup, and queue again what was set aside."""
    tournament = lifecycle.open_tournament(arena, caller, name)
    if games is not None:
        _raise_games(arena, caller, name, games)
    with arena.database.write() as session:
        _queue_again(session, session.get_one(Tournament, tournament.id))


def _raise_games(arena: Arena, caller: Caller, name: str, games: int) -> None:
    """Raise the games per lineup. A number of games takes the place of any precision."""
    check_games(games)
    with arena.database.write() as session:
        tournament = find_tournament(session, name)
        if games < tournament.games_per_lineup:
            raise InputError(
                f"{tournament.name} has {tournament.games_per_lineup:,} games a lineup, and "
                "that cannot be lowered. For fewer, use a precision or another tournament.",
                field="games",
            )
        if tournament.precision is not None:
            tournament.precision = tournament.games_cap = None
            tournament.revision += 1
            record_action(session, caller, "Ended its play to a precision.", tournament)
        if games > tournament.games_per_lineup:
            tournaments.set_games(session, tournament, games)
            planning.check_size(tournament, len(tournaments.entered_ids(session, tournament)))
            record_action(session, caller, f"Raised its games to {games:,} a lineup.", tournament)


@operation("POST", "/tournaments/{tournament}/retry", who=Role.ORGANISER)
def retry(arena: Arena, caller: Caller, tournament: str) -> Retried:
    """Queue again the matches and submissions that were set aside."""
    with lifecycle.reading(arena, caller, tournament) as (_, found):
        if (id := found.id) == lifecycle.UNSAVED:
            return Retried(retried=0)
    with arena.database.write() as session:
        found = session.get_one(Tournament, id)
        if retried := _queue_again(session, found):
            record_action(session, caller, f"Queued {plural(retried, 'job')} again.", found)
        return Retried(retried=retried)


def _queue_again(session: Session, tournament: Tournament) -> int:
    unfinished = [] if tournament.closed else submissions.unfinished(session, tournament)
    return outcomes.queue_again(unfinished) + _retry_matches(session, tournament)


def _retry_matches(session: Session, tournament: Tournament) -> int:
    retried = matches.retry_failed(session, tournament)
    if retried and tournament.precision is not None:
        # Their games may call for another round.
        tournament.revision += 1
    return retried


@operation(who=Role.LOCAL, changes=True)
def check_uploads(arena: Arena, caller: Caller, tournament: str) -> None:
    """Check the uploads that wait or were set aside, and play no match."""
    retry(arena, caller, tournament)
    with lifecycle.reading(arena, caller, tournament) as (session, found):
        scope = OnlyChecks(found.id)
        if not scope.submissions(session):
            return
    _check(arena, scope, by_workers=has_workers(arena))


def _check(arena: Arena, scope: Scope, by_workers: bool, tick: Tick = no_tick) -> None:
    if by_workers:
        watch_workers(arena, scope, lambda done, total: tick())
    else:
        with Dispatcher(arena, scope, Crew(arena, jobs=None)) as dispatcher:
            _run_until_idle(dispatcher, lambda done, total: tick())


@operation(who=Role.LOCAL, scope=whole_arena)
def wait_for_checks(
    arena: Arena,
    caller: Caller,
    reports: Sequence[SubmissionReport],
    show: ProgressCallback | None = None,
) -> list[SubmissionReport]:
    """Wait until these uploads have had their checks, in this process if there is no worker."""
    waiting = {
        each.id: each.name for each in reports if each.id and each.state == UploadState.WAITING
    }
    if not waiting:
        return list(reports)
    scope = SomeSubmissions(submission_ids=frozenset(waiting))

    def show_progress() -> None:
        if show:
            with arena.database.read() as session:
                show(len(waiting) - len(scope.submissions(session)), len(waiting))

    if by_workers := has_workers(arena):
        arena.notify(f"A worker is checking {some_names(list(waiting.values()), 5)}.")
    try:
        _check(arena, scope, by_workers, show_progress)
    except BaseException as error:
        # Left waiting, they would be entered by some later run, which their sender does not expect.
        reason = str(error) if isinstance(error, ArenaError) else "The check was interrupted."
        if not by_workers:
            with suppress(PlatformError), arena.database.write() as session:
                for id in waiting:
                    outcomes.fail(session, id, reason)
        raise
    return [
        uploads.show_submission(arena, caller, each.id) if each.id and each.id in waiting else each
        for each in reports
    ]


@operation(who=Role.LOCAL, changes=True)
def play_all(
    arena: Arena,
    caller: Caller,
    tournament: str,
    games: int | None,
    show: ProgressCallback,
    *,
    jobs: int | None = None,
    here: bool = False,
    cluster_address: Address | None = None,
) -> RunReport:
    """Raise the games per lineup to `games`, check what waits, and play all that is missing.

    `jobs` is how many cores the bots think on. With `here`, they are not left to the workers.
    Workers on other machines can join at `cluster_address`.
    """
    _queue_run(arena, caller, tournament, games)
    found = lifecycle.open_tournament(arena, caller, tournament)
    here = here or not arena.database.is_postgres
    return _play(arena, found, Scope(found.id), _Setup(here, jobs, cluster_address), show)


@operation(who=Role.LOCAL, changes=True)
def play_matches(
    arena: Arena, caller: Caller, tournament: str, bot: str | None, show: ProgressCallback
) -> None:
    """Play one bot's matches, if one is named, and the house bots' among themselves."""
    found = lifecycle.open_tournament(arena, caller, tournament)
    with arena.database.write() as session:
        _retry_matches(session, session.get_one(Tournament, found.id))
        entry = current_entry(session, found, bot) if bot else None
        house = frozenset(e.id for e in tournaments.entries(session, found) if e.house)
    scope = OneEntry(found.id, version_id=entry.id if entry else None, house_ids=house)
    _play(arena, found, scope, _Setup(here=not has_workers(arena)), show)


def _play(
    arena: Arena,
    tournament: Tournament,
    scope: Scope,
    setup: _Setup,
    show: ProgressCallback,
) -> RunReport:
    started = time.monotonic()
    rounds.plan(arena, tournament.id)
    with arena.database.read() as session:
        wanted, newest_id = scope.matches(session, tournament), matches.newest_id(session)
        has_work = wanted or scope.submissions(session)
    if has_work and setup.here:
        _play_here(arena, tournament, scope, wanted, setup, show)
    elif has_work:
        _announce(arena, tournament, wanted, sum(each.jobs for each in live_workers(arena)))
        with dispatching(arena, Crew(arena, 0, Rank.RUN, setup.cluster_address)):
            watch_workers(arena, scope, show)
    with arena.database.read() as session:
        tournament = session.get_one(Tournament, tournament.id)
        wanted |= matches.active(session, tournament, DONE, after=newest_id)
        progress = planning.progress(session, tournament)
        failed = matches.failed(session, tournament, 1)
    if failed:
        raise PlatformError(
            f"{plural(progress.matches_failed, 'match', 'matches')} could not be played, through "
            f"no fault of any bot. Match {failed[0].id}: {failed[0].error}\n"
            "The others are stored.",
            Remedy.PLAY_MATCHES,
            tournament=tournament.name,
        )
    return RunReport(
        tournament=tournament.name,
        matches=len(wanted),
        games=sum(match.games for match in wanted.values()),
        seconds=round(time.monotonic() - started, 3),
        progress=progress,
    )


def _play_here(
    arena: Arena,
    tournament: Tournament,
    scope: Scope,
    wanted: Mapping[int, MatchPlan],
    setup: _Setup,
    show: ProgressCallback,
) -> None:
    with arena.database.read() as session:
        playing = {id for match in wanted.values() for id in match.lineup}
        entries = [
            entry for entry in tournaments.entries(session, tournament) if entry.id in playing
        ]
    if setup.jobs != 0:
        # So that any warning names all of them, before the first one runs.
        arena.providers.choose({entry.name: entry.owner for entry in entries})
    is_one_lineup = len(entries) == tournament.seats and limits_of(tournament).cpus <= 1
    crew = Crew(arena, setup.jobs, address=setup.cluster_address, few_bots=is_one_lineup)
    with Dispatcher(arena, scope, crew) as dispatcher:
        _announce(arena, tournament, wanted, settings.cores() if setup.jobs is None else setup.jobs)
        try:
            _run_until_idle(dispatcher, show)
        except PlatformError as error:
            raise PlatformError.caused_by(
                error,
                f"{error}\nNo bot was charged for this, and the finished matches are stored.",
                Remedy.PLAY_MATCHES,
                tournament=tournament.name,
            ) from error


def _run_until_idle(dispatcher: Dispatcher, show: ProgressCallback) -> None:
    def is_done() -> bool:
        show(*dispatcher.progress())
        return dispatcher.is_idle

    dispatcher.run(is_done)
    if dispatcher.is_stuck:
        raise PlatformError("Some jobs could be neither done nor set aside.")


def _announce(
    arena: Arena, tournament: Tournament, wanted: Mapping[int, MatchPlan], jobs: int
) -> None:
    """Say what is to be played. `jobs` is 0 if no machine is there to play it yet."""
    if not wanted:
        return
    games = sum(match.games for match in wanted.values())
    text = f"Playing {plural(len(wanted), 'match', 'matches')}, {plural(games, 'game')}."
    if jobs and games >= _LONG_RUN_GAMES:
        rules, limits = rules_of(tournament), limits_of(tournament)
        seconds = whole_clock_seconds(rules, tournament.seats, limits, games)
        text += (
            f" If every bot used its whole clock, that would take about "
            f"{duration(seconds / min(jobs, len(wanted)))} on {plural(jobs, 'job')}."
        )
    arena.notify(text)
