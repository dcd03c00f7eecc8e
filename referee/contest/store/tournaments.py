"""Queries on tournaments, their entries and the history of their ratings."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Boolean, Integer, bindparam, cast, func, insert, update
from sqlmodel import Session, col, select

from referee.common.text import name_key
from referee.contest.store import matches, users
from referee.contest.store.bots import BotVersion, load_versions, select_versions
from referee.contest.store.tables import (
    DONE,
    Bot,
    Entry,
    Match,
    MatchParticipant,
    Rating,
    Rematch,
    StoredLuckModel,
    Submission,
    Tournament,
    Version,
    now,
)

# Every page runs these, and building a query takes longer than running it.
_BY_KEY = select(Tournament).where(Tournament.key == bindparam("key"))
_ENTRIES = (
    select_versions()
    .join(Entry, col(Entry.version_id) == Version.id)
    .where(col(Entry.tournament_id) == bindparam("tournament"))
    .where(col(Entry.active) | bindparam("past", type_=Boolean))
)
_ENTRIES_OF_BOT = _ENTRIES.where(col(Bot.key) == bindparam("key"))
_BOTS = (
    select(
        Bot.name,
        Bot.owner_id,
        func.max(cast(Entry.active, Integer)),
        func.max(cast(Entry.barred, Integer)),
    )
    .join_from(Bot, Version)
    .join(Entry)
    .where(Entry.tournament_id == bindparam("tournament"))
    .group_by(col(Bot.id))
    .order_by(col(Bot.key))
)
_BOTS_OF_OWNERS = _BOTS.where(col(Bot.owner_id).in_(bindparam("owners", expanding=True)))


class OwnedBot(NamedTuple):
    name: str
    owner_id: int | None
    # Whether any version of it is an entry now, and whether it carries a ban.
    active: bool
    barred: bool


def find_by_name(session: Session, name: str) -> Tournament | None:
    return session.exec(_BY_KEY, params={"key": name_key(name)}).first()


def list_all(session: Session, course_id: int | None = None) -> Sequence[Tournament]:
    """List a course's tournaments, or those of the whole arena, oldest first."""
    query = select(Tournament).where(~col(Tournament.deleted))
    query = query if course_id is None else query.where(Tournament.course_id == course_id)
    return session.exec(query.order_by(col(Tournament.created), col(Tournament.id))).all()


def names(session: Session) -> Sequence[tuple[int, str]]:
    """List each tournament's course id and name, oldest first."""
    query = select(Tournament.course_id, Tournament.name).where(~col(Tournament.deleted))
    return session.exec(query.order_by(col(Tournament.created), col(Tournament.id))).all()


def lineage(session: Session, tournament: Tournament) -> list[int]:
    """List the tournament's id, and the ids of those that it was copied from, at any remove."""
    ids = [tournament.id]
    while tournament.source_id:
        tournament = session.get_one(Tournament, tournament.source_id)
        ids.append(tournament.id)
    return ids


def final_of(session: Session, tournament: Tournament) -> str | None:
    """Name the closed tournament whose entries this one plays again, if it does."""
    if not (tournament.organisers_only and tournament.source_id):
        return None
    source = session.get_one(Tournament, tournament.source_id)
    return None if source.deleted else source.name


def luck_model(session: Session, tournament: Tournament) -> bytes | None:
    stored = session.get(StoredLuckModel, tournament.id)
    return stored.network if stored else None


def entries(
    session: Session, tournament: Tournament, past: bool = False, key: str | None = None
) -> list[BotVersion]:
    """List the active entries by name, with `past` also former ones, and with `key` one bot's."""
    values = {"tournament": tournament.id, "past": past, "key": key}
    return load_versions(session, _ENTRIES if key is None else _ENTRIES_OF_BOT, values)


def owned_bots(
    session: Session, tournament: Tournament, owner_ids: Collection[int] | None
) -> list[OwnedBot]:
    """List the bots that the tournament has or had, by name: these users', or anyone's."""
    values = {"tournament": tournament.id, "owners": list(owner_ids or ())}
    rows = session.exec(_BOTS if owner_ids is None else _BOTS_OF_OWNERS, params=values)
    return [OwnedBot(name, id, bool(active), bool(barred)) for name, id, active, barred in rows]


def is_barred(session: Session, tournament: Tournament, bot_id: int) -> bool:
    return any(entry.barred for entry in _entries_of(session, tournament, bot_id))


def is_banned(session: Session, tournament: Tournament, owner_id: int | None) -> bool:
    """Say whether the organiser has withdrawn any bot of the user or their team."""
    return bool(_bans_of(session, tournament, owner_id))


def entered_ids(session: Session, tournament: Tournament, after_revision: int = -1) -> set[int]:
    """Give the version ids of the active entries, or of those that changed after a revision."""
    query = select(Entry.version_id).where(Entry.tournament_id == tournament.id, Entry.active)
    return set(session.exec(query.where(Entry.revision > after_revision)))


def enter(
    session: Session, tournament: Tournament, version: BotVersion, submission_id: int | None = None
) -> None:
    """Make the version its bot's entry. Any games that it played here before count again.

    While its owner is banned only an organiser can do this, and it lifts the ban.
    """
    for banned in _bans_of(session, tournament, version.owner_id):
        banned.barred = False
    withdraw(session, tournament, version.bot_id, bar=False)
    tournament.revision += 1
    entry = session.get(Entry, (tournament.id, version.id)) or Entry(
        tournament_id=tournament.id, version_id=version.id, submission_id=submission_id
    )
    entry.active, entry.entered, entry.revision = True, now(), tournament.revision
    session.add(entry)
    session.flush()
    matches.refresh_active(session, tournament, version.id)


def submission_ids(session: Session, tournament: Tournament) -> dict[int, int | None]:
    """Give the id of the upload behind each active entry, by version id."""
    query = select(Entry.version_id, Entry.submission_id).where(Entry.active)
    return dict(session.exec(query.where(Entry.tournament_id == tournament.id)).all())


def upload_times(
    session: Session, tournament: Tournament, version_ids: Collection[int]
) -> dict[int, int]:
    """Give the time at which the upload behind each of these entries arrived, by version id."""
    query = select(Entry.version_id, Submission.created).where(
        Submission.id == Entry.submission_id,
        Entry.tournament_id == tournament.id,
        col(Entry.version_id).in_(version_ids),
    )
    return dict(session.exec(query).all())


def entered_since(session: Session, tournament: Tournament, time: int) -> dict[int, int]:
    """Map version id to upload id (0 if none) for the active entries entered at `time` or later."""
    query = select(Entry.version_id, Entry.submission_id).where(Entry.active, Entry.entered >= time)
    found = session.exec(query.where(Entry.tournament_id == tournament.id))
    return {version_id: submission_id or 0 for version_id, submission_id in found}


def rated_ids(session: Session, tournament: Tournament) -> set[int]:
    """Give the ids of the versions that have played a match here, even if no longer entries."""
    played = select(MatchParticipant.match_id).join(Match)
    played = played.where(
        MatchParticipant.version_id == Entry.version_id,
        matches.in_tournament(tournament.id, use_index=False),
        Match.state == DONE,
    )
    query = select(Entry.version_id).where(Entry.tournament_id == tournament.id, played.exists())
    return set(session.exec(query))


def copy_entries(
    session: Session, source: Tournament, new: Tournament, only: Collection[int] | None
) -> None:
    """Copy the active entries, or `only` those version ids, and the entries that carry a ban."""
    new.revision += 1
    common = {"tournament_id": new.id, "entered": now(), "revision": new.revision}
    carries_ban = col(Entry.barred) & col(Bot.owner_id).is_not(None)
    query = select(Entry.version_id, Entry.active, Entry.barred, Entry.submission_id)
    query = query.join(Version).join(Bot)
    query = query.where(Entry.tournament_id == source.id, col(Entry.active) | carries_ban)
    query = query.where(~col(Bot.erased))
    rows = [
        common | {"version_id": id, "active": active, "barred": barred, "submission_id": upload}
        for id, active, barred, upload in session.exec(query)
        if only is None or id in only or not active
    ]
    if rows:
        session.connection().execute(insert(Entry), rows)


def withdraw(session: Session, tournament: Tournament, bot_id: int, bar: bool) -> None:
    for entry in _entries_of(session, tournament, bot_id):
        was_active, entry.active, entry.barred = entry.active, False, bar
        session.flush()
        if was_active:
            tournament.revision += 1
            matches.refresh_active(session, tournament, entry.version_id)


def withdraw_erased(session: Session, tournament: Tournament) -> None:
    """Take out the entries that have no code any more, before they are due to play again."""
    for entry in entries(session, tournament):
        if entry.erased:
            withdraw(session, tournament, entry.bot_id, bar=False)


def set_games(session: Session, tournament: Tournament, games: int) -> None:
    """Set the games per lineup, and mark every entry's matches to be planned again."""
    withdraw_erased(session, tournament)
    tournament.uneven |= games < tournament.games_per_lineup
    tournament.games_per_lineup = games
    tournament.revision += 1
    its_entries = update(Entry).where(col(Entry.tournament_id) == tournament.id)
    session.connection().execute(its_entries.values(revision=tournament.revision))


def rematches(session: Session, tournament: Tournament) -> Sequence[Rematch]:
    query = select(Rematch).where(Rematch.tournament_id == tournament.id)
    return session.exec(query.order_by(col(Rematch.id))).all()


def add_ratings(session: Session, ratings: Sequence[Rating]) -> None:
    if ratings:
        rows = [rating.model_dump(exclude={"id"}) for rating in ratings]
        session.connection().execute(insert(Rating), rows)


def last_ratings(
    session: Session, tournament: Tournament, version_ids: Sequence[int]
) -> dict[int, Rating]:
    """Give the last recorded rating of each of these versions, by version id."""
    last = select(func.max(Rating.id)).where(Rating.tournament_id == tournament.id)
    last = last.where(col(Rating.version_id).in_(version_ids))
    query = select(Rating).where(col(Rating.id).in_(last.group_by(col(Rating.version_id))))
    return {rating.version_id: rating for rating in session.exec(query)}


def _bans_of(session: Session, tournament: Tournament, owner_id: int | None) -> Sequence[Entry]:
    query = select(Entry).join(Version).join(Bot).where(Entry.tournament_id == tournament.id)
    is_theirs = col(Bot.owner_id).in_(users.team_ids(session, owner_id))
    return session.exec(query.where(is_theirs, Entry.barred)).all()


def _entries_of(session: Session, tournament: Tournament, bot_id: int) -> Sequence[Entry]:
    query = select(Entry).join(Version).where(Version.bot_id == bot_id)
    return session.exec(query.where(Entry.tournament_id == tournament.id)).all()


def settle_engine_form(session: Session, tournament_id: int, offered: str) -> str | None:
    """Return a tournament's form of the engine. If it has none yet, it takes the offered one."""
    form = func.coalesce(Tournament.engine_form, offered)
    change = update(Tournament).where(col(Tournament.id) == tournament_id).values(engine_form=form)
    return session.execute(change.returning(col(Tournament.engine_form))).scalar()
