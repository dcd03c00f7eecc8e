"""Look up courses, tournaments, users and bots by name. A miss suggests a name."""

import json
from collections.abc import Iterable
from functools import lru_cache

from sqlmodel import Session

from arena_sdk import Rules
from arena_sdk._text import suggest
from referee.common.errors import InputError, NotFound, Remedy
from referee.common.limits import Limits
from referee.common.text import name_key, some_names
from referee.contest.membership import CourseRef
from referee.contest.store import bots, courses, tournaments, users
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import Tournament, User
from referee.play.replay.replay import parse_rules


def rules_of(tournament: Tournament) -> Rules:
    return _rules(tournament.rules_json)


def limits_of(tournament: Tournament) -> Limits:
    return Limits().override(json.loads(tournament.limits_json))


def find_course(session: Session, name: str) -> CourseRef:
    if course := courses.find_by_name(session, name):
        return course
    known = [course.name for course in courses.list_all(session)]
    raise _missing(f"There is no course {name!r:.80}.", name, known, Remedy.LIST_COURSES)


def find_tournament(session: Session, name: str) -> Tournament:
    if tournament := tournaments.find_by_name(session, name):
        return tournament
    known = [tournament.name for tournament in tournaments.list_all(session)]
    raise _missing(f"There is no tournament {name!r:.80}.", name, known, Remedy.LIST_TOURNAMENTS)


def why_not_open(tournament: Tournament) -> InputError | None:
    """Say why nobody can change a tournament's entries, or give None if it is open."""
    if tournament.deleted:
        return NotFound("The tournament was deleted or started again meanwhile.")
    return (
        InputError(f"{tournament.name} is closed, so its entries are fixed.")
        if tournament.closed
        else None
    )


def require_open(tournament: Tournament) -> None:
    if error := why_not_open(tournament):
        raise error


def find_user(session: Session, course_id: int, name: str) -> User:
    """Find a user by their name here, or else by their login, id, email or name in a roster."""
    if user := users.find_by_name(session, course_id, name):
        return user
    everyone = users.list_all(session, course_id)
    found = users.directory_of(everyone).find(name)
    if len(found) > 1:
        raise InputError(
            f"{name!r:.80} could be {some_names([user.name for user in found], separator=' or ')}. "
            "Give one of those, or a login, an id or an email."
        )
    if not found:
        known = [user.name for user in everyone]
        raise _missing(f"There is no user {name!r:.80}.", name, known, Remedy.LIST_USERS)
    return found[0]


def find_version(session: Session, course_id: int, spec: str) -> BotVersion:
    """Find the version that NAME@VERSION names, or the latest version of NAME."""
    name, number = split_version(spec)
    if not (versions := bots.versions_of(session, course_id, name)):
        raise _missing(
            f"There is no bot {name!r:.80}.", name, bots.names(session, course_id), Remedy.LIST_BOTS
        )
    return _pick(versions, number)


def find_entry(session: Session, tournament: Tournament, spec: str) -> BotVersion:
    """Find NAME@VERSION in a tournament, or else NAME's entry, or else its latest version there."""
    name, number = split_version(spec)
    versions = entered_versions(session, tournament, name)
    current = current_entry(session, tournament, name) if number is None else None
    return current or _pick(versions, number)


def require_code(version: BotVersion) -> None:
    if version.erased:
        raise NotFound(f"The code of {version.name} was erased with its owner.")


def entered_versions(session: Session, tournament: Tournament, name: str) -> list[BotVersion]:
    """List all of a bot's versions that the tournament has had, oldest first."""
    if versions := tournaments.entries(session, tournament, past=True, key=name_key(name)):
        return versions
    known = [entry.name for entry in tournaments.entries(session, tournament)]
    raise _missing(f"{tournament.name} has no bot {name!r:.80}.", name, known, Remedy.LIST_BOTS)


def current_entry(session: Session, tournament: Tournament, name: str) -> BotVersion | None:
    return next(iter(tournaments.entries(session, tournament, key=name_key(name))), None)


def split_version(spec: str) -> tuple[str, int | None]:
    name, at, number = spec.partition("@")
    number = number.lower().removeprefix("v")
    if at and not (number.isdecimal() and len(number) < 10):
        raise InputError(f"{spec!r:.80} should be NAME@VERSION with a number, such as mybot@2.")
    return name, int(number) if at else None


def _pick(versions: list[BotVersion], number: int | None) -> BotVersion:
    for version in reversed(versions):
        if number in (None, version.number):
            return version
    numbers = ", ".join(str(version.number) for version in versions[-20:])
    raise NotFound(f"{versions[0].name} has no version {number} here. It has {numbers}.")


def _missing(message: str, name: str, known: Iterable[str], listing: Remedy) -> NotFound:
    hint = suggest(name, known)
    return NotFound(f"{message} {hint}") if hint else NotFound(message, listing)


@lru_cache(maxsize=64)
def _rules(text: str) -> Rules:
    return parse_rules(json.loads(text))
