"""The routes of the JSON API that manage users, rosters and teams."""

from typing import Annotated

from pydantic import Field

from referee.common.limits import MB
from referee.contest.people.reports import Identity, RemovedUser, RosterReport, Team, Token, Users
from referee.contest.people.roster_file import MAX_ROWS, RosterFile
from referee.web.api import ServiceForCaller
from referee.web.json_body import Body, Confirm, bounded_router

TokenHashes = Annotated[
    dict[str, Annotated[str, Field(pattern="^[0-9a-f]{64}$")]],
    Field(max_length=MAX_ROWS, description="By name, the SHA-256 of each user's token, in hex."),
]


class NewUser(Body):
    name: str
    organiser: bool = False


class RosterImport(RosterFile):
    token_hashes: TokenHashes | None = None


class NewName(Body):
    name: str


class TeamChange(Body):
    users: list[str]
    leave: bool = False
    tournament: str | None = Field(default=None, description="A closed one to correct too.")


# The largest roster fits, in base64 and with its tokens.
router = bounded_router(max_size=20 * MB)


@router.get("/users")
def list_users(service: ServiceForCaller, tournament: str | None = None) -> Users:
    """Each with their bots in `tournament`, or in any."""
    return service.users(tournament)


@router.post("/users", status_code=201)
def add_user(service: ServiceForCaller, body: NewUser) -> Token:
    return service.add_user(body.name, body.organiser)


@router.post("/users/{user}/token")
def reissue_token(service: ServiceForCaller, user: str) -> Token:
    """The old token stops working."""
    return service.reissue_token(user)


@router.delete("/users/{user}/token", status_code=204)
def revoke_token(service: ServiceForCaller, user: str) -> None:
    service.revoke_token(user)


@router.post("/roster")
def import_roster(service: ServiceForCaller, body: RosterImport) -> RosterReport:
    """Send it first without `token_hashes`, as a dry run. Then give one for each user it adds."""
    return service.import_roster(body, body.token_hashes)


@router.patch("/users/{user}")
def rename_user(service: ServiceForCaller, user: str, body: NewName) -> Identity:
    return service.rename_user(user, body.name)


@router.delete("/users/{user}")
def remove_user(service: ServiceForCaller, user: str, confirm: Confirm = False) -> RemovedUser:
    return service.remove_user(user, confirm)


@router.post("/teams/{team}")
def change_team(service: ServiceForCaller, team: str, body: TeamChange) -> Team:
    """Put these users in the team, or with `leave` take them out of it."""
    return service.change_team(team, body.users, body.leave, body.tournament)
