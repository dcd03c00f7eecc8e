"""Finding, describing, closing and revealing a tournament."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict

from sqlmodel import Session

from referee.common.settings import DEFAULT_TOURNAMENT
from referee.common.text import name_key
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_course, find_entry, find_tournament, limits_of
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.core.timestamps import to_datetime
from referee.contest.store import submissions, teams, tournaments
from referee.contest.store.tables import Tournament, now
from referee.contest.tournaments import outstanding, planning, scoring
from referee.contest.tournaments.admission import Admission
from referee.contest.tournaments.creation import NameTaken, create, new_tournament
from referee.contest.tournaments.deadlines import extensions_seen_by
from referee.contest.tournaments.options import TournamentOptions
from referee.contest.tournaments.reports import (
    EntryReport,
    Progress,
    TournamentFacts,
    TournamentReport,
    Tournaments,
)
from referee.contest.tournaments.visibility import (
    courses_seen_by,
    require_results,
    seed_seen_by,
    sees_owner,
)
from referee.play.match.deals import SHUFFLE, seed_hash

# The id of a tournament that is not stored. No row has it.
UNSAVED = 0


@operation(who=Role.ANYONE)
def open_tournament(arena: Arena, caller: Caller, tournament: str) -> Tournament:
    """Find a tournament in order to change it. For a local caller, this creates the default one."""
    with arena.database.read() as session:
        if not _is_unmade_default(session, caller, tournament):
            return find_tournament(session, tournament)
    with suppress(NameTaken):
        create(arena, caller, TournamentOptions(DEFAULT_TOURNAMENT, house_bots=True))
    return open_tournament(arena, caller, tournament)


@contextmanager
def reading(arena: Arena, caller: Caller, name: str) -> Iterator[tuple[Session, Tournament]]:
    """Open a snapshot and find a tournament in it. An unmade default one reads as empty."""
    with arena.database.read() as session:
        if not _is_unmade_default(session, caller, name):
            yield session, find_tournament(session, name)
            return
        if arena.database.exists():
            arena.notify(f"The arena at {arena.database.location} has no tournament {name} yet.")
        options = TournamentOptions(DEFAULT_TOURNAMENT)
        unsaved = new_tournament(DEFAULT_TOURNAMENT, caller.course.id, options, None)
        unsaved.id, unsaved.seed = UNSAVED, b""
        model = luck_model_of(session, unsaved)
        unsaved.model_hash = scoring.model_hash(model) if model else None
        yield session, unsaved


@contextmanager
def reading_results(
    arena: Arena, caller: Caller, name: str
) -> Iterator[tuple[Session, Tournament]]:
    """Open a snapshot as `reading` does, but refuse a caller who may not see the results."""
    with reading(arena, caller, name) as (session, tournament):
        require_results(caller, tournament)
        yield session, tournament


def luck_model_of(session: Session, tournament: Tournament) -> bytes | None:
    """Load a tournament's luck model or, for an unmade default one, the model that it will get."""
    if tournament.id == UNSAVED:
        return scoring.choose_model(session, tournament, TournamentOptions(tournament.name), None)
    return tournaments.luck_model(session, tournament)


@operation("POST", "/tournaments/{tournament}/close", who=Role.ORGANISER)
def close_tournament(arena: Arena, caller: Caller, tournament: str) -> TournamentReport:
    """Fix the entries and the teams, and reveal the seed unless the tournament is hidden.

    It stops if an on-time upload or an extension would be lost.
    """
    tournament = open_tournament(arena, caller, tournament).name
    with arena.database.write() as session:
        found = find_tournament(session, tournament)
        if not found.closed:
            outstanding.require_extensions_over(session, found)
            outstanding.require_uploads_checked(session, found)
            teams.fix(session, found, teams.of(session, found))
            found.closed, found.last_submission_id = now(), submissions.newest_id(session)
            text = "Closed it." if found.hidden else "Closed it, which revealed its seed."
            record_action(session, caller, text, found)
    return report_of(arena, caller, found.id)


@operation("POST", "/tournaments/{tournament}/reveal", who=Role.ORGANISER)
def reveal_tournament(arena: Arena, caller: Caller, tournament: str) -> TournamentReport:
    """Show a hidden tournament's results to everyone."""
    with arena.database.write() as session:
        found = find_tournament(session, tournament)
        if found.hidden:
            found.hidden = False
            record_action(session, caller, "Revealed its results.", found)
    return report_of(arena, caller, found.id)


@operation("GET", "/tournaments", who=Role.ANYONE, scope=whole_arena)
def list_tournaments(arena: Arena, caller: Caller, course: str | None = None) -> Tournaments:
    """List the tournaments of one course, or of the caller's. A visitor gets those of all."""
    with arena.database.read() as session:
        chosen = [find_course(session, course)] if course else courses_seen_by(session, caller)
        reports = [
            describe(session, tournament, caller.within(each))
            for each in chosen
            for tournament in tournaments.list_all(session, each.id)
        ]
    return Tournaments(tournaments=reports)


@operation("GET", "/tournaments/{tournament}", who=Role.ANYONE)
def show_tournament(arena: Arena, caller: Caller, tournament: str) -> TournamentReport:
    """Give a tournament's rules, limits, entries and progress."""
    with reading(arena, caller, tournament) as (session, found):
        return describe(session, found, caller)


@operation("GET", "/tournaments/{tournament}/progress", who=Role.ANYONE)
def progress(arena: Arena, caller: Caller, tournament: str, bot: str | None = None) -> Progress:
    """Count the played and unplayed matches of the whole round robin, or of one bot."""
    with reading(arena, caller, tournament) as (session, found):
        version_id = None if bot is None else find_entry(session, found, bot).id
        return planning.progress(session, found, version_id)


def facts_of(admission: Admission) -> TournamentFacts:
    tournament = admission.tournament
    worked_out = {
        "seed_hash": seed_hash(tournament.seed) if tournament.seed else "",
        "seed": seed_seen_by(admission.caller, tournament),
        "closed": bool(tournament.closed),
        "deadline": to_datetime(tournament.deadline) if tournament.deadline else None,
        "phase": admission.phase,
        "course": admission.caller.course.name,
        "languages": tournament.languages.split() if tournament.languages else None,
    }
    # The others are columns of the same names.
    return TournamentFacts.model_validate(tournament.model_dump() | worked_out)


def describe(session: Session, tournament: Tournament, caller: Caller) -> TournamentReport:
    entries = [
        EntryReport(
            name=entry.name,
            version=entry.number,
            digest=entry.digest,
            house=entry.house,
            erased=entry.erased,
            owner=entry.owner if sees_owner(caller, tournament, entry.owner_id) else None,
        )
        for entry in tournaments.entries(session, tournament)
    ]
    return TournamentReport(
        **dict(facts_of(Admission.of(session, tournament, caller, now()))),
        rules=json.loads(tournament.rules_json),
        games_per_match=tournament.games_per_match,
        limits=asdict(limits_of(tournament)),
        shuffle=SHUFFLE,
        extensions=extensions_seen_by(session, tournament, caller),
        entries=entries,
        entries_needed=max(tournament.seats - len(entries), 0),
        progress=planning.progress(session, tournament),
        scoring=scoring.scoring_of(tournament),
        uneven=tournament.uneven,
        final_of=tournaments.final_of(session, tournament),
    )


def report_of(arena: Arena, caller: Caller, tournament_id: int) -> TournamentReport:
    with arena.database.read() as session:
        return describe(session, session.get_one(Tournament, tournament_id), caller)


def _is_unmade_default(session: Session, caller: Caller, name: str) -> bool:
    """A remote caller is only ever told of the tournaments that there are."""
    is_default = caller.is_local and name_key(name) == DEFAULT_TOURNAMENT
    return is_default and not tournaments.find_by_name(session, name)
