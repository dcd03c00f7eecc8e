"""Who is calling, and the roles that an operation can ask of them."""

from dataclasses import dataclass
from enum import Enum

from referee.common.errors import Forbidden, Unauthenticated

ONLY_LOCAL = "That can only be done on a machine that has the arena's database."


class Role(Enum):
    """Who may call an operation. Each value is how the API's reference says it."""

    ANYONE = "anyone"
    USER = "any user"
    # The operation itself calls `require_owner`, once it has looked up whose the thing is.
    OWNER = "its owner, their team and organisers"
    ORGANISER = "organisers"
    LOCAL = "a command on a machine that has the database"


@dataclass(frozen=True)
class Caller:
    user_id: int | None = None
    name: str | None = None
    organiser: bool = False
    # Runs the command on a machine that has the database, and so needs no token.
    is_local: bool = False
    # The ids of the user's team, who share their bots.
    team_ids: frozenset[int] = frozenset()
    # Reads a page, and takes ratings that are seconds old rather than wait for a fit.
    may_lag: bool = False

    @property
    def is_authenticated(self) -> bool:
        return self.organiser or self.user_id is not None

    def owns(self, owner_id: int | None) -> bool:
        """Say whether the caller shares this owner's bots. A non-user has the ownerless ones."""
        return owner_id == self.user_id or owner_id in self.team_ids

    def may_manage(self, owner_id: int | None) -> bool:
        return self.organiser or (owner_id is not None and self.owns(owner_id))

    def require(self, role: Role) -> None:
        """Refuse a caller who lacks the role."""
        if role is not Role.ANYONE and not self.is_authenticated:
            raise Unauthenticated("This needs a token. Log in with the one from your organiser.")
        if role is Role.ORGANISER and not self.organiser:
            raise Forbidden("Only an organiser may do that.")
        if role is Role.LOCAL and not self.is_local:
            raise Forbidden(ONLY_LOCAL)

    def require_owner(self, bot: str, owner_id: int | None) -> None:
        self.require(Role.USER)
        if not self.may_manage(owner_id):
            raise not_yours(bot)


def not_yours(bot: str) -> Forbidden:
    return Forbidden(f"{bot} is not yours. Only its owner and the organiser may do that.")


ANONYMOUS = Caller()
# Whoever can open the database can do anything with it.
LOCAL_ORGANISER = Caller(organiser=True, is_local=True)
