"""Accounts and invitations, as public JSON: add fields, and never change one."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, Field

from referee.contest.membership import UserRole
from referee.contest.people.reports import Identity

SESSION_SECONDS = 14 * 24 * 3600
LINK_MINUTES = 15


class Place(BaseModel):
    """The user that someone is in one course."""

    course: str
    name: str
    role: UserRole


class Me(Identity):
    """The caller, with their name and role in the course where they have the most rights."""

    courses: list[Place]


class CredentialReport(BaseModel):
    id: int
    label: str
    created: datetime
    expires: datetime | None
    is_current: bool = Field(description="Whether this request came with it.")


class Account(Me):
    email: str | None = Field(description="Where their mail goes.")
    mails_announcements: bool
    mails_rejections: bool
    tokens: list[CredentialReport] = Field(description="Their own, and not an organiser's.")
    sessions: list[CredentialReport]


class OwnToken(BaseModel):
    id: int
    label: str
    token: str = Field(description="It is not stored, and cannot be shown again.")


class LoginCode(BaseModel):
    code: str = Field(description="For the user to type at the site's page /confirm.")
    expires: datetime


class LoginState(BaseModel):
    waiting: bool = Field(description="False once it is confirmed, or has expired.")


class InvitationTerms(BaseModel):
    course: str
    domain: str | None = Field(description="Only those who prove an email there may join.")
    expires: datetime


class NewInvitation(InvitationTerms):
    path: str = Field(description="Its address within the site. It cannot be shown again.")


class EndedInvitations(BaseModel):
    ended: int


@dataclass(frozen=True)
class Joined:
    """What someone gets for taking up an invitation. This one is not public."""

    course: str
    # These are for someone who had no way to sign in yet.
    token: str | None = None
    session: str | None = None
