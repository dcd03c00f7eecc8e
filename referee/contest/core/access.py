"""Who is calling. Each use case takes a `Caller`, and states what it requires of one."""

from dataclasses import dataclass

from referee.common.errors import Forbidden, Unauthenticated


@dataclass(frozen=True)
class Caller:
    user_id: int | None = None
    name: str | None = None
    organiser: bool = False
    # Runs the command on a machine that has the database, and so needs no token.
    is_local: bool = False
    # The ids of the user's team, who share their bots.
    team_ids: frozenset[int] = frozenset()

    @property
    def is_authenticated(self) -> bool:
        return self.organiser or self.user_id is not None

    def owns(self, owner_id: int | None) -> bool:
        """A caller who is no user has the bots that have no owner."""
        return owner_id == self.user_id or owner_id in self.team_ids

    def may_manage(self, owner_id: int | None) -> bool:
        return self.organiser or (owner_id is not None and self.owns(owner_id))

    def require_authenticated(self) -> None:
        if not self.is_authenticated:
            raise Unauthenticated("This needs a token. Log in with the one from your organiser.")

    def require_owner(self, bot: str, owner_id: int | None) -> None:
        self.require_authenticated()
        if not self.may_manage(owner_id):
            raise not_yours(bot)

    def require_organiser(self) -> None:
        self.require_authenticated()
        if not self.organiser:
            raise Forbidden("Only an organiser may do that.")

    def require_local(self) -> None:
        if not self.is_local:
            raise Forbidden("That can only be done on a machine that has the arena's database.")


def not_yours(bot: str) -> Forbidden:
    return Forbidden(f"{bot} is not yours. Only its owner and the organiser may do that.")


ANONYMOUS = Caller()
# Whoever can open the database can do anything with it.
LOCAL_ORGANISER = Caller(organiser=True, is_local=True)
