"""The outcome of a submission, as public JSON: add fields, and never change one."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

# Sent with a bot's source: the exact versions of its requirements, separated by spaces.
PINS_HEADER = "Arena-Requirements"
# And the name of its owner, percent-encoded.
OWNER_HEADER = "Arena-Owner"


class Source(NamedTuple):
    archive: bytes
    # Its requirements as they were resolved.
    pins: list[str]
    owner: str | None


class SubmissionReport(BaseModel):
    id: int | None = None
    tournament: str
    name: str
    state: Literal["waiting", "accepted", "unchanged", "rejected", "failed"]
    version: int | None = Field(default=None, description="The bot's entry now, if it has one.")
    reason: str | None = None
    log: str = Field(default="", description="The start and end of a rejected bot's output.")
    reproduce: list[str] = Field(
        default=[], description="What follows `arena play PATH` to see the fault again."
    )
    warnings: list[str] = Field(
        default=[], description="About a bot that was entered. A rejected one's are in its reason."
    )
    note: str | None = Field(default=None, description="The one that this upload gave its version.")
