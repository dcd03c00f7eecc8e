"""Check a stored upload, and enter it if it passes: once, however often this runs."""

from collections.abc import Callable

from referee.common.errors import Forbidden, InputError
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import current_entry, limits_of, rules_of
from referee.contest.results.rating_history import ratings_before_leaving
from referee.contest.store import bots, submissions, tournaments
from referee.contest.store.tables import Submission, Tournament, User
from referee.contest.submissions import entries, outcomes
from referee.contest.upload_state import UploadState
from referee.play.match.spec import Table
from referee.play.tasks.messages import CheckOrder, CheckResult
from referee.play.tasks.stock import StoredBot, TournamentRef


def process_submission(
    arena: Arena, submission_id: int, check: Callable[[CheckOrder], CheckResult]
) -> None:
    with arena.database.read() as session:
        submission = session.get_one(Submission, submission_id)
        tournament = session.get_one(Tournament, submission.tournament_id)
        owner = session.get_one(User, submission.user_id).name if submission.user_id else None
    if submission.state != UploadState.WAITING:
        return
    order = CheckOrder(
        TournamentRef(tournament.id, tournament.name, tournament.engine_form),
        Table(rules_of(tournament), tournament.seats, limits_of(tournament)),
        StoredBot(submission.name, owner, submission.digest or ""),
        tournament.games_per_match,
    )
    record_check(arena, submission, check(order))


def record_check(arena: Arena, submission: Submission, checked: CheckResult) -> None:
    with arena.database.read() as session:
        tournament = session.get_one(Tournament, submission.tournament_id)
        replaced = None if checked.refusal else current_entry(session, tournament, submission.name)
        ratings = ratings_before_leaving(session, tournament, replaced)
    with arena.database.write() as session:
        submission = session.get_one(Submission, submission.id)
        if submission.state != UploadState.WAITING:
            return
        if submissions.is_overtaken(session, submission):
            outcomes.supersede(session, submission)
            return
        try:
            bot, giving_way = entries.readmit(session, submission)
        except (InputError, Forbidden) as error:
            checked = CheckResult(refusal=str(error))
        if checked.refusal is None:
            if giving_way:
                tournament = session.get_one(Tournament, submission.tournament_id)
                tournaments.withdraw(session, tournament, giving_way.bot_id, bar=False)
            digest = submission.digest or ""
            version = bots.version_of_archive(
                session, bot, digest, checked.pins, submission.created
            )
            outcomes.accept(session, submission, version, ratings, checked.warnings)
        else:
            outcomes.refuse(session, submission, checked)
