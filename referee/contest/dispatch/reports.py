"""Runs, workers and the queue, as public JSON: add fields, and never change one."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from referee.contest.tournaments.reports import Progress

MAX_FAILED = 50


class RunReport(BaseModel):
    tournament: str
    matches: int
    games: int
    seconds: float
    progress: Progress


class WorkerReport(BaseModel):
    name: str
    jobs: int


class FailedMatch(BaseModel):
    tournament: str
    match: int
    bots: list[str]
    error: str | None = Field(description="Null unless the caller is an organiser.")


class FailedSubmission(BaseModel):
    tournament: str
    submission: int
    bot: str
    error: str


class Status(BaseModel):
    database: Literal["sqlite", "postgresql"]
    needs_workers: bool = Field(description="Whether nothing is played unless a worker is alive.")
    workers: list[WorkerReport]
    submissions_waiting: int
    matches_waiting: int
    matches_failed: int
    failed: list[FailedMatch] = Field(description=f"The first {MAX_FAILED} of each tournament.")
    failed_submissions: list[FailedSubmission] = Field(
        description=f"The last {MAX_FAILED} that were set aside. Only organisers see them.",
    )


class Retried(BaseModel):
    retried: int = Field(description="How many matches and submissions were queued again.")


class InvitationReport(BaseModel):
    name: str
    created: datetime


class Invitations(BaseModel):
    address: str | None = Field(description="Where workers from other machines were last taken.")
    invitations: list[InvitationReport]
