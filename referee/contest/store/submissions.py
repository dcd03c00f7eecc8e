"""Queries on uploads."""

from collections.abc import Collection, Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

from referee.common.text import name_key
from referee.contest.store import users
from referee.contest.store.tables import Submission, Tournament, User, now
from referee.contest.upload_state import ENTERED, MAY_BE_CHECKED, UploadState

# An upload that began longer ago than this, and never came in whole, was cut off by a crash.
_RECEIVING_SECONDS = 300


def in_state(
    session: Session, *states: UploadState, tournament: Tournament | None = None
) -> Sequence[Submission]:
    """List the uploads in any of these states, oldest first: in one tournament, or in any."""
    query = select(Submission).where(col(Submission.state).in_(states))
    query = query.where(Submission.tournament_id == tournament.id) if tournament else query
    return session.exec(query.order_by(col(Submission.id))).all()


def waiting(session: Session) -> Sequence[Submission]:
    return in_state(session, UploadState.WAITING)


def unfinished(session: Session, tournament: Tournament | None = None) -> Sequence[Submission]:
    """List the uploads that wait or were set aside."""
    return in_state(session, *MAY_BE_CHECKED, tournament=tournament)


def unfinished_of(
    session: Session, tournament_id: int, user_ids: Collection[int | None]
) -> Sequence[Submission]:
    """List these users' uploads that wait or were set aside, oldest first. None is no user."""
    query = select(Submission).where(
        Submission.tournament_id == tournament_id,
        col(Submission.state).in_(MAY_BE_CHECKED),
        func.coalesce(Submission.user_id, 0).in_([id or 0 for id in user_ids]),
    )
    return session.exec(query.order_by(col(Submission.id))).all()


def unfinished_names(session: Session, course_id: int) -> Sequence[tuple[str, int | None]]:
    """List the bot's name and the user's id of each upload that waits or was set aside."""
    query = select(Submission.name, Submission.user_id).join(Tournament)
    query = query.where(Tournament.course_id == course_id)
    return session.exec(query.where(col(Submission.state).in_(MAY_BE_CHECKED))).all()


def kept(
    session: Session, tournament_id: int, user_ids: Collection[int | None] | None = None
) -> Sequence[Submission]:
    """List the rejected uploads whose files are kept, oldest first: these users', or anyone's."""
    query = select(Submission).where(Submission.tournament_id == tournament_id, Submission.is_kept)
    if user_ids is not None:
        query = query.where(func.coalesce(Submission.user_id, 0).in_([id or 0 for id in user_ids]))
    return session.exec(query.order_by(col(Submission.id))).all()


def is_cut_off(upload: Submission) -> bool:
    return upload.state == UploadState.RECEIVING and upload.created <= now() - _RECEIVING_SECONDS


def times_since(session: Session, user_id: int | None, since: int, refused: bool) -> list[int]:
    """List when the user sent each upload since then, without those an organiser sent for them."""
    query = select(Submission.created).where(
        Submission.user_id == user_id, Submission.refused == refused
    )
    query = query.where(Submission.created > since, ~col(Submission.by_organiser))
    return sorted(session.exec(query))


def newest(
    session: Session,
    course_id: int,
    tournament_id: int | None,
    user_ids: Collection[int] | None,
    most: int,
) -> Sequence[tuple[Submission, Tournament, str | None]]:
    """List the newest uploads, newest first, each with its tournament and its user's name."""
    query = select(Submission, Tournament, User.name).join_from(Submission, Tournament)
    query = query.where(Tournament.course_id == course_id)
    query = query.outerjoin(User).order_by(col(Submission.id).desc()).limit(most)
    query = (
        query if tournament_id is None else query.where(Submission.tournament_id == tournament_id)
    )
    query = query if user_ids is None else query.where(col(Submission.user_id).in_(user_ids))
    return session.exec(query).all()


def newest_id(session: Session) -> int:
    return session.exec(select(func.max(Submission.id))).one() or 0


def states(
    session: Session, tournament_ids: Collection[int], up_to: int | None
) -> list[tuple[int | None, str]]:
    """List the user's id and the state of each attempt, up to an id.

    Attempts on a tournament that was closed by then are left out.
    """
    query = select(Submission.user_id, Submission.state).join(Tournament)
    query = query.where(
        col(Submission.tournament_id).in_(tournament_ids),
        Submission.id <= func.coalesce(Tournament.last_submission_id, Submission.id),
    )
    query = query if up_to is None else query.where(Submission.id <= up_to)
    return list(session.exec(query))


def due_for_retry(session: Session, at: int) -> Sequence[Submission]:
    query = select(Submission).where(Submission.state == UploadState.SET_ASIDE)
    return session.exec(query.where(col(Submission.retry_at) <= at)).all()


def is_overtaken(session: Session, older: Submission) -> bool:
    """Say whether a later upload of the same bot has been entered in the same tournament."""
    query = select(Submission.name).where(
        Submission.tournament_id == older.tournament_id,
        Submission.id > older.id,
        col(Submission.state).in_(ENTERED),
    )
    return name_key(older.name) in map(name_key, session.exec(query))


def unfinished_before(session: Session, newer: Submission) -> list[Submission]:
    """List the same bot's earlier uploads to the same tournament that wait or were set aside."""
    owners = {newer.user_id, *users.team_ids(session, newer.user_id)}
    return [
        each
        for each in unfinished_of(session, newer.tournament_id, owners)
        if each.id < newer.id and name_key(each.name) == name_key(newer.name)
    ]


def correct_hand_in_time(session: Session, newest: Submission) -> None:
    """Give earlier records of this very hand-in its time. They were read in another time zone."""
    query = select(Submission).where(
        Submission.user_id == newest.user_id,
        Submission.tournament_id == newest.tournament_id,
        Submission.hand_in == newest.hand_in,
        Submission.hand_in_number == newest.hand_in_number,
    )
    for submission in session.exec(query):
        submission.handed_in = newest.handed_in
