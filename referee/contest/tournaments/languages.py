"""Which languages an arena takes, and which of those a tournament does."""

from collections.abc import Sequence

from sqlmodel import Session, select

from referee.common.errors import InputError, Rejected, Remedy
from referee.common.limits import Limits
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.store import cluster
from referee.contest.store.tables import AddedLanguage, Tournament
from referee.contest.tournaments.reports import LanguageReport, Languages
from referee.play.bundle.examples import starter
from referee.play.languages.known import COMMAND, LANGUAGES, TITLES, find_name, in_words
from referee.play.languages.language import Language


@operation("GET", "/languages", who=Role.ANYONE, scope=whole_arena)
def list_languages(arena: Arena, caller: Caller) -> Languages:
    """List the languages that the arena takes, and those that an organiser could add."""
    with arena.database.read() as session:
        versions = {each.name: each.version for each in session.exec(select(AddedLanguage))}
        taken = taken_by_arena(session)
    return Languages(
        languages=[
            LanguageReport(name=name, title=TITLES[name], version=versions.get(name))
            for name in taken
        ],
        can_be_added=[name for name in LANGUAGES if name not in taken],
    )


@operation("PUT", "/languages/{name}", who=Role.ORGANISER, scope=whole_arena, is_slow=True)
def add_language(arena: Arena, caller: Caller, name: str) -> LanguageReport:
    """Prepare a language's toolchain, and take bots in it from now on. It can take minutes."""
    name = find_name(name)
    if name not in LANGUAGES:
        raise InputError(f"Every arena takes {TITLES[name]}, so it need not be added.")
    version = _prepare(arena, LANGUAGES[name])
    with arena.database.write() as session:
        if not session.get(AddedLanguage, name):
            record_action(session, caller, f"Added the language {TITLES[name]}.")
        session.merge(AddedLanguage(name=name, version=version))
    return LanguageReport(name=name, title=TITLES[name], version=version)


def _prepare(arena: Arena, language: Language) -> str | None:
    """Make the toolchain, try it on the starter, and give its version.

    A server that leaves all bots to its workers may have no Docker. Then there is no version.
    """
    from referee.play.sandbox.daemon import NoDaemon

    try:
        provider = arena.providers.default()
    except NoDaemon:
        with arena.database.read() as session:
            if cluster.find(session):
                return None
        raise
    version = provider.prepare_toolchain(language)
    try:
        provider.prepare(starter(language.name), Limits())
    except Rejected as refusal:
        raise InputError(f"{version} cannot build the starter bot. {refusal}") from None
    return version


def taken_by_arena(session: Session) -> list[str]:
    added = set(session.exec(select(AddedLanguage.name)))
    return [name for name in TITLES if name in added or name not in LANGUAGES]


def taken_by(session: Session, tournament: Tournament) -> list[str]:
    return tournament.languages.split() if tournament.languages else taken_by_arena(session)


def why_not_taken(session: Session, tournament: Tournament, name: str) -> Rejected | None:
    """Say why a bot in this language cannot be entered, or give None if it can."""
    if name in (taken := taken_by(session, tournament)):
        return None
    if tournament.languages:
        return Rejected(f"{tournament.name} takes only {in_words(taken)}, and not {TITLES[name]}.")
    others = in_words(each for each in taken if each != COMMAND)
    return Rejected(
        f"This arena does not take {TITLES[name]}. It takes {others}.",
        Remedy.ADD_LANGUAGE,
        language=name,
    )


def chosen_languages(typed: Sequence[str]) -> str | None:
    """Put the languages that an organiser chose into their stored form. None means all."""
    names = {find_name(each, field="languages") for each in typed}
    return " ".join(name for name in TITLES if name in names) or None


def require_added(session: Session, tournament: Tournament) -> None:
    """Refuse to hold a tournament to a language that the arena lacks."""
    if lacking := set(taken_by(session, tournament)).difference(taken_by_arena(session)):
        name = min(lacking)
        raise InputError(
            f"This arena does not take {TITLES[name]} yet.",
            Remedy.ADD_LANGUAGE,
            field="languages",
            language=name,
        )
