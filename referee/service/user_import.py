"""Importing a roster, through either form of the service."""

from collections.abc import Callable

from referee.common.errors import ArenaError, Remedy
from referee.contest.people.reports import RosterReport
from referee.contest.people.roster_file import RosterFile
from referee.contest.people.tokens import hash_token, new_token
from referee.service.interface import Service


def import_users(
    service: Service,
    file: RosterFile,
    deliver: Callable[[RosterReport, dict[str, str]], None],
    course: str | None = None,
) -> RosterReport:
    """Add a roster's new users, after giving `deliver` the plan and their tokens by name.

    A token cannot be shown again, so they are all delivered first. If that fails, nobody is added.
    """
    planned = service.import_roster(file, course)
    tokens = {user.name: new_token() for user in planned.added}
    deliver(planned.model_copy(update={"dry_run": False}), tokens)
    hashes = {name: hash_token(token) for name, token in tokens.items()}
    try:
        return service.import_roster(file.model_copy(update={"token_hashes": hashes}), course)
    except ArenaError as error:
        raise type(error).caused_by(
            error,
            f"{error}\nThe import did not finish, so the tokens that were written may not work.",
            Remedy.LIST_USERS,
        ) from None
