"""Courses, as public JSON: add fields, and never change one."""

from pydantic import BaseModel, Field

from referee.contest.membership import UserRole


class CourseReport(BaseModel):
    name: str
    archived: bool
    role: UserRole | None = Field(description="The caller's, if they are in it.")
    tournaments: list[str]


class Courses(BaseModel):
    courses: list[CourseReport]
