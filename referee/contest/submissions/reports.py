"""Submissions and their outcomes, as public JSON: add fields, and never change one."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import AwareDatetime, BaseModel, Field, computed_field

from referee.contest.upload_state import ENTERED, UploadState

# Sent with a bot's source: the exact versions of its requirements, separated by spaces.
PINS_HEADER = "Arena-Requirements"
# And the name of its owner, percent-encoded.
OWNER_HEADER = "Arena-Owner"
MAX_HAND_IN_NUMBER = 10**18


@dataclass(frozen=True)
class Upload:
    """What is sent with a bot's files."""

    name: str
    # For organisers: the user whose bot it is.
    owner: str | None = None
    note: str | None = None
    # For organisers: the SHA-256 of a hand-in from a course system. `name` is then only a wish.
    hand_in: str | None = None
    marked_late: bool = False
    # The course system's own number for the hand-in, if a later one always has a greater number.
    hand_in_number: int | None = None
    # When the course system took the hand-in. A deadline goes by this.
    handed_in: AwareDatetime | None = None


@dataclass(frozen=True)
class FormUpload:
    """What the site's form sends. The name and the note may be empty."""

    filename: str
    data: bytes
    name: str
    note: str


class SubmissionReport(BaseModel):
    id: int | None = None
    tournament: str
    name: str
    state: UploadState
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
    missing_language: str | None = Field(
        default=None, description="The language that the arena lacks, if it was rejected for that."
    )

    @computed_field(description="Whether its state is `set_aside`.")  # type: ignore[prop-decorator]
    @property
    def set_aside(self) -> bool:
        return self.state == UploadState.SET_ASIDE

    @property
    def is_entered(self) -> bool:
        return self.state in ENTERED


class Attempt(SubmissionReport):
    id: int
    time: datetime = Field(description="When its last byte arrived, or when it was turned down.")
    user: str | None = Field(description="Whose attempt it is.")
    sender: str | None = Field(description="Who sent it, if they used a token.")
    by_organiser: bool
    late: bool = Field(description="It came after the user's deadline, or was marked as late.")
    in_extension: bool = Field(description="It came after everyone's deadline, and is not late.")
    hand_in: str | None = Field(description="The SHA-256 of its files in a course's download.")
    hand_in_number: int | None = Field(default=None, description="The course system's own.")
    handed_in: datetime | None = Field(default=None, description="When the course system took it.")


class Attempts(BaseModel):
    submissions: list[Attempt] = Field(description="Oldest first. Their logs are left out.")
    has_earlier: bool = Field(description="Whether the limit left some out.")


class Regraded(BaseModel):
    submissions: list[SubmissionReport] = Field(description="Those that are checked again.")
    must_send_again: list[str] = Field(
        description="Users with a rejection that no check can undo, such as of a late upload, of "
        "one too large to be stored, or of one in a language that is still not taken."
    )


class WrittenSource(BaseModel):
    bot: str
    version: int
    owner: str | None
    folder: str


class WrittenSources(BaseModel):
    tournament: str
    sources: list[WrittenSource]
