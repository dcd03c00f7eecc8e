"""The changes to rows that erase a person."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from typing import Any, TypeAlias

from sqlalchemy import delete, exists, update
from sqlmodel import Session, col, select

from referee.contest.membership import Proof
from referee.contest.store import bots, credentials
from referee.contest.store.tables import (
    Action,
    Announcement,
    Bot,
    Extension,
    FixedTeam,
    Log,
    Mail,
    MailedLink,
    Match,
    MatchNotes,
    MatchParticipant,
    ReleasedMark,
    Submission,
    Tournament,
    User,
    Version,
)

Rewrite: TypeAlias = Callable[[str], str]
# The digest of an erased version. Its archive is empty.
_NO_CODE = "0" * 64


def removed_users(session: Session, course_id: int) -> Sequence[User]:
    return session.exec(select(User).where(User.course_id == course_id, User.removed)).all()


def actions_starting(session: Session, course_id: int, start: str) -> Sequence[str]:
    """List the texts in a course's record that start so, newest first."""
    query = select(Action.text).where(Action.course_id == course_id)
    query = query.where(col(Action.text).startswith(start))
    return session.exec(query.order_by(col(Action.id).desc())).all()


def delete_code(session: Session, bot: Bot) -> None:
    """Delete the files of a bot's versions, and all that they printed and noted."""
    bots.add_archive(session, _NO_CODE, b"")
    for version in session.exec(select(Version).where(Version.bot_id == bot.id)).all():
        digest = version.digest
        version.digest, version.pins, version.note = _NO_CODE, "", None
        bots.drop_archive_if_unused(session, digest)
        is_its_own = exists().where(
            col(MatchParticipant.version_id) == version.id,
            col(MatchParticipant.match_id) == Log.match_id,
            col(MatchParticipant.position) == Log.position,
        )
        session.execute(delete(Log).where(is_its_own))
        session.execute(delete(MatchNotes).where(col(MatchNotes.version_id) == version.id))


def delete_details(session: Session, user: User, kept_bots: Collection[str]) -> None:
    """Delete what is stored about a user. Of an attempt, only its time and its state stay."""
    for table in (Extension, Mail, ReleasedMark):
        session.execute(delete(table).where(col(table.user_id) == user.id))
    for attempt in session.exec(select(Submission).where(Submission.user_id == user.id)):
        attempt.name = attempt.name if attempt.name in kept_bots else user.name
        attempt.outcome_json = attempt.note = attempt.hand_in = attempt.hand_in_number = None
        # The time of a hand-in is what a team's grade goes by.
        attempt.created = attempt.handed_in or attempt.created


def forget_sign_ins(session: Session, proof: Proof) -> None:
    """Delete the sessions, tokens and links of each part of a proof that no user has any more."""
    unused = Proof(
        **{
            field: value
            for field, value in asdict(proof).items()
            if not credentials.users_with(session, Proof(**{field: value}))
        }
    )
    for credential in credentials.made_with(session, unused):
        session.delete(credential)
    session.execute(delete(MailedLink).where(col(MailedLink.email_key) == unused.email_key))


def rewrite_texts(session: Session, course_id: int, rewrite: Rewrite) -> None:
    """Rewrite each text in a course that can name any of its users."""
    its_tournaments = select(Tournament.id).where(Tournament.course_id == course_id)
    its_users = select(User.id).where(User.course_id == course_id)
    its_bots = select(Bot.id).where(Bot.course_id == course_id)
    places: list[tuple[Any, Any, tuple[str, ...]]] = [
        (Action, Action.course_id == course_id, ("organiser", "text")),
        (Announcement, Announcement.course_id == course_id, ("author", "text")),
        (Tournament, Tournament.course_id == course_id, ("title", "description")),
        (Mail, col(Mail.user_id).in_(its_users), ("subject", "text")),
        (Match, col(Match.tournament_id).in_(its_tournaments), ("error",)),
        (Submission, col(Submission.tournament_id).in_(its_tournaments), ("sender", "note")),
        (Version, col(Version.bot_id).in_(its_bots), ("note",)),
    ]
    for table, is_in_course, columns in places:
        for column in columns:
            _rewrite(session, getattr(table, column), is_in_course, rewrite)
    refused = col(Submission.tournament_id).in_(its_tournaments) & col(Submission.refused)
    _rewrite(session, Submission.name, refused, rewrite)


def rewrite_outcomes(session: Session, course_id: int, rewrite: Rewrite) -> None:
    its_tournaments = select(Tournament.id).where(Tournament.course_id == course_id)
    is_in_course = col(Submission.tournament_id).in_(its_tournaments)
    _rewrite(session, Submission.outcome_json, is_in_course, rewrite)


def rename_teams(session: Session, course_id: int, rewrite: Rewrite) -> None:
    """Rename the teams whose names `rewrite` changes. No two of them end up with one name."""
    its_users = select(User.id).where(User.course_id == course_id)
    places = (
        (col(User.team), col(User.id).in_(its_users)),
        (col(FixedTeam.team), col(FixedTeam.user_id).in_(its_users)),
    )
    names = {team for column, here in places for team in session.exec(select(column).where(here))}
    renamed = {}
    for old in sorted(filter(None, names)):
        if (new := rewrite(old)) != old:
            while new in names:
                new += "'"
            names.add(new)
            renamed[old] = new
    for column, here in places:
        _rewrite(session, column, here, lambda old: renamed.get(old, old))


def _rewrite(session: Session, column: Any, where: Any, rewrite: Rewrite) -> None:
    for old in session.exec(select(column).where(where, column.is_not(None)).distinct()).all():
        if (new := rewrite(old)) != old:
            change = update(column.class_).where(where, column == old).values({column: new})
            session.execute(change)
