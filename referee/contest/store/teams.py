"""Who shares whose bots in a tournament. An open one follows the users; closing it fixes that."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from sqlalchemy import delete, insert, update
from sqlmodel import Session, col, select

from referee.contest.store import users
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import Bot, Entry, FixedTeam, Tournament, User, Version

# Those who are graded together: a team by its name, or a user in no team by their id.
Group: TypeAlias = str | int | None


@dataclass(frozen=True)
class Teams:
    # Each team member's team, by user id.
    names: Mapping[int, str]
    # By version id: whose each entry was when the teams were fixed.
    fixed_owners: Mapping[int, int]

    def name_of(self, user_id: int | None) -> str | None:
        return None if user_id is None else self.names.get(user_id)

    def group_of(self, user_id: int | None) -> Group:
        return self.name_of(user_id) or user_id

    def owner_of(self, entry: BotVersion) -> int | None:
        return self.fixed_owners.get(entry.id, entry.owner_id)


def of(session: Session, tournament: Tournament) -> Teams:
    if not tournament.has_fixed_teams:
        today = session.exec(
            select(User.id, User.team).where(User.course_id == tournament.course_id)
        )
        return Teams({id: team for id, team in today if team}, {})
    names = select(FixedTeam.user_id, FixedTeam.team)
    names = names.where(FixedTeam.tournament_id == tournament.id)
    owners = select(Entry.version_id, Entry.fixed_owner_id)
    owners = owners.where(Entry.tournament_id == tournament.id)
    return Teams(
        dict(session.exec(names).all()), {id: owner for id, owner in session.exec(owners) if owner}
    )


def member_ids(session: Session, tournament: Tournament, user_id: int | None) -> frozenset[int]:
    """Give the ids of a user and of their team-mates in this tournament. It loads no other team."""
    if user_id is None or not tournament.has_fixed_teams:
        return users.team_ids(session, user_id)
    here = FixedTeam.tournament_id == tournament.id
    team = select(FixedTeam.team).where(here, FixedTeam.user_id == user_id).scalar_subquery()
    mates = session.exec(select(FixedTeam.user_id).where(here, FixedTeam.team == team))
    return frozenset([user_id, *mates])


def fix(session: Session, tournament: Tournament, teams: Teams) -> None:
    """Make these the tournament's teams for good, and note whose each of its entries is."""
    release(session, tournament)
    connection, its_entries = session.connection(), col(Entry.tournament_id) == tournament.id
    rows = [
        {"tournament_id": tournament.id, "user_id": id, "team": team}
        for id, team in teams.names.items()
    ]
    if rows:
        connection.execute(insert(FixedTeam), rows)
    owner = select(Bot.owner_id).join(Version).where(Version.id == Entry.version_id)
    connection.execute(
        update(Entry).where(its_entries).values(fixed_owner_id=owner.scalar_subquery())
    )
    for version_id, owner_id in teams.fixed_owners.items():
        one = update(Entry).where(its_entries, col(Entry.version_id) == version_id)
        connection.execute(one.values(fixed_owner_id=owner_id))


def release(session: Session, tournament: Tournament) -> None:
    """Forget what `fix` stored."""
    connection = session.connection()
    connection.execute(delete(FixedTeam).where(col(FixedTeam.tournament_id) == tournament.id))
    its_entries = update(Entry).where(col(Entry.tournament_id) == tournament.id)
    connection.execute(its_entries.values(fixed_owner_id=None))
