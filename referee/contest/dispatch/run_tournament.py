"""The commands that queue jobs and wait for them, whether this process or the workers run them."""

import time
from collections.abc import Mapping
from contextlib import suppress

from sqlmodel import Session

from referee.common.errors import ArenaError, PlatformError, Remedy
from referee.common.text import ProgressCallback, duration, plural
from referee.contest.core.access import Caller
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import current_entry, limits_of, rules_of
from referee.contest.dispatch import rounds
from referee.contest.dispatch.dispatcher import Dispatcher
from referee.contest.dispatch.queues import needs_of
from referee.contest.dispatch.reports import RunReport
from referee.contest.dispatch.scope import OneEntry, OneSubmission, OnlyChecks, Scope
from referee.contest.store import matches, submissions, tournaments, workers
from referee.contest.store.database import DatabaseFailed
from referee.contest.store.matches import MatchPlan
from referee.contest.store.tables import DONE, Tournament
from referee.contest.submissions import outcomes, uploads
from referee.contest.submissions.reports import SubmissionReport
from referee.contest.tournaments import lifecycle, planning
from referee.contest.upload_state import UploadState
from referee.play.match.sizing import whole_clock_seconds

_LONG_RUN_GAMES = 10_000
_POLL_SECONDS = 0.5
# While it only watches the workers, a command waits this long for a lost database.
_WATCH_TIMEOUT_SECONDS = 60


def has_workers(arena: Arena) -> bool:
    if not arena.database.may_have_workers():
        return False
    with arena.database.read() as session:
        return bool(workers.alive(session))


def queue_run(arena: Arena, caller: Caller, name: str, games: int | None) -> None:
    """Raise the games per lineup, and queue again what was set aside."""
    caller.require_organiser()
    tournament = lifecycle.open_tournament(arena, caller, name)
    if games is not None:
        lifecycle.raise_games(arena, caller, name, games)
    with arena.database.write() as session:
        _queue_again(session, session.get_one(Tournament, tournament.id))


def retry(arena: Arena, caller: Caller, name: str) -> int:
    """Queue again the matches and submissions that were set aside, and say how many there are."""
    caller.require_organiser()
    with lifecycle.reading(arena, caller, name) as (_, tournament):
        if (id := tournament.id) == lifecycle.UNSAVED:
            return 0
    with arena.database.write() as session:
        tournament = session.get_one(Tournament, id)
        if retried := _queue_again(session, tournament):
            record_action(session, caller, f"Queued {plural(retried, 'job')} again.", tournament)
        return retried


def _queue_again(session: Session, tournament: Tournament) -> int:
    unfinished = [] if tournament.closed else submissions.unfinished(session, tournament)
    return outcomes.queue_again(unfinished) + _retry_matches(session, tournament)


def _retry_matches(session: Session, tournament: Tournament) -> int:
    retried = matches.retry_failed(session, tournament)
    if retried and tournament.precision is not None:
        # Their games may call for another round.
        tournament.revision += 1
    return retried


def check_uploads(arena: Arena, caller: Caller, name: str) -> None:
    """Check the uploads that wait or were set aside, and play no match."""
    caller.require_local()
    retry(arena, caller, name)
    with lifecycle.reading(arena, caller, name) as (session, tournament):
        scope = OnlyChecks(tournament.id)
        if not scope.submissions(session):
            return
    _check(arena, scope, by_workers=has_workers(arena))


def _check(arena: Arena, scope: Scope, by_workers: bool) -> None:
    if by_workers:
        _watch_workers(arena, scope, lambda done, total: None)
    else:
        with Dispatcher(arena, scope, jobs=1) as dispatcher:
            _run_until_idle(dispatcher, lambda done, total: None)


def wait_for_check(arena: Arena, caller: Caller, report: SubmissionReport) -> SubmissionReport:
    caller.require_local()
    if report.state != UploadState.WAITING or not report.id:
        return report
    scope = OneSubmission(submission_id=report.id)
    if has_workers(arena):
        arena.notify(f"A worker is checking {report.name}.")
        _check(arena, scope, by_workers=True)
        return uploads.outcome(arena, caller, report.id)
    try:
        _check(arena, scope, by_workers=False)
    except BaseException as error:
        # Left waiting, it would be entered by some later run, which its sender does not expect.
        reason = str(error) if isinstance(error, ArenaError) else "The check was interrupted."
        with suppress(PlatformError), arena.database.write() as session:
            outcomes.fail(session, report.id, reason)
        raise
    return uploads.outcome(arena, caller, report.id)


def play_all(
    arena: Arena, caller: Caller, name: str, jobs: int | None, here: bool, show: ProgressCallback
) -> RunReport:
    """Check the tournament's waiting uploads, and play all the matches that it lacks."""
    caller.require_local()
    tournament = lifecycle.open_tournament(arena, caller, name)
    here = here or not arena.database.is_postgres
    return _play(arena, tournament, Scope(tournament.id), jobs, here, show)


def play_entry(
    arena: Arena, caller: Caller, name: str, bot: str | None, show: ProgressCallback
) -> None:
    """Play one bot's matches, if one is named, and the house bots' among themselves."""
    caller.require_local()
    tournament = lifecycle.open_tournament(arena, caller, name)
    with arena.database.write() as session:
        _retry_matches(session, session.get_one(Tournament, tournament.id))
        entry = current_entry(session, tournament, bot) if bot else None
        house = frozenset(e.id for e in tournaments.entries(session, tournament) if e.house)
    scope = OneEntry(tournament.id, version_id=entry.id if entry else None, house_ids=house)
    _play(arena, tournament, scope, None, not has_workers(arena), show)


def _play(
    arena: Arena,
    tournament: Tournament,
    scope: Scope,
    jobs: int | None,
    here: bool,
    show: ProgressCallback,
) -> RunReport:
    started = time.monotonic()
    rounds.plan(arena, tournament.id)
    with arena.database.read() as session:
        wanted, newest_id = scope.matches(session, tournament), matches.newest_id(session)
        has_work = wanted or scope.submissions(session)
    if has_work and here:
        _play_here(arena, tournament, scope, wanted, jobs, show)
    elif has_work:
        with arena.database.read() as session:
            worker_jobs = sum(worker.jobs for worker in workers.alive(session))
        _announce(arena, tournament, wanted, worker_jobs or 1)
        _watch_workers(arena, scope, show)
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
    jobs: int | None,
    show: ProgressCallback,
) -> None:
    with arena.database.read() as session:
        playing = {id for match in wanted.values() for id in match.lineup}
        entries = [
            entry for entry in tournaments.entries(session, tournament) if entry.id in playing
        ]
    # So that any warning names all of them, before the first one runs.
    arena.provider_for(entries)
    with Dispatcher(arena, scope, jobs) as dispatcher:
        _announce(arena, tournament, wanted, dispatcher.jobs_at_once(needs_of(tournament)))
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


def _watch_workers(arena: Arena, scope: Scope, show: ProgressCallback) -> None:
    total, had_workers, last_answer = 0, True, time.monotonic()
    while True:
        try:
            has_work, games_left, has_workers_now = _work_left(arena, scope)
        except DatabaseFailed:
            if time.monotonic() > last_answer + _WATCH_TIMEOUT_SECONDS:
                raise
        else:
            total, last_answer = max(total, games_left), time.monotonic()
            show(total - games_left, total)
            if not has_work:
                return
            if had_workers and not has_workers_now:
                arena.notify(
                    "No worker is alive. The jobs are queued, and wait for `arena worker`. "
                    "To do them in this process: arena run --here"
                )
            had_workers = has_workers_now
        time.sleep(_POLL_SECONDS)


def _work_left(arena: Arena, scope: Scope) -> tuple[bool, int, bool]:
    """Whether any job waits, how many games do, and whether any worker is alive."""
    with arena.database.read() as session:
        served = scope.tournaments(session)
        games = sum(m.games for each in served for m in scope.matches(session, each).values())
        needs_plan = any(rounds.needs_plan(session, each) for each in served)
        has_work = games or needs_plan or scope.submissions(session)
        return bool(has_work), games, bool(workers.alive(session))


def _announce(
    arena: Arena, tournament: Tournament, wanted: Mapping[int, MatchPlan], jobs: int
) -> None:
    if not wanted:
        return
    games = sum(match.games for match in wanted.values())
    text = f"Playing {plural(len(wanted), 'match', 'matches')}, {plural(games, 'game')}."
    if games >= _LONG_RUN_GAMES:
        rules, limits = rules_of(tournament), limits_of(tournament)
        seconds = whole_clock_seconds(rules, tournament.seats, limits, len(wanted), games)
        text += (
            f" If every bot used its whole clock, that would take about "
            f"{duration(seconds / min(jobs, len(wanted)))} on {plural(jobs, 'job')}."
        )
    arena.notify(text)
