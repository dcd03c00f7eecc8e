"""Grades, as public JSON: add fields, and never change one."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from referee.contest.people.reports import UserReport

Verdict: TypeAlias = Literal["yes", "no", "unsure"]
Status: TypeAlias = Literal["entered", "waiting", "rejected", "not entered", "never tried"]


class Grade(BaseModel):
    user: str
    roster: dict[str, str] = Field(description="Their row of the roster, by heading.")
    bot: str | None = Field(default=None, description="Their own or their team's best entry.")
    team: str | None
    elo: float | None = None
    low: float | None = None
    high: float | None = None
    rank: int | None = None
    late: bool = False
    days_late: int = Field(default=0, description="Each day that had begun counts.")
    beats: dict[str, Verdict] = Field(description="By house bot: whether the ratings show it.")
    status: Status
    attempts: int = Field(description="Here, and in the tournaments that this was copied from.")
    faults: int | None = Field(default=None, description="How many games the bot forfeited.")


class Grades(BaseModel):
    tournament: str
    columns: list[str] = Field(description="The rosters' headings, in order.")
    mark_columns: list[str] = Field(description="Those of them that hold a gradebook's marks.")
    house_bots: list[str]
    matches_left: int
    students: list[Grade]
    id_columns: list[str] = Field(description="The columns that identify a student.")
    provisional: list[str] = Field(
        description="Each reason why these are not yet fit to be handed out."
    )
    final_of: str | None = Field(description="The closed tournament that it copies.")


class MarkPart(BaseModel):
    reason: str
    points: float


class Mark(BaseModel):
    points: float
    out_of: float
    parts: list[MarkPart] = Field(description="How it came about. They add up to the points.")


class MarkRange(BaseModel):
    low: float
    high: float = Field(description="Only the last range includes it.")
    students: int


class Marking(BaseModel):
    """The marks that a rubric gives a class."""

    tournament: str
    column: str | None = Field(description="The rubric's heading for the assignment's column.")
    out_of: float
    marks: dict[str, Mark] = Field(description="By the name of the user.")
    mean: float | None
    median: float | None
    spread: list[MarkRange]
    provisional: list[str] = Field(description="Each reason why these may still change.")


class SavedRubric(BaseModel):
    rubric: str | None = Field(description="In TOML.")
    released: dict[str, Mark] = Field(description="The marks that students can see, by user.")


@dataclass(frozen=True)
class Member:
    """A row of the console's class list. This one is not public."""

    user: UserReport
    # In this tournament. Once it is closed, that may not be the user's team of today.
    team: str | None
    status: Status
    attempts: int
    extension: datetime | None
    # The bot whose withdrawal bans them.
    banned_bot: str | None
