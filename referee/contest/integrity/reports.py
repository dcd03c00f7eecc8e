"""Findings, as public JSON: add fields, and never change one."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

Kind: TypeAlias = Literal[
    "same-code", "similar-code", "same-play", "plays-like-reference", "thrown-games"
]


class Finding(BaseModel):
    kind: Kind
    bots: list[str]
    evidence: str
    common: bool = Field(
        default=False, description="Many have it, or could find it for themselves."
    )
    owners: list[str | None] = Field(default=[], description="Each bot's team, or else its owner.")


class Integrity(BaseModel):
    tournament: str
    entries: int = Field(description="How many were examined. The house bots are not.")
    findings: list[Finding]
    not_checked: list[str] = Field(description="What could not be looked for, and why.")
