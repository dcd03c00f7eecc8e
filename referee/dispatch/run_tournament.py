"""Play what a round robin lacks, here or through the workers, and wait for it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from referee.core.access import Caller
from referee.core.arena import Arena
from referee.core.lookup import limits_of, rules_of
from referee.dispatch.local_dispatcher import LocalDispatcher
from referee.dispatch.reports import RunReport
from referee.errors import PlatformError
from referee.match.pool import MatchPool, check_jobs
from referee.match.spec import decisions_per_game
from referee.store import matches, queue, submissions, tournaments
from referee.store.database import DatabaseFailed
from referee.store.matches import MatchPlan
from referee.store.tables import WAITING, Tournament
from referee.submissions import uploads
from referee.submissions.reports import SubmissionReport
from referee.text import ProgressCallback, duration, name_key, plural
from referee.tournament import lifecycle, planning

_LONG_RUN_GAMES = 10_000
_POLL_SECONDS = 0.5
_DATABASE_PATIENCE = 60


@dataclass(frozen=True)
class Run:
    jobs: int | None = None
    # On PostgreSQL: play in this process, and do not leave it to the workers.
    here: bool = False
    # Only the house bots' matches among themselves, and those of the named bot.
    only_house: bool = False
    also_bot: str | None = None


def has_workers(arena: Arena) -> bool:
    if not arena.database.is_postgres:
        return False
    with arena.database.read() as session:
        return bool(queue.live_workers(session))


def wait_for_check(arena: Arena, caller: Caller, report: SubmissionReport) -> SubmissionReport:
    caller.require_local()
    if has_workers(arena):
        arena.notify(f"A worker is checking {report.name}.")
    elif report.id:
        try:
            with MatchPool(jobs=1, budget=0) as pool:
                uploads.process_submission(arena, pool, report.id)
        except BaseException as error:
            uploads.give_up(arena, report.id, str(error))
            raise
    while report.id and (report := uploads.outcome(arena, caller, report.id)).state == WAITING:
        time.sleep(_POLL_SECONDS)
    return report


def queue_run(arena: Arena, caller: Caller, name: str, games: int | None) -> None:
    caller.require_organiser()
    tournament = lifecycle.open_tournament(arena, caller, name)
    if games is not None:
        lifecycle.raise_games(arena, caller, name, games)
    with arena.database.write() as session:
        matches.retry_failed(session, tournament)


def retry(arena: Arena, caller: Caller, name: str) -> int:
    caller.require_organiser()
    return retry_failed(arena, lifecycle.open_tournament(arena, caller, name))


def play_all(
    arena: Arena, caller: Caller, name: str, jobs: int | None, here: bool, show: ProgressCallback
) -> RunReport:
    caller.require_local()
    return play_missing(
        arena, lifecycle.open_tournament(arena, caller, name), Run(jobs, here), show
    )


def play_entry(
    arena: Arena, caller: Caller, name: str, bot: str | None, show: ProgressCallback
) -> None:
    caller.require_local()
    run = Run(here=not has_workers(arena), only_house=True, also_bot=bot)
    play_missing(arena, lifecycle.open_tournament(arena, caller, name), run, show)


def retry_failed(arena: Arena, tournament: Tournament) -> int:
    with arena.database.write() as session:
        count = matches.retry_failed(session, tournament)
    planning.plan(arena, tournament.id)
    return count


def play_missing(
    arena: Arena, tournament: Tournament, run: Run, show: ProgressCallback
) -> RunReport:
    check_jobs(run.jobs)
    started = time.monotonic()
    here = run.here or not arena.database.is_postgres
    if here and not run.only_house:
        _check_submissions(arena, tournament)
    retry_failed(arena, tournament)
    wanted = _waiting(arena, tournament, run)
    if wanted and here:
        _play_here(arena, tournament, wanted, run.jobs, show)
    elif wanted:
        _follow_workers(arena, tournament, wanted, show)
    with arena.database.read() as session:
        tournament = session.get_one(Tournament, tournament.id)
        progress = planning.progress(session, tournament)
        failed = matches.failed(session, tournament, 1)
    if failed:
        raise PlatformError(
            f"{plural(progress.matches_failed, 'match', 'matches')} could not be played, through "
            f"no fault of any bot. Match {failed[0].id}: {failed[0].error}\n"
            "The others are stored. To try these again: arena run"
        )
    return RunReport(
        tournament=tournament.name,
        matches=len(wanted),
        games=sum(slot.games for slot in wanted.values()),
        seconds=round(time.monotonic() - started, 3),
        progress=progress,
    )


def _check_submissions(arena: Arena, tournament: Tournament) -> None:
    """Those that a server took in, and did not get to."""
    with arena.database.read() as session:
        waiting = [s.id for s in submissions.waiting(session) if s.tournament_id == tournament.id]
    for id in waiting:
        with MatchPool(jobs=1, budget=0) as pool:
            uploads.process_submission(arena, pool, id)


def _waiting(arena: Arena, tournament: Tournament, run: Run) -> dict[int, MatchPlan]:
    with arena.database.read() as session:
        waiting = matches.active(session, tournament, WAITING)
        entries = tournaments.entries(session, tournament)
    if not run.only_house:
        return waiting
    house = {entry.id for entry in entries if entry.house}
    own = {entry.id for entry in entries if name_key(entry.name) == name_key(run.also_bot or "")}
    return {
        id: slot
        for id, slot in waiting.items()
        if house.issuperset(slot.lineup) or own.intersection(slot.lineup)
    }


def _play_here(
    arena: Arena,
    tournament: Tournament,
    wanted: Mapping[int, MatchPlan],
    jobs: int | None,
    show: ProgressCallback,
) -> None:
    pool = MatchPool.sized(arena.provider, jobs, limits_of(tournament), tournament.seats)
    total = _announce(arena, tournament, wanted, pool.jobs)
    with LocalDispatcher(arena, pool) as crew:
        crew.add({id: slot.games for id, slot in wanted.items()})
        try:
            while not crew.wait(0.1):
                show(crew.games_played, total)
        except PlatformError as error:
            raise PlatformError(
                f"{error}\nNo bot was charged for this, and the finished matches are stored. "
                "To go on from here: arena run"
            ) from error
    show(total, total)


def _follow_workers(
    arena: Arena, tournament: Tournament, wanted: Mapping[int, MatchPlan], show: ProgressCallback
) -> None:
    with arena.database.read() as session:
        jobs = sum(worker.jobs for worker in queue.live_workers(session))
    total = left = _announce(arena, tournament, wanted, jobs or 1)
    had_workers, last_answer = True, time.monotonic()
    while left:
        try:
            with arena.database.read() as session:
                waiting = matches.active(session, tournament, WAITING)
                alive = bool(queue.live_workers(session))
        except DatabaseFailed:
            if time.monotonic() > last_answer + _DATABASE_PATIENCE:
                raise
        else:
            last_answer = time.monotonic()
            left = sum(slot.games for id, slot in waiting.items() if id in wanted)
            show(total - left, total)
            if left and had_workers and not alive:
                arena.notify(
                    "No worker is alive. The matches are queued, and wait for `arena worker`. "
                    "To play them in this process: arena run --here"
                )
            had_workers = alive
        time.sleep(_POLL_SECONDS if left else 0)


def _announce(
    arena: Arena, tournament: Tournament, wanted: Mapping[int, MatchPlan], jobs: int
) -> int:
    games = sum(slot.games for slot in wanted.values())
    text = f"Playing {plural(len(wanted), 'match', 'matches')}, {plural(games, 'game')}."
    if games >= _LONG_RUN_GAMES:
        limits = limits_of(tournament)
        decisions = games * decisions_per_game(rules_of(tournament), tournament.seats)
        seconds = len(wanted) * tournament.seats * limits.clock_time
        seconds += decisions * limits.clock_increment
        text += (
            f" If every bot used its whole clock, that would take about "
            f"{duration(seconds / min(jobs, len(wanted)))} on {plural(jobs, 'job')}."
        )
    arena.notify(text)
    return games
