"""Workers, the queue, and the matches that were set aside."""

from referee.core.access import Caller
from referee.core.arena import Arena
from referee.dispatch.reports import FailedMatch, Status, WorkerReport
from referee.results.stored_games import lineup_of
from referee.store import matches, queue, submissions, tournaments
from referee.tournament import planning

_MAX_FAILED = 50


def status(arena: Arena, caller: Caller) -> Status:
    is_postgres = arena.database.is_postgres
    with arena.database.read() as session:
        every = tournaments.list_all(session)
        progress = [planning.progress(session, tournament) for tournament in every]
        workers = queue.live_workers(session) if is_postgres else ()
        failed = [
            FailedMatch(
                tournament=tournament.name,
                match=match.id,
                bots=[bot.name for bot in lineup_of(session, match)],
                error=match.error if caller.organiser else None,
            )
            for tournament in every
            for match in matches.failed(session, tournament, _MAX_FAILED)
        ]
        return Status(
            database="postgresql" if is_postgres else "sqlite",
            # A worker is named after its machine, which is not for everyone to know.
            workers=[
                WorkerReport(
                    name=worker.name if caller.organiser else f"worker {n}", jobs=worker.jobs
                )
                for n, worker in enumerate(workers, start=1)
            ],
            submissions_waiting=len(submissions.waiting(session)),
            matches_waiting=sum(each.waiting for each in progress),
            matches_failed=sum(each.matches_failed for each in progress),
            failed=failed,
        )
