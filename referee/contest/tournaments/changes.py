"""Editing, reopening and deleting a tournament.

To start again, a tournament is replaced by a new one with its name and entries. A match that is
still being played then belongs to the old one, so it can never count.
"""

import time
from dataclasses import asdict, dataclass, replace

from pydantic import AwareDatetime
from sqlmodel import Session

from referee.common.errors import InputError, NeedsConfirmation, Remedy
from referee.common.limits import INTAKE_LIMITS
from referee.common.text import clean_name, plural
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena, clean_up_after
from referee.contest.core.lookup import find_tournament, limits_of, require_open, rules_of
from referee.contest.core.operations import operation
from referee.contest.core.timestamps import format_utc
from referee.contest.results.standings import ranking
from referee.contest.store import deletion, submissions, teams, tournaments
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import StoredLuckModel, Tournament
from referee.contest.submissions import outcomes
from referee.contest.tournaments import (
    creation,
    deadlines,
    languages,
    outstanding,
    planning,
    scoring,
)
from referee.contest.tournaments.options import TournamentChanges
from referee.contest.tournaments.organising import report_with_next_round
from referee.contest.tournaments.reports import DeletedTournament, TournamentReport
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.examples import HOUSE_BOTS, example
from referee.play.match.deals import seed_hash

# A change to one of these makes no difference to any game.
_OUTSIDE_PLAY = ("log_size", *INTAKE_LIMITS)
_CHANGED_IN_PLACE = (
    "name",
    "key",
    "limits_json",
    "bots_per_user",
    "deadline",
    "deadline_offset",
    "languages",
)
_PRESENTATION = ("title", "description", "hide_owners", "hidden")
_CLOSURE = ("closed", "last_submission_id", "organisers_only")
# What an edit writes, or goes by. It was planned from a snapshot, so none may have changed since.
_RELIED_ON = (*_CHANGED_IN_PLACE, *_PRESENTATION, *_CLOSURE, "precision", "games_cap")
_MATCHES_PER_DELETE = 1000


@dataclass(frozen=True)
class _Edit:
    old: Tournament
    # Not stored. It has a fresh seed, which is used only if the tournament starts again.
    new: Tournament
    model: bytes | None
    # Each with the id of its upload.
    added_entries: dict[BotVersion, int | None]
    added_house_bots: dict[str, Bundle]
    # What changes, in words: in the way that games are played, and otherwise.
    in_play: list[str]
    other: list[str]


@operation("PATCH", "/tournaments/{tournament}", who=Role.ORGANISER)
def edit_tournament(
    arena: Arena, caller: Caller, tournament: str, changes: TournamentChanges, confirm: bool = False
) -> TournamentReport:
    """Change a tournament. A change to how games are played starts it again, on a fresh seed."""
    with arena.database.read() as session:
        planned = _plan(session, find_tournament(session, tournament), changes)
    if not (planned.in_play or planned.other):
        return report_with_next_round(arena, caller, planned.old.id)
    with arena.database.write() as session:
        found, new = _current(session, planned.old), planned.new
        if new.name != found.name:
            creation.require_unused(session, new.name, found.id)
        text = f"Changed {', '.join(planned.in_play + planned.other)}."
        if planned.in_play:
            if not confirm and (games := deletion.games_stored(session, found)):
                raise NeedsConfirmation(
                    f"To change {', '.join(planned.in_play)}, {found.name} must start again. "
                    + _what_starting_again_does(games)
                )
            for column in _CLOSURE:
                setattr(new, column, getattr(found, column))
            text += _start_again(session, found, new, planned.model)
            found = new
        else:
            _change_in_place(session, found, new)
        if changes.deadline:
            deadlines.open_to_users(session, found)
        for version, submission_id in planned.added_entries.items():
            tournaments.enter(session, found, version, submission_id)
        creation.enter_house_bots(session, found, planned.added_house_bots)
        planning.check_size(found, len(tournaments.entered_ids(session, found)))
        record_action(session, caller, text, found)
    _delete_old_matches(arena)
    return report_with_next_round(arena, caller, found.id)


@operation("POST", "/tournaments/{tournament}/reopen", who=Role.ORGANISER)
def reopen_tournament(
    arena: Arena,
    caller: Caller,
    tournament: str,
    deadline: AwareDatetime | None = None,
    confirm: bool = False,
) -> TournamentReport:
    """Take entries again. Its seed is public, so it starts again on a fresh one."""
    with arena.database.read() as session:
        if not (old := find_tournament(session, tournament)).closed:
            raise InputError(
                f"{old.name} is not closed.", Remedy.MOVE_DEADLINE, tournament=old.name
            )
        new = _successor(old, TournamentChanges(deadline=deadline))
        model, games = tournaments.luck_model(session, old), deletion.games_stored(session, old)
    if not confirm:
        raise NeedsConfirmation(
            f"The seed of {old.name} is public, and a new bot could be written against it, so it "
            f"must start again. {_what_starting_again_does(games)}"
        )
    with arena.database.write() as session:
        text = _start_again(session, _current(session, old), new, model)
        teams.release(session, new)
        record_action(session, caller, f"Reopened it.{text}", new)
    _delete_old_matches(arena)
    return report_with_next_round(arena, caller, new.id)


@operation("DELETE", "/tournaments/{tournament}", who=Role.ORGANISER)
def delete_tournament(
    arena: Arena, caller: Caller, tournament: str, confirm: bool = False
) -> DeletedTournament:
    """Delete a tournament with its games. Bots, their code and the record stay."""
    with arena.database.write() if confirm else arena.database.read() as session:
        found = find_tournament(session, tournament)
        games = deletion.games_stored(session, found)
        if not confirm:
            entries = plural(len(tournaments.entered_ids(session, found)), "entry", "entries")
            raise NeedsConfirmation(
                f"This deletes {found.name} for good, with its {entries}, its "
                f"{plural(games, 'stored game')} and its ratings."
            )
        report = DeletedTournament(deleted=found.name, games=games)
        for submission in submissions.unfinished(session, found):
            outcomes.cancel(session, submission, f"{found.name} was deleted.")
        outcomes.drop_files(session, submissions.kept(session, found.id))
        record_action(session, caller, f"Deleted it, with {plural(games, 'game')}.", found)
        deletion.mark_deleted(session, found)
        deletion.delete_all_but_matches(session, found)
    _delete_old_matches(arena)
    clean_up_after(arena, caller)
    return report


def _plan(session: Session, old: Tournament, changes: TournamentChanges) -> _Edit:
    if changes.deadline and changes.no_deadline:
        raise InputError("A deadline cannot be both set and taken away.", field="no_deadline")
    if changes.deadline or changes.house_bots or changes.copy_of:
        require_open(old)
    new = _successor(old, changes)
    languages.require_added(session, new)
    keeps_model = (rules_of(old), old.seats) == (rules_of(new), new.seats) and old.model_hash
    chosen = replace(changes, luck_model=None) if keeps_model else changes
    model = scoring.choose_model(session, new, chosen, old)
    new.model_hash = scoring.model_hash(model) if model else None
    added = _entries_to_add(session, old, changes)
    entered = {entry.name for entry in [*tournaments.entries(session, old), *added]}
    missing = [house for house in HOUSE_BOTS if house not in entered]
    house_bots = {house: example(house) for house in missing if changes.house_bots}
    in_play, other = _differences(old, new)
    if new.practice and new.seed != old.seed:
        in_play.append("its seed")
    if added or house_bots:
        other.append("its entries")
    if changes.deadline and old.organisers_only:
        other.append("it to take users' uploads")
    return _Edit(old, new, model, added, house_bots, in_play, other)


def _successor(old: Tournament, changes: TournamentChanges) -> Tournament:
    name = old.name if changes.name is None else clean_name(changes.name, "tournament")
    new = creation.new_tournament(name, old.course_id, changes, old)
    new.rubric = old.rubric
    new.created, new.source_id, new.model_hash = old.created, old.source_id, old.model_hash
    for column in _PRESENTATION:
        if getattr(changes, column) is None:
            setattr(new, column, getattr(old, column))
    if not (changes.deadline or changes.no_deadline):
        new.deadline, new.deadline_offset = old.deadline, old.deadline_offset
    if new.precision is not None and changes.games is None:
        new.games_cap = old.games_cap
    return new


def _entries_to_add(
    session: Session, tournament: Tournament, changes: TournamentChanges
) -> dict[BotVersion, int | None]:
    """A bot that has an entry keeps it, and a ban stays."""
    source = creation.find_source(session, tournament.course_id, changes.copy_of)
    best = creation.best_entries(session, changes.top, source, ranking)
    if source is None:
        return {}
    outstanding.require_ready_to_copy(session, source)
    entered = {entry.bot_id for entry in tournaments.entries(session, tournament)}
    submission_ids = tournaments.submission_ids(session, source)
    return {
        entry: submission_ids[entry.id]
        for entry in tournaments.entries(session, source)
        if entry.bot_id not in entered
        and not entry.erased
        and (best is None or entry.id in best)
        and not tournaments.is_banned(session, tournament, entry.owner_id)
    }


def _differences(old: Tournament, new: Tournament) -> tuple[list[str], list[str]]:
    """Those that change how games are played or scored, and the others."""
    before, after = asdict(limits_of(old)), asdict(limits_of(new))
    limits = {
        limit: f"its {limit.replace('_', ' ')}" for limit in after if before[limit] != after[limit]
    }
    games = new.games_per_lineup - old.games_per_lineup if new.precision is None else 0
    in_play = {
        "its rules": rules_of(old) != rules_of(new),
        f"its seats to {new.seats}": old.seats != new.seats,
        f"its scoring to {scoring.scoring_of(new)}": bool(old.model_hash) != bool(new.model_hash),
        f"its games to {new.games_per_lineup:,} a lineup, which is fewer": games < 0,
        **{words: limit not in _OUTSIDE_PLAY for limit, words in limits.items()},
    }
    deadline = format_utc(new.deadline) if new.deadline else "none"
    other = {
        f"its name from {old.name}": old.name != new.name,
        f"its deadline to {deadline}": old.deadline != new.deadline
        or old.deadline_offset != new.deadline_offset,
        f"its games to {new.games_per_lineup:,} a lineup": games > 0,
        "its precision": (old.precision, old.games_cap) != (new.precision, new.games_cap),
        f"its bots per user to {new.bots_per_user}": old.bots_per_user != new.bots_per_user,
        f"its languages to {new.languages or 'all'}": old.languages != new.languages,
        "its title": old.title != new.title,
        "its description": old.description != new.description,
        f"its owners to {'hidden' if new.hide_owners else 'shown'}": (
            old.hide_owners != new.hide_owners
        ),
        f"its results to {'hidden' if new.hidden else 'shown'}": old.hidden != new.hidden,
        **{words: limit in _OUTSIDE_PLAY for limit, words in limits.items()},
    }
    return [each for each in in_play if in_play[each]], [each for each in other if other[each]]


def _current(session: Session, earlier: Tournament) -> Tournament:
    tournament = session.get_one(Tournament, earlier.id)
    is_as_it_was = all(getattr(tournament, each) == getattr(earlier, each) for each in _RELIED_ON)
    if tournament.deleted or not is_as_it_was:
        raise InputError(f"{earlier.name} has just been changed by someone else. Try again.")
    return tournament


def _change_in_place(session: Session, tournament: Tournament, new: Tournament) -> None:
    for column in (*_CHANGED_IN_PLACE, *_PRESENTATION):
        setattr(tournament, column, getattr(new, column))
    if (tournament.precision, tournament.games_cap) != (new.precision, new.games_cap):
        tournament.precision, tournament.games_cap = new.precision, new.games_cap
        tournament.revision += 1
    if new.precision is None and new.games_per_lineup > tournament.games_per_lineup:
        tournaments.set_games(session, tournament, new.games_per_lineup)


def _what_starting_again_does(games: int) -> str:
    return (
        "It keeps its name and its entries, and gets a fresh seed. "
        f"Its {plural(games, 'stored game')} and its ratings are deleted."
    )


def _start_again(session: Session, old: Tournament, new: Tournament, model: bytes | None) -> str:
    """Returns the words for the record."""
    games = deletion.games_stored(session, old)
    deletion.mark_deleted(session, old)
    session.add(new)
    session.flush()
    if model:
        session.add(StoredLuckModel(tournament_id=new.id, network=model))
    deletion.hand_over(session, old, new)
    tournaments.withdraw_erased(session, new)
    deletion.delete_all_but_matches(session, old)
    return (
        f" It started again without its {plural(games, 'game')}, and its seed's hash is now "
        f"{seed_hash(new.seed)}."
    )


def _delete_old_matches(arena: Arena) -> None:
    """In short transactions. What an interrupted call leaves goes with the next one."""
    while True:
        with arena.database.write() as session:
            if deletion.delete_some_matches(session, _MATCHES_PER_DELETE) < _MATCHES_PER_DELETE:
                return
        time.sleep(planning.UNLOCKED_SECONDS)
