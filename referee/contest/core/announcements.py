"""Announcements, which a course's users see on its pages and get by mail."""

from urllib.parse import quote

from sqlmodel import Session, col, select

from referee.common.errors import InputError, NotFound
from referee.common.text import clean_announcement
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.reports import Announced, AnnouncementReport, Announcements
from referee.contest.core.timestamps import to_datetime
from referee.contest.membership import MAIN_COURSE
from referee.contest.store import outbox, users
from referee.contest.store.tables import MAX_ID, Announcement

MAX_LISTED = 200
_SUBJECT_LENGTH = 70


@operation("POST", "/announcements", who=Role.ORGANISER, status=201)
def announce(arena: Arena, caller: Caller, text: str, course: str | None = None) -> Announced:
    """Show a text in Markdown to a course's users. A server that has mail set up also mails it."""
    if not (text := clean_announcement(text)):
        raise InputError("An announcement needs a text.", field="text")
    label = "Arena 99" if caller.course.id == MAIN_COURSE.id else caller.course.name
    subject = f"[{label}] {text.strip().splitlines()[0].lstrip('# ')[:_SUBJECT_LENGTH]}"
    with arena.database.write() as session:
        new = Announcement(course_id=caller.course.id, text=text, author=caller.name)
        session.add(new)
        session.flush()
        record_action(session, caller, f"Made announcement {new.id}.")
        readers = [u for u in users.list_all(session, new.course_id) if u.mails_announcements]
        queued = outbox.queue(session, readers, subject, text, f"/c/{quote(caller.course.name)}")
    return Announced(**dict(_report(new)), mails_queued=queued)


@operation("GET", "/announcements", who=Role.USER)
def list_announcements(arena: Arena, caller: Caller, course: str | None = None) -> Announcements:
    """List a course's newest announcements."""
    with arena.database.read() as session:
        found = newest_announcements(session, caller.course.id, MAX_LISTED)
    return Announcements(announcements=found)


@operation("DELETE", "/announcements/{id}", who=Role.ORGANISER, status=204)
def delete_announcement(arena: Arena, caller: Caller, id: int, course: str | None = None) -> None:
    """Take an announcement off the course's pages."""
    with arena.database.write() as session:
        found = session.get(Announcement, id) if 0 < id <= MAX_ID else None
        if not found or found.course_id != caller.course.id:
            raise NotFound(f"There is no announcement {id}.")
        session.delete(found)
        record_action(session, caller, f"Deleted announcement {id}.")


def newest_announcements(session: Session, course_id: int, most: int) -> list[AnnouncementReport]:
    query = select(Announcement).where(Announcement.course_id == course_id)
    return list(map(_report, session.exec(query.order_by(col(Announcement.id).desc()).limit(most))))


def _report(found: Announcement) -> AnnouncementReport:
    time = to_datetime(found.created)
    return AnnouncementReport(id=found.id, time=time, author=found.author, text=found.text)
