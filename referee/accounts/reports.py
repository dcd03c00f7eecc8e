"""Users, as public JSON: add fields, and never change one."""

from pydantic import BaseModel, Field


class Identity(BaseModel):
    name: str
    organiser: bool


class UserReport(Identity):
    revoked: bool
    bots: list[str]


class Users(BaseModel):
    users: list[UserReport]


class Token(BaseModel):
    name: str
    token: str = Field(description="It is not stored, and cannot be shown again.")
