"""Standings, games, logs and verification, as public JSON: add fields, and never change one."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, Field

from referee.tournament.reports import Progress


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
    entries: int | None = None
    games_per_lineup: int | None = None
    sampled: bool = Field(default=False, description="Whether only some lineups are due.")
    games_to_play: int = Field(default=0, description="If lineups are sampled, a lower bound.")
    to_play: list[str] = Field(default=[], description="The first 100 gaps, in words.")
    withdrawn: list[str] = Field(default=[], description="Their games do not count.")
