"""What a course's staff did and said, as public JSON: add fields, and never change one."""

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


class AnnouncementReport(BaseModel):
    id: int
    time: datetime
    author: str | None = Field(description="Null if it was made at the database's machine.")
    text: str = Field(description="In Markdown.")


class Announced(AnnouncementReport):
    mails_queued: int = Field(description="Only a server that has mail set up sends them.")


class Announcements(BaseModel):
    announcements: list[AnnouncementReport] = Field(description="Newest first.")


class OutgoingMail(BaseModel):
    """A mail for the server to send. This one is not public."""

    id: int
    address: str
    subject: str
    text: str
    # The page of the site that it links to.
    path: str
