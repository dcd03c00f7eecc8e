"""What became of hand-ins, as public JSON: add fields, and never change one."""

from datetime import datetime

from pydantic import BaseModel, Field


class HandInReport(BaseModel):
    path: str = Field(description="Its first file or folder in the download.")
    user: str | None = None
    bot: str | None = None
    late: bool
    reason: str | None = None
    repeated: bool = Field(
        default=False, description="An earlier run dealt with this hand-in, or with a newer one."
    )
    team: str | None = None
    time: datetime | None = Field(default=None, description="When it was handed in, if known.")


class HandIns(BaseModel):
    tournament: str
    entered: list[HandInReport] = []
    rejected: list[HandInReport] = []
    unmatched: list[HandInReport] = []
    missing: list[str] = Field(default=[], description="Students with no hand-in and no entry.")
    system: str | None = Field(default=None, description="The course system that it came from.")
    passed_over: list[HandInReport] = Field(
        default=[], description="Attempts that were not tried, since another one counts."
    )
    teams_made: list[str] = Field(default=[], description="Those that partners were put in.")
    zones: list[str] = Field(default=[], description="In which times with no zone were read.")
    warnings: list[str] = []
