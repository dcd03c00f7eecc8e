"""Checking rejected uploads again, as after a limit was raised."""

from sqlmodel import Session

from referee.common.limits import MAX_LIMIT
from referee.common.text import name_key, plural
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament, find_user, require_open
from referee.contest.core.operations import operation
from referee.contest.store import bots, submissions, teams, users
from referee.contest.store.tables import Submission, Tournament
from referee.contest.submissions import outcomes
from referee.contest.submissions.reports import Regraded
from referee.contest.tournaments.languages import why_not_taken
from referee.contest.upload_state import ENTERED, UploadState
from referee.play.bundle.pack import read_stored_zip


@operation("POST", "/tournaments/{tournament}/regrade", who=Role.ORGANISER, status=202)
def regrade(arena: Arena, caller: Caller, tournament: str, user: str | None = None) -> Regraded:
    """Check rejected uploads again: everyone's, or those of one `user` and their team.

    Each keeps the time at which it was sent. One that a later entry has replaced is left alone.
    Poll each submission until it is not `waiting`.
    """
    with arena.database.read() as session:
        found = find_tournament(session, tournament)
        require_open(found)
        whose = find_user(session, found.course_id, user) if user else None
        rejected = _rejected_since_last_entry(session, found, whose.id if whose else None)
        ids = [each.id for each, _ in rejected if each.is_kept and _is_taken(session, found, each)]
        helped = {owner for each, owner in rejected if each.id in ids}
        left = sorted({owner for _, owner in rejected} - helped)
    with arena.database.write() as session:
        found = session.get_one(Tournament, found.id)
        require_open(found)
        chosen = [each for each in submissions.kept(session, found.id) if each.id in ids]
        for upload in chosen:
            upload.state, upload.outcome_json, upload.is_kept = UploadState.WAITING, None, False
        if chosen:
            uploads = plural(len(chosen), "rejected upload") + (
                f" of {whose.name}" if whose else ""
            )
            record_action(session, caller, f"Had {uploads} checked again.", found)
        reports = [outcomes.report(session, upload) for upload in chosen]
    arena.wake_dispatcher()
    return Regraded(submissions=reports, must_send_again=left)


def _rejected_since_last_entry(
    session: Session, tournament: Tournament, user_id: int | None
) -> list[tuple[Submission, str]]:
    """List the rejections that no later entry has replaced, each with the name of its owner.

    Where each team may have one bot, an entry under any name replaces them.
    """
    user_ids = users.team_ids(session, user_id) if user_id else None
    its_teams, replaced, found = teams.of(session, tournament), set(), []
    attempts = submissions.newest(session, tournament.course_id, tournament.id, user_ids, MAX_LIMIT)
    for upload, _, owner in attempts:
        has_one_bot = upload.user_id and tournament.bots_per_user == 1
        place = its_teams.group_of(upload.user_id), None if has_one_bot else name_key(upload.name)
        if upload.state in ENTERED:
            replaced.add(place)
        elif upload.state == UploadState.REJECTED and place not in replaced:
            found.append((upload, owner or upload.name))
    return found


def _is_taken(session: Session, tournament: Tournament, upload: Submission) -> bool:
    """Say whether the tournament takes the upload's language now."""
    bundle = read_stored_zip(bots.archive(session, upload.digest or ""), upload.name)
    return not why_not_taken(session, tournament, bundle.manifest.language_name)
