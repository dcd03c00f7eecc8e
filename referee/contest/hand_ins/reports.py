"""What became of hand-ins, as public JSON: add fields, and never change one."""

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


class HandIns(BaseModel):
    tournament: str
    entered: list[HandInReport] = []
    rejected: list[HandInReport] = []
    unmatched: list[HandInReport] = []
    missing: list[str] = Field(default=[], description="Students with no hand-in and no entry.")
