"""Which course a call is about. The caller then has only the rights that they have there."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from referee.common.errors import Forbidden, InputError
from referee.common.text import some_names
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_course
from referee.contest.membership import MAIN_COURSE, CourseRef
from referee.contest.store import courses

# Takes the role that is needed and the call's arguments by name. Gives the caller in its course.
Scope: TypeAlias = Callable[[Arena, Caller, Role, Mapping[str, Any]], Caller]


def named(arena: Arena, caller: Caller, who: Role, arguments: Mapping[str, Any]) -> Caller:
    """Go by the argument `tournament` or `course`.

    With neither, a caller who is visiting a tournament stays in its course, and any other is put in
    their usual one.
    """
    tournament, course = arguments.get("tournament"), arguments.get("course")
    if caller.tournament and tournament in (None, caller.tournament) and not course:
        return caller
    with arena.database.read() as session:
        chosen = find_course(session, course) if course else None
        if tournament and (found := courses.of_tournament(session, tournament)):
            if chosen and chosen != found:
                raise InputError(
                    f"{tournament} is in the course {found.name}, and not in {chosen.name}.",
                    field="course",
                )
            return caller.within(found, tournament)
        if chosen:
            return caller.within(chosen)
        if caller.is_local:
            return caller.within(courses.by_id(session, MAIN_COURSE.id))
    # An operation says itself that its tournament does not exist.
    return caller.somewhere_as(who) if tournament else caller.within(_usual_course(caller, who))


def _usual_course(caller: Caller, who: Role) -> CourseRef:
    """Choose among the courses where the caller has the role: main, or else their only one."""
    fitting = caller.courses_as(who)
    running = [course for course in fitting if not course.archived] or fitting
    choices = [course for course in running if course.id == MAIN_COURSE.id] or running
    if len(choices) > 1:
        names = some_names(sorted(course.name for course in choices))
        raise InputError(f"You are in several courses: {names}. Name one.", field="course")
    return choices[0] if choices else caller.course


def by_id(find: Callable[..., CourseRef | None], id_in: Callable[..., int]) -> Scope:
    """Make a scope that goes by a stored thing. `id_in` finds its id in the arguments."""

    def scope(arena: Arena, caller: Caller, who: Role, arguments: Mapping[str, Any]) -> Caller:
        id = id_in(arguments)
        with arena.database.read() as session:
            course = find(session, id)
        return caller.within(course) if course else caller.somewhere_as(who)

    return scope


def whole_arena(arena: Arena, caller: Caller, who: Role, arguments: Mapping[str, Any]) -> Caller:
    """Scope a call that is about no one course. The role will do in any, unless it says all."""
    caller = caller.somewhere_as(who)
    if who is Role.ORGANISER_OF_ALL:
        caller.require(who)
        with arena.database.read() as session:
            if not all(caller.within(each).organiser for each in courses.list_all(session)):
                raise Forbidden(
                    "That reaches into every course, so it takes an organiser of them all, or a "
                    "command on the machine that has the database."
                )
    return caller
