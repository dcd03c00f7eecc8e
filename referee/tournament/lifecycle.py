"""Creating, describing and closing tournaments."""

import json
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TypeAlias

from sqlmodel import Session

from arena_sdk import load_rules
from arena_sdk._rulefile import rules_json
from referee.bundle.examples import HOUSE_BOTS, example
from referee.core.access import Caller
from referee.core.arena import Arena
from referee.core.lookup import find_tournament, limits_of, rules_of
from referee.core.timestamps import to_datetime
from referee.errors import InputError
from referee.limits import Limits, check_games, check_precision
from referee.lookalikes import KnownNames
from referee.match.deals import SHUFFLE, make_seed, seed_hash
from referee.match.sizing import games_per_match
from referee.replay.replay import parse_rules
from referee.settings import DEFAULT_TOURNAMENT
from referee.store import bots, submissions, tournaments
from referee.store.tables import Bot, StoredLuckModel, Tournament, now
from referee.text import clean_name, name_key, plural
from referee.tournament import planning, scoring
from referee.tournament.options import TournamentOptions
from referee.tournament.reports import EntryReport, TournamentReport

DEFAULT_GAMES = 1000
# The id of a tournament that is not stored. No row has it.
UNSAVED = 0
_LAST_DEADLINE = datetime.max.replace(tzinfo=UTC)

# Gives the version ids of a tournament's rated entries, best first.
Ranking: TypeAlias = Callable[[Session, Tournament], list[int]]


class NameTaken(InputError):
    pass


def create(
    arena: Arena, caller: Caller, options: TournamentOptions, ranking: Ranking = lambda *_: []
) -> int:
    """Returns its id. Only `options.top` needs a `ranking`."""
    caller.require_organiser()
    name = clean_name(options.name, "tournament")
    with arena.database.read() as session:
        _require_unused(session, name)
        other = find_tournament(session, options.copy_of) if options.copy_of else None
        tournament = _new_tournament(name, options, other)
        model = scoring.choose_model(session, tournament, options, other)
        best = _best_entries(session, options.top, other, ranking)
    tournament.model_hash = scoring.model_hash(model) if model else None
    house_bots = {house: example(house) for house in HOUSE_BOTS if options.house_bots}
    with arena.database.write() as session:
        _require_unused(session, name)
        session.add(tournament)
        session.flush()
        if model:
            session.add(StoredLuckModel(tournament_id=tournament.id, network=model))
        if other:
            tournaments.copy_entries(session, other, tournament, best)
        for house, bundle in house_bots.items():
            bot = bots.find_by_name(session, house) or Bot(name=house, key=house, house=True)
            tournaments.enter(session, tournament, bots.add_version(session, bot, bundle, ()))
        planning.check_size(tournament, len(tournaments.entered_ids(session, tournament)))
    return tournament.id


def open_tournament(arena: Arena, caller: Caller, name: str) -> Tournament:
    """Find a tournament in order to change it. This is what creates the default one."""
    with arena.database.read() as session:
        if not _is_unmade_default(session, caller, name):
            return find_tournament(session, name)
    with suppress(NameTaken):
        create(arena, caller, TournamentOptions(DEFAULT_TOURNAMENT, house_bots=True))
    return open_tournament(arena, caller, name)


@contextmanager
def reading(arena: Arena, caller: Caller, name: str) -> Iterator[tuple[Session, Tournament]]:
    """A snapshot with a tournament. If the default one is not made yet, it reads as empty."""
    with arena.database.read() as session:
        if not _is_unmade_default(session, caller, name):
            yield session, find_tournament(session, name)
            return
        if arena.database.exists():
            arena.notify(f"The arena at {arena.database.location} has no tournament {name} yet.")
        unsaved = _new_tournament(DEFAULT_TOURNAMENT, TournamentOptions(DEFAULT_TOURNAMENT), None)
        unsaved.id, unsaved.seed = UNSAVED, b""
        model = luck_model_of(session, unsaved)
        unsaved.model_hash = scoring.model_hash(model) if model else None
        yield session, unsaved


def luck_model_of(session: Session, tournament: Tournament) -> bytes | None:
    """Its stored model or, for a default tournament that is not made yet, the one it will get."""
    if tournament.id == UNSAVED:
        return scoring.choose_model(session, tournament, TournamentOptions(tournament.name), None)
    return tournaments.luck_model(session, tournament)


def raise_games(arena: Arena, caller: Caller, name: str, games: int) -> None:
    """A number of games takes the place of any precision."""
    caller.require_organiser()
    check_games(games)
    with arena.database.write() as session:
        tournament = find_tournament(session, name)
        if games < tournament.games_per_lineup:
            raise InputError(
                f"{tournament.name} has {tournament.games_per_lineup:,} games a lineup, and "
                "--games can only raise that. For fewer, use --precision or another tournament."
            )
        if tournament.precision is not None:
            tournament.precision = tournament.games_cap = None
            tournament.revision += 1
        if games > tournament.games_per_lineup:
            tournaments.set_games(session, tournament, games)
            planning.check_size(tournament, len(tournaments.entered_ids(session, tournament)))


def set_precision(arena: Arena, caller: Caller, name: str, elo: float, cap: int | None) -> int:
    """Returns the tournament's id."""
    caller.require_organiser()
    check_precision(elo)
    if cap is not None:
        check_games(cap)
    tournament_id = open_tournament(arena, caller, name).id
    with arena.database.write() as session:
        tournament = session.get_one(Tournament, tournament_id)
        tournament.precision, tournament.games_cap = elo, cap
        tournament.revision += 1
    return tournament_id


def set_deadline(arena: Arena, caller: Caller, name: str, deadline: datetime) -> TournamentReport:
    caller.require_organiser()
    with arena.database.write() as session:
        require_open(tournament := find_tournament(session, name))
        tournament.deadline = _in_future(deadline)
    return report_of(arena, caller, tournament.id)


def close(arena: Arena, caller: Caller, name: str) -> TournamentReport:
    caller.require_organiser()
    name = open_tournament(arena, caller, name).name
    with arena.database.write() as session:
        tournament = find_tournament(session, name)
        if waiting := [s for s in submissions.waiting(session) if s.tournament_id == tournament.id]:
            raise InputError(
                f"{tournament.name} has {plural(len(waiting), 'submission')} still to check. "
                "Let the server finish, or use `arena run`, and then close it."
            )
        tournament.closed = tournament.closed or now()
    return report_of(arena, caller, tournament.id)


def require_open(tournament: Tournament) -> None:
    if tournament.closed:
        raise InputError(f"{tournament.name} is closed, so its entries are fixed.")


def describe(session: Session, tournament: Tournament, caller: Caller) -> TournamentReport:
    entries = [
        EntryReport(
            name=entry.name,
            version=entry.number,
            digest=entry.digest,
            house=entry.house,
            owner=entry.owner if caller.is_authenticated else None,
        )
        for entry in tournaments.entries(session, tournament)
    ]
    return TournamentReport(
        name=tournament.name,
        rules=json.loads(tournament.rules_json),
        seats=tournament.seats,
        games_per_lineup=tournament.games_per_lineup,
        games_per_match=tournament.games_per_match,
        limits=asdict(limits_of(tournament)),
        shuffle=SHUFFLE,
        seed_hash=seed_hash(tournament.seed) if tournament.seed else "",
        seed=tournament.seed.hex() if tournament.closed else None,
        practice=tournament.practice,
        closed=bool(tournament.closed),
        deadline=to_datetime(tournament.deadline),
        bots_per_user=tournament.bots_per_user,
        entries=entries,
        entries_needed=max(tournament.seats - len(entries), 0),
        progress=planning.progress(session, tournament),
        scoring=scoring.scoring_of(tournament),
        model_hash=tournament.model_hash,
        precision=tournament.precision,
        uneven=tournament.uneven,
    )


def report_of(arena: Arena, caller: Caller, tournament_id: int) -> TournamentReport:
    with arena.database.read() as session:
        return describe(session, session.get_one(Tournament, tournament_id), caller)


def _is_unmade_default(session: Session, caller: Caller, name: str) -> bool:
    """A remote caller is only ever told of the tournaments that there are."""
    is_default = caller.is_local and name_key(name) == DEFAULT_TOURNAMENT
    return is_default and not tournaments.find_by_name(session, name)


def _require_unused(session: Session, name: str) -> None:
    if taken := tournaments.find_by_name(session, name):
        raise NameTaken(f"There is already a tournament {taken.name}. Choose another name.")
    # The default one is made on first use, which a look-alike must not be able to prevent.
    if name_key(name) != DEFAULT_TOURNAMENT:
        known = [tournament.name for tournament in tournaments.list_all(session)]
        KnownNames(known, trusts_ascii=True).require_distinct(name, "tournament")


def _new_tournament(name: str, options: TournamentOptions, other: Tournament | None) -> Tournament:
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
    if not 1 <= bots_per_user <= planning.MAX_ENTRIES:
        raise InputError(f"--bots-per-user must be from 1 to {planning.MAX_ENTRIES:,}.")
    return Tournament(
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
        deadline=_in_future(options.deadline) if options.deadline else None,
        precision=precision,
        games_cap=None if precision is None else options.games,
    )


def _best_entries(
    session: Session, top: int | None, other: Tournament | None, ranking: Ranking
) -> set[int] | None:
    if top is None:
        return None
    if other is None:
        raise InputError("--top needs --from, the tournament whose best entries it copies.")
    if not 1 <= top <= planning.MAX_ENTRIES:
        raise InputError(f"--top must be from 1 to {planning.MAX_ENTRIES:,}, not {top:,}.")
    rated, entered = ranking(session, other), tournaments.entered_ids(session, other)
    if unrated := len(entered) - len(rated):
        raise InputError(
            f"{other.name} has {plural(unrated, 'entry', 'entries')} with no rating yet, so its "
            f"best {top} are not known. First: arena run -t {shlex.quote(other.name)}"
        )
    return set(rated[:top])


def _in_future(deadline: datetime) -> int:
    if deadline.timestamp() <= now():
        raise InputError(f"The deadline, {deadline:%Y-%m-%d %H:%M %Z}, has already passed.")
    if deadline > _LAST_DEADLINE:
        raise InputError("A deadline must be before the end of the year 9999.")
    return int(deadline.timestamp())
