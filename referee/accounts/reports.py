"""Users, as public JSON: add fields, and never change one."""

from pydantic import BaseModel


class Identity(BaseModel):
    name: str
    organiser: bool


class UserReport(Identity):
    revoked: bool
    bots: list[str]
