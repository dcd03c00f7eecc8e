"""A course's pages, on a server that has only that course, and on one that has ten like it."""

import statistics
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.class_size import BOTS, GAMES, ORGANISERS_PAGES, PAGES, Reader, fill, store_scores
from benchmarks.harness import Row, scratch_arena, served
from referee.contest.core.arena import Arena
from referee.contest.people.roster_file import RosterFile
from referee.contest.store import bots, results, tournaments, users
from referee.contest.store.tables import Bot, Match, Tournament
from referee.contest.submissions.reports import Upload
from referee.contest.tournaments.options import TournamentOptions
from referee.play.bundle.examples import example
from referee.service.local import LocalService
from referee.service.user_import import import_users

_COURSES, _LOADS = 10, 40
_STUDENTS_PAGES = (*PAGES, "/t/main/mark", "/account")
_STAFFS_PAGES = (*ORGANISERS_PAGES, "/t/main/console/marks")


def measure() -> Iterator[Row]:
    with ExitStack() as stack:
        alone, among_ten = (_serve(stack, courses) for courses in (1, _COURSES))
        totals = [0.0, 0.0]
        for page in alone:
            # By turns, so that both meet the same noise. The first loads fill the caches.
            pairs = [(alone[page].load(page), among_ten[page].load(page)) for _ in range(_LOADS)]
            one, ten = (statistics.median(times[5:]) for times in zip(*pairs, strict=True))
            totals = [totals[0] + one, totals[1] + ten]
            yield Row(f"GET {page}", f"{1000 * one:3.0f} ms alone, {ten / one:.2f} times among ten")
        yield Row("All of those pages", f"{totals[1] / totals[0]:.2f} times among ten")


def _serve(stack: ExitStack, courses: int) -> dict[str, Reader]:
    """Start a server with so many courses. Give the reader of each page of the first."""
    arena = stack.enter_context(scratch_arena())
    fill(arena)
    student, organiser = _enrol(arena, "main")
    for number in range(1, courses):
        _add_course(arena, f"course{number}")
        _enrol(arena, f"course{number}")
    arena.database.close()
    client = stack.enter_context(served())
    return dict.fromkeys(_STUDENTS_PAGES, Reader(client, student, "bot000")) | dict.fromkeys(
        _STAFFS_PAGES, Reader(client, organiser, "bot000")
    )


def _add_course(arena: Arena, name: str) -> None:
    """Its tournament has the course's name, and is played out like the first."""
    service, bundle = LocalService(arena), example("greedy")
    service.create_course(name)
    service.create_tournament(TournamentOptions(name, games=GAMES, course=name))
    with arena.database.write() as session:
        tournament = session.get_one(Tournament, service.outline(name).id)
        for own in (f"bot{number:03}" for number in range(BOTS)):
            bot = Bot(name=own, key=own, course_id=tournament.course_id)
            tournaments.enter(session, tournament, bots.add_version(session, bot, bundle, ()))
        played = results.record(session, 1), session.get_one(Match, 1).luck_sums
    store_scores(arena, tournament, [played])


def _enrol(arena: Arena, course: str) -> tuple[str, str]:
    """Give each bot an owner, an attempt and a mark. Give a student's token and an organiser's."""
    service, tokens = LocalService(arena), dict[str, str]()
    rows = (f"student{number},{course}-{number}@example.edu" for number in range(BOTS))
    roster = RosterFile(data="\n".join(["Name,Email", *rows]).encode())
    import_users(service, roster, lambda _, new: tokens.update(new), course)
    course_id = service.within(course=course).caller.course.id
    with arena.database.write() as session:
        for user in users.list_all(session, course_id):
            name = f"bot{int(user.name.removeprefix('student')):03}"
            if bot := bots.find_by_name(session, course_id, name):
                bot.owner_id = user.id
    for token in tokens.values():
        service.for_token(token).record_rejection(course, Upload("draft"), "It has no bot.py.")
    service.announce("Welcome.", course)
    service.release_marks(course, "points.entered = 10", confirm=True)
    return tokens["student0"], service.add_user("organiser", organiser=True, course=course).token
