"""Creating, listing and archiving courses."""

from collections import defaultdict
from dataclasses import replace

from sqlmodel import Session

from referee.common.errors import InputError
from referee.common.text import clean_name, name_key
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookalikes import KnownNames
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.courses.reports import CourseReport, Courses
from referee.contest.membership import CourseRef, UserRole
from referee.contest.people.tokens import hash_token, new_token
from referee.contest.person import Person
from referee.contest.store import actions, courses, tournaments, users
from referee.contest.store.tables import Course, User
from referee.contest.tournaments.outstanding import require_uploads_checked

MAX_COURSES = 1000


@operation("POST", "/courses", who=Role.ORGANISER, scope=whole_arena, status=201)
def create_course(arena: Arena, caller: Caller, name: str) -> CourseReport:
    """Create a course. An organiser of any course may, and becomes the new one's organiser."""
    name = clean_name(name, "course")
    with arena.database.write() as session:
        if taken := courses.find_by_name(session, name):
            raise InputError(f"There is already a course {taken.name}.", field="name")
        known = [course.name for course in courses.list_all(session)]
        if len(known) >= MAX_COURSES:
            raise InputError(f"An arena may have at most {MAX_COURSES:,} courses.")
        KnownNames(known, trusts_ascii=True).require_distinct(name, "course")
        course = Course(name=name, key=name_key(name))
        session.add(course)
        session.flush()
        if caller.user_id:
            _add_creator(session, caller, course.id)
        actions.add(session, course.id, caller.name, "Created the course.")
    return CourseReport(name=name, archived=False, role=UserRole.ORGANISER, tournaments=[])


def _add_creator(session: Session, caller: Caller, course_id: int) -> None:
    """Make the caller its organiser, who signs in as they did just now.

    A token that they did not use is not carried over, since whoever made it may have kept it.
    """
    user = session.get_one(User, caller.user_id)
    known = users.person_of(user) or Person()
    person = Person(email=known.email, login=known.login)
    token_hash = (caller.proof and caller.proof.token_hash) or hash_token(new_token())
    new = users.NewUser(user.name, user.key, token_hash, **users.person_columns(person))
    users.add(session, course_id, [new], UserRole.ORGANISER)


@operation("GET", "/courses", who=Role.ANYONE, scope=whole_arena)
def list_courses(arena: Arena, caller: Caller) -> Courses:
    """List the arena's courses, with their tournaments."""
    with arena.database.read() as session:
        names = defaultdict[int, list[str]](list)
        for course_id, name in tournaments.names(session):
            names[course_id].append(name)
        found = courses.list_all(session)
    return Courses(courses=[_report(caller, course, names[course.id]) for course in found])


@operation("PUT", "/courses/{course}/archived", who=Role.ORGANISER, changes=False)
def archive_course(
    arena: Arena, caller: Caller, course: str, archived: bool = True
) -> CourseReport:
    """Archive a course, so that it can be read and takes nothing. `archived` false restores it."""
    with arena.database.write() as session:
        found = session.get_one(Course, caller.course.id)
        its_tournaments = tournaments.list_all(session, found.id)
        if archived != found.archived:
            for tournament in its_tournaments:
                if archived and not tournament.closed:
                    require_uploads_checked(session, tournament)
            found.archived = archived
            record_action(session, caller, f"{'Archived' if archived else 'Restored'} the course.")
    names = [tournament.name for tournament in its_tournaments]
    return _report(caller, replace(caller.course, archived=archived), names)


def _report(caller: Caller, course: CourseRef, names: list[str]) -> CourseReport:
    role = caller.within(course).role
    return CourseReport(name=course.name, archived=course.archived, role=role, tournaments=names)
