"""A tournament's settings and progress, as public JSON: add fields, and never change one."""

from datetime import datetime
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, Field, InstanceOf, computed_field

from arena_sdk import Rules
from referee.common.limits import Limits
from referee.common.settings import DEFAULT_COURSE
from referee.contest.core.reports import AnnouncementReport

Phase: TypeAlias = Literal["open", "past its deadline", "closed to users", "closed"]
Scoring: TypeAlias = Literal["luck", "wins"]
OWNER_FIELD = "Null unless the caller is logged in, and under `hide_owners` may read the bot."


def hidden_notice(tournament: str) -> str:
    return f"The results of {tournament} are hidden until the organiser reveals them."


def closing_notice(tournament: str, hidden: bool) -> str:
    """Say what closing a tournament does, for whoever is asked to confirm it."""
    seed = "" if hidden else " and reveals its seed"
    return (
        f"This freezes the entries of {tournament}{seed}. To reopen it, its games would have to "
        "be deleted."
    )


class Progress(BaseModel):
    matches: int
    matches_done: int
    matches_failed: int = Field(description="Set aside after the platform kept failing them.")
    games: int
    games_done: int
    settling: bool = Field(
        default=False, description="Whether a precision may call for another round after these."
    )

    @property
    def unplayed(self) -> int:
        return self.matches - self.matches_done

    @property
    def waiting(self) -> int:
        return self.unplayed - self.matches_failed

    @computed_field  # type: ignore[prop-decorator]
    @property
    def percent(self) -> int:
        """How much of this round's games is played. It is rounded down, so 100 means all."""
        return 100 * self.games_done // self.games if self.games else 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def finished(self) -> bool:
        """Whether the current entries have played all their games, and no round may follow."""
        return self.matches > 0 and not self.unplayed and not self.settling

    def describe(self) -> str:
        """Say how far the round has come, and whether the ratings may still move."""
        if not self.matches:
            return "There are no games to play yet."
        if self.finished:
            return "The current entries have played all their games."
        if self.unplayed:
            state = f"This round is {self.percent}% played, so ratings and places may still change."
        else:
            state = "This round is played."
        if self.settling:
            return f"{state} Another round may follow, to make the ratings more precise."
        return state


class EntryReport(BaseModel):
    name: str
    version: int
    digest: str
    house: bool
    erased: bool = Field(default=False, description="It lost its name and code with its owner.")
    owner: str | None = Field(description=OWNER_FIELD)


class TournamentFacts(BaseModel):
    """What a tournament's report and its pages both say. A default is for a stored export."""

    name: str
    course: str = DEFAULT_COURSE
    seats: int
    games_per_lineup: int
    seed_hash: str
    seed: str | None = Field(
        description="Null until it is closed, and while it is hidden from the caller."
    )
    practice: bool
    closed: bool
    deadline: datetime | None
    deadline_offset: int | None = Field(
        default=None, description="How many seconds east of UTC the deadline was given."
    )
    bots_per_user: int
    model_hash: str | None = Field(default=None, description="The SHA-256 of its luck model.")
    precision: float | None = Field(
        default=None, description="It plays on until the intervals are within this many Elo."
    )
    title: str = ""
    description: str = Field(default="", description="In Markdown.")
    hide_owners: bool = False
    hidden: bool = Field(default=False, description="Whether only the staff see its results.")
    phase: Phase = Field(default="open", description="For the caller, with any extension.")
    languages: list[str] | None = Field(
        default=None,
        description="The only ones that it takes. Null if it takes all of the arena's.",
    )


class TournamentReport(TournamentFacts):
    rules: dict[str, Any]
    games_per_match: int
    limits: dict[str, int | float] = Field(description="In seconds and bytes.")
    shuffle: str
    entries: list[EntryReport]
    entries_needed: int = Field(description="How many more it takes to fill a table.")
    progress: Progress
    scoring: Scoring = "wins"
    uneven: bool = Field(
        default=False,
        description="Whether a precision has lowered `games_per_lineup`, so that some lineups "
        "may have played more.",
    )
    extensions: dict[str, datetime] = Field(
        default={},
        description="Users' own deadlines: the caller's team's, or all for the staff.",
    )
    final_of: str | None = Field(default=None, description="The closed tournament that it copies.")

    @property
    def state(self) -> str:
        marks = {"practice": self.practice, "hidden": self.hidden}
        return ", ".join([self.phase, *filter(marks.get, marks)])


class Tournaments(BaseModel):
    tournaments: list[TournamentReport]

    def giving_away_owners_of(self, hiding: TournamentReport) -> list[str]:
        """List the tournaments that show the owners whom `hiding` hides, as an organiser sees them.

        A bot has one name in all of them. Until `hiding` has users' bots, any may come to it.
        """
        own = {entry.name for entry in hiding.entries if entry.owner}
        return [
            other.name
            for other in self.tournaments
            if hiding.hide_owners
            and other.course == hiding.course
            and not other.hide_owners
            and any(entry.owner and (entry.name in own or not own) for entry in other.entries)
        ]


class DeletedTournament(BaseModel):
    deleted: str
    games: int = Field(description="How many stored games went with it.")


class RematchReport(BaseModel):
    bot: str
    version: int
    games: int = Field(description="How many were deleted, to be played again on the same deals.")
    time: datetime


class LanguageReport(BaseModel):
    name: str
    title: str
    version: str | None = Field(description="Its toolchain's, on the machine where it was added.")


class Languages(BaseModel):
    languages: list[LanguageReport] = Field(description="Those that the arena takes.")
    can_be_added: list[str]


class Outline(TournamentFacts):
    """A tournament as the site's pages show it to one visitor. This one is not public."""

    id: int
    rules: InstanceOf[Rules]
    limits: InstanceOf[Limits]
    has_fixed_teams: bool
    # From here on, it is about the visitor and their team.
    withheld: bool
    extension: datetime | None
    # The names of their bots.
    entered: list[str]
    withdrawn: list[str]
    # Why they may not submit, if so.
    refusal: str | None
    may_roll_back: bool
    may_withdraw: bool
    has_mark: bool
    # The course's newest, if the visitor is in the course.
    announcement: AnnouncementReport | None

    @property
    def heading(self) -> str:
        return self.title or self.name
