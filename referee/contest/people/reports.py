"""Users, as public JSON: add fields, and never change one."""

from pydantic import BaseModel, Field, computed_field

from referee.contest.membership import UserRole
from referee.contest.person import Person


class Identity(BaseModel):
    name: str
    role: UserRole

    @computed_field  # type: ignore[prop-decorator]
    @property
    def organiser(self) -> bool:
        return self.role is UserRole.ORGANISER


class UserReport(Identity):
    revoked: bool
    bots: list[str] = Field(description="Their own and their team's.")
    team: str | None = None
    person: Person | None = Field(default=None, description="What rosters have said of them.")

    @property
    def is_student(self) -> bool:
        return self.role is UserRole.STUDENT and not (self.person and self.person.staff)


class Users(BaseModel):
    users: list[UserReport]


class Token(BaseModel):
    name: str
    token: str = Field(description="It is not stored, and cannot be shown again.")


class Team(BaseModel):
    team: str
    members: list[str] = Field(description="In the closed tournament, if one was corrected.")
    unchanged_in: list[str] = Field(
        description="The closed tournaments that keep these users in other teams."
    )


class RemovedUser(BaseModel):
    name: str
    withdrawn: list[str] = Field(description="Their bots that left a tournament.")
    passed_on: list[str] = Field(description="Their bots that stay with their team.")


class ErasedUser(BaseModel):
    courses: list[str] = Field(description="Those from which the person was erased.")
    bots_erased: int = Field(description="These lost their names and their code.")
    passed_on: list[str] = Field(description="Their bots that stay with their team.")


class SkippedRow(BaseModel):
    line: int
    text: str
    reason: str


class RosterReading(BaseModel):
    """How a roster was understood."""

    encoding: str | None = Field(description="Null for a workbook.")
    encoding_guessed: bool
    sheet: str | None
    columns: list[str]
    fields: dict[str, str] = Field(description="The columns that were understood, by meaning.")
    accented: list[str] = Field(default=[], description="Names that a wrong encoding would spoil.")
    skipped: list[SkippedRow] = []
    warnings: list[str] = []
    warning_fields: dict[str, str] = Field(
        default={}, description="By warning, the option that reads the roster another way."
    )


class ImportedUser(BaseModel):
    name: str
    login: str
    email: str
    team: str | None
    changes: list[str]


class RosterReport(RosterReading):
    dry_run: bool
    added: list[ImportedUser]
    updated: list[ImportedUser]
    unchanged: list[str]
    absent: list[str] = Field(description="In an earlier roster, and not in this. They stay users.")
    teams: list[str]
