"""Creating a tournament from what an organiser chose."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import TypeAlias

from sqlmodel import Session

from arena_sdk import load_rules
from arena_sdk._rulefile import rules_json
from referee.common.errors import InputError, Remedy
from referee.common.limits import DEFAULT_GAMES, Limits, check_games, check_precision, check_range
from referee.common.settings import DEFAULT_TOURNAMENT
from referee.common.text import clean_description, clean_name, clean_title, name_key, plural
from referee.contest.core.access import Caller
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookalikes import KnownNames
from referee.contest.core.lookup import find_tournament, limits_of, rules_of
from referee.contest.store import bots, extensions, teams, tournaments
from referee.contest.store.tables import Bot, StoredLuckModel, Tournament
from referee.contest.tournaments import languages, outstanding, planning, scoring
from referee.contest.tournaments.deadlines import in_future, offset_of
from referee.contest.tournaments.options import TournamentOptions, TournamentSettings
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.examples import HOUSE_BOTS, example
from referee.play.match.deals import make_seed, seed_hash
from referee.play.match.sizing import games_per_match
from referee.play.replay.replay import parse_rules

# Gives the version ids of a tournament's rated entries, best first.
Ranking: TypeAlias = Callable[[Session, Tournament], list[int]]


class NameTaken(InputError):
    pass


def create(
    arena: Arena, caller: Caller, options: TournamentOptions, ranking: Ranking = lambda *_: []
) -> int:
    """Store a new tournament, and return its id. Only `options.top` needs a `ranking`."""
    name = clean_name(options.name, "tournament")
    with arena.database.read() as session:
        require_unused(session, name)
        other = find_source(session, caller.course.id, options.copy_of)
        tournament = new_tournament(name, caller.course.id, options, other)
        languages.require_added(session, tournament)
        if other:
            outstanding.require_ready_to_copy(session, other)
        model = scoring.choose_model(session, tournament, options, other)
        best = best_entries(session, options.top, other, ranking)
    tournament.source_id = other.id if other else None
    tournament.model_hash = scoring.model_hash(model) if model else None
    house_bots = {house: example(house) for house in HOUSE_BOTS if options.house_bots}
    with arena.database.write() as session:
        require_unused(session, name)
        session.add(tournament)
        session.flush()
        if model:
            session.add(StoredLuckModel(tournament_id=tournament.id, network=model))
        if other:
            _take_over(session, session.get_one(Tournament, other.id), tournament, best)
        enter_house_bots(session, tournament, house_bots)
        planning.check_size(tournament, len(tournaments.entered_ids(session, tournament)))
        source = f" from {other.name}" if other else ""
        text = f"Created it{source}. Its seed's hash is {seed_hash(tournament.seed)}."
        record_action(session, caller, text, tournament)
    return tournament.id


def find_source(session: Session, course_id: int, name: str | None) -> Tournament | None:
    """Find the tournament whose entries are to be copied into a course, if one is named."""
    source = find_tournament(session, name) if name else None
    if source and source.course_id != course_id:
        raise InputError(
            f"{source.name} is in another course, and its entries stay there.", field="copy_of"
        )
    return source


def _take_over(
    session: Session, source: Tournament, new: Tournament, only: set[int] | None
) -> None:
    """Give a new copy its source's entries and extensions, and its deadline unless it has one.

    Only a new deadline opens the copy of a closed tournament to users again.
    """
    # An upload may have come in since the first look, which took no lock.
    outstanding.require_ready_to_copy(session, source)
    tournaments.copy_entries(session, source, new, only)
    extensions.copy(session, source, new)
    if new.deadline is None:
        new.deadline, new.deadline_offset = source.deadline, source.deadline_offset
        new.organisers_only = source.has_fixed_teams
    if new.organisers_only:
        teams.fix(session, new, teams.of(session, source))


def enter_house_bots(session: Session, tournament: Tournament, bundles: dict[str, Bundle]) -> None:
    for house, bundle in bundles.items():
        bot = bots.find_by_name(session, tournament.course_id, house) or Bot(
            course_id=tournament.course_id, name=house, key=house, house=True
        )
        tournaments.enter(session, tournament, bots.add_version(session, bot, bundle, ()))


def require_unused(session: Session, name: str, renamed_id: int | None = None) -> None:
    if (taken := tournaments.find_by_name(session, name)) and taken.id != renamed_id:
        raise NameTaken(
            f"There is already a tournament {taken.name} on this arena. Choose another name.",
            field="name",
        )
    # The default one is made on first use, which a look-alike must not be able to prevent.
    if name_key(name) != DEFAULT_TOURNAMENT:
        known = [each.name for each in tournaments.list_all(session) if each.id != renamed_id]
        KnownNames(known, trusts_ascii=True).require_distinct(name, "tournament")


def new_tournament(
    name: str, course_id: int, options: TournamentSettings, other: Tournament | None
) -> Tournament:
    """Build a tournament, unstored. What the options omit is as in `other`, or else the default.

    The title, the description, the deadline and whether owners are shown never come from `other`.
    """
    rules, limits = (
        (rules_of(other), limits_of(other)) if other else (load_rules("classic"), Limits())
    )
    seats, games, bots_per_user = (
        (other.seats, other.games_per_lineup, other.bots_per_user)
        if other
        else (2, DEFAULT_GAMES, 1)
    )
    bots_per_user = bots_per_user if options.bots_per_user is None else options.bots_per_user
    rules = rules if options.rules is None else parse_rules(options.rules)
    seats = seats if options.seats is None else options.seats
    games = games if options.games is None else options.games
    rules.check_seats(seats)
    check_games(games)
    precision = options.precision
    if other and precision is None and options.games is None:
        precision = other.precision
    if precision is not None:
        check_precision(precision)
    check_range("bots_per_user", bots_per_user, 1, planning.MAX_ENTRIES)
    held_to = other.languages if other else None
    if options.languages is not None:
        held_to = languages.chosen_languages(options.languages)
    return Tournament(
        course_id=course_id,
        name=name,
        key=name_key(name),
        rules_json=json.dumps(rules_json(rules)),
        limits_json=json.dumps(asdict(limits.override(options.limits))),
        seats=seats,
        games_per_lineup=games,
        games_per_match=games_per_match(rules, seats),
        seed=make_seed(options.seed),
        practice=options.seed is not None,
        bots_per_user=bots_per_user,
        deadline=in_future(options.deadline) if options.deadline else None,
        deadline_offset=offset_of(options.deadline) if options.deadline else None,
        precision=precision,
        games_cap=None if precision is None else options.games,
        title=clean_title(options.title or ""),
        description=clean_description(options.description or ""),
        hide_owners=options.hide_owners is not False,
        hidden=bool(other and other.hidden) if options.hidden is None else options.hidden,
        languages=held_to,
        # Bots that passed their check with the compiled engine may need it.
        engine_form="compiled" if other and other.engine_form == "compiled" else None,
    )


def best_entries(
    session: Session, top: int | None, other: Tournament | None, ranking: Ranking
) -> set[int] | None:
    if top is None:
        return None
    if other is None:
        raise InputError(
            "Name the tournament whose best entries are to be copied.", field="copy_of"
        )
    check_range("top", top, 1, planning.MAX_ENTRIES, "The number of best entries")
    if other.hidden:
        raise InputError(
            f"The results of {other.name} are hidden, and everyone can see a tournament's entries, "
            f"so its best {top} would be given away. Reveal it first."
        )
    rated, entered = ranking(session, other), tournaments.entered_ids(session, other)
    if unrated := len(entered) - len(rated):
        raise InputError(
            f"{other.name} has {plural(unrated, 'entry', 'entries')} with no rating yet, so its "
            f"best {top} are not known.",
            Remedy.PLAY_MATCHES,
            tournament=other.name,
        )
    return set(rated[:top])
