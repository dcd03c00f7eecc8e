"""What the use cases answer. As JSON these are public: add fields, and never change one."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

# Sent with a bot's source: the exact versions of its requirements, with spaces between.
PINS_HEADER = "Arena-Requirements"


def moment(seconds: int | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


class Progress(BaseModel):
    matches: int
    matches_done: int
    matches_failed: int = Field(description="Set aside after the platform kept failing them.")
    games: int
    games_done: int

    @property
    def waiting(self) -> int:
        return self.matches - self.matches_done - self.matches_failed


class EntryReport(BaseModel):
    name: str
    version: int
    digest: str
    house: bool
    owner: str | None = Field(description="Null unless the caller is logged in.")


class TournamentReport(BaseModel):
    name: str
    rules: dict[str, Any]
    seats: int
    games_per_lineup: int
    games_per_match: int
    limits: dict[str, int | float] = Field(description="In seconds and bytes.")
    shuffle: str
    seed_hash: str
    seed: str | None = Field(description="Null until the tournament is closed.")
    practice: bool
    closed: bool
    deadline: datetime | None
    bots_per_user: int
    entries: list[EntryReport]
    entries_needed: int = Field(description="How many more it takes to fill a table.")
    progress: Progress

    @property
    def state(self) -> str:
        is_late = self.deadline and self.deadline < datetime.now(UTC)
        state = "closed" if self.closed else "past its deadline" if is_late else "open"
        return f"{state}, practice" if self.practice else state


class Tournaments(BaseModel):
    tournaments: list[TournamentReport]


class Standing(BaseModel):
    rank: int
    name: str
    version: int
    elo: float | None
    low: float | None
    high: float | None
    games: int
    wins: int
    faults: dict[str, int]
    coins: int | None = Field(description="Null unless the rules have betting.")
    ahead_of_next: bool | None = Field(
        description="Whether the games tell it apart from the next bot down, at 95%."
    )
    house: bool
    owner: str | None = Field(description="Null unless the caller is logged in.")


class Meeting(BaseModel):
    """The games in which two bots sat at one table."""

    bot: str
    opponent: str
    games: int
    wins: int
    opponent_wins: int

    @property
    def share(self) -> float:
        """Of the games that one of the two won."""
        decided = self.wins + self.opponent_wins
        return self.wins / decided if decided else 0.5


class Standings(BaseModel):
    tournament: str
    seats: int
    rules: str
    closed: bool
    entries_needed: int
    progress: Progress
    bots: list[Standing]
    head_to_head: list[Meeting] = Field(description="Among the first 24 bots.")


@dataclass(frozen=True)
class GameFilter:
    bot: str | None = None
    lost: bool = False
    faults: bool = False
    limit: int = 50
    after: str | None = None


class Forfeit(BaseModel):
    seat: int
    reason: str


class GameSummary(BaseModel):
    id: str
    seats: list[str]
    versions: list[int | None]
    winner: int | None
    plays: int
    faults: list[Forfeit]


class Games(BaseModel):
    tournament: str
    games: list[GameSummary]
    next: str | None = Field(description="Pass it as `after` to get the next page.")


class FaultReport(BaseModel):
    game: str
    seat: int
    turn: int
    reason: str
    message: str
    reproduce: str = Field(description="A shell command.")


class MatchLog(BaseModel):
    match: int
    opponents: list[str]
    text: str
    fault_counts: dict[str, int]
    faults: list[FaultReport] = Field(description="The first 20 of the match.")


class Logs(BaseModel):
    tournament: str
    name: str
    version: int
    matches: list[MatchLog]
    next: int | None = Field(description="Pass it as `after` to get the next page.")


class VersionReport(BaseModel):
    version: int
    digest: str
    created: datetime | None
    requirements: list[str] = Field(description="Empty unless the caller may read the source.")
    active: bool
    elo: float | None = Field(description="For a replaced version, as it last stood.")
    low: float | None
    high: float | None
    games: int


class BotReport(BaseModel):
    tournament: str
    name: str
    house: bool
    owner: str | None
    yours: bool = Field(description="Whether the caller may read its logs and source.")
    standing: Standing | None = Field(description="Null if it was withdrawn.")
    versions: list[VersionReport]
    opponents: list[Meeting] = Field(description="From the easiest to the hardest.")


class SubmissionReport(BaseModel):
    id: int | None = None
    tournament: str
    name: str
    state: Literal["waiting", "accepted", "unchanged", "rejected", "failed"]
    version: int | None = Field(default=None, description="The bot's entry now, if it has one.")
    reason: str | None = None
    log: str = Field(default="", description="The end of what a rejected bot printed.")
    reproduce: list[str] = Field(
        default=[], description="What follows `arena play PATH` to see the fault again."
    )


class RunReport(BaseModel):
    tournament: str
    matches: int
    games: int
    seconds: float
    progress: Progress


class WorkerReport(BaseModel):
    name: str
    jobs: int


class FailedMatch(BaseModel):
    tournament: str
    match: int
    bots: list[str]
    error: str | None = Field(description="Null unless the caller is an organiser.")


class Status(BaseModel):
    database: Literal["sqlite", "postgresql"]
    workers: list[WorkerReport]
    submissions_waiting: int
    matches_waiting: int
    matches_failed: int
    failed: list[FailedMatch] = Field(description="The first 50 of each tournament.")


class Identity(BaseModel):
    name: str
    organiser: bool


class UserReport(Identity):
    revoked: bool
    bots: list[str]


class Problem(BaseModel):
    game: str | None
    message: str


class Verification(BaseModel):
    ok: bool
    tournament: str | None
    games: int
    seed_hash: str | None
    shuffles_checked: bool
    problem_count: int
    problems: list[Problem] = Field(description="The first 100.")
