"""Who may change a tournament's entries. The use cases raise these answers, and pages show them."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from sqlmodel import Session

from referee.common.errors import ArenaError, Forbidden
from referee.contest.core.access import Caller, Role, why_archived
from referee.contest.core.lookup import why_not_open
from referee.contest.core.timestamps import format_utc
from referee.contest.store.tables import Tournament
from referee.contest.store.tournaments import OwnedBot, owned_bots
from referee.contest.tournaments.deadlines import deadline_of, is_past
from referee.contest.tournaments.reports import Phase

Change: TypeAlias = Literal["submit", "finish", "roll back", "withdraw"]


@dataclass(frozen=True)
class Admission:
    """Where one caller stands with a tournament at one time."""

    tournament: Tournament
    caller: Caller
    # The caller's own, with any extension.
    deadline: int | None
    phase: Phase
    # Those of the caller and their team that the tournament has had.
    bots: list[OwnedBot]

    @classmethod
    def of(cls, session: Session, tournament: Tournament, caller: Caller, at: int) -> Self:
        deadline = deadline_of(session, tournament, caller.user_id)
        phase: Phase = "past its deadline" if is_past(deadline, at) else "open"
        if tournament.has_fixed_teams:
            phase = "closed" if tournament.closed else "closed to users"
        team_ids = caller.team_ids | {caller.user_id} if caller.user_id else None
        bots = owned_bots(session, tournament, team_ids) if team_ids else []
        return cls(tournament, caller, deadline, phase, bots)

    def refusal(self, change: Change) -> ArenaError | None:
        """Say why the caller may not make the change, or give None if they may.

        To "finish" is to enter an upload that was let in before, and has now passed its check.
        """
        tournament, name = self.tournament, self.tournament.name
        if change != "finish" and self.caller.course.archived:
            return why_archived(self.caller.course)
        if self.caller.memberships and (error := self.caller.refusal(Role.USER)):
            return error
        if self.caller.organiser or tournament.closed or tournament.deleted:
            return why_not_open(tournament)
        if change != "finish" and self.phase == "closed to users":
            return Forbidden(
                f"{name} plays a closed tournament's entries, so only an organiser can change them."
            )
        if change != "finish" and self.deadline and self.phase == "past its deadline":
            whose = (
                "The deadline of" if self.deadline == tournament.deadline else "Your extension in"
            )
            return Forbidden(f"{whose} {name} passed at {format_utc(self.deadline)}.")
        if change == "submit" and tournament.practice:
            return Forbidden(
                f"{name} is a practice tournament. Its seed was chosen and could be guessed, so "
                "only organisers can submit to it."
            )
        if change != "withdraw" and any(bot.barred for bot in self.bots):
            return Forbidden(
                f"The organiser withdrew a bot of yours from {name}, so only they can enter one "
                "for you there."
            )
        return None

    def require(self, change: Change) -> None:
        if error := self.refusal(change):
            raise error
