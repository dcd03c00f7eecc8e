"""The record of what organisers did, as public JSON: add fields, and never change one."""

from datetime import datetime

from pydantic import BaseModel, Field


class ActionReport(BaseModel):
    time: datetime
    organiser: str | None = Field(description="Null if it was done at the database's machine.")
    tournament: str | None
    action: str


class Actions(BaseModel):
    actions: list[ActionReport] = Field(description="Oldest first.")
    has_earlier: bool = Field(description="Whether the limit left some out.")
