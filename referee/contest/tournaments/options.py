"""What an organiser chooses for a tournament. As JSON this is public."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import AwareDatetime, ConfigDict, with_config

from referee.contest.tournaments.reports import Scoring


@dataclass(frozen=True, kw_only=True)
class TournamentSettings:
    """`rules` is what `arena rules --json` prints. `limits` are in seconds and bytes. With a
    `precision`, `games` is a cap. `luck_model` is the file from `arena model fit`, in base64.
    `description` is in Markdown.
    """

    rules: dict[str, Any] | None = None
    seats: int | None = None
    games: int | None = None
    limits: dict[str, int | float] = field(default_factory=dict)
    seed: str | None = None
    house_bots: bool = False
    copy_of: str | None = None
    deadline: AwareDatetime | None = None
    bots_per_user: int | None = None
    scoring: Scoring | None = None
    luck_model: str | None = None
    top: int | None = None
    precision: float | None = None
    title: str | None = None
    description: str | None = None
    hide_owners: bool | None = None
    hidden: bool | None = None


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class TournamentOptions(TournamentSettings):
    """What is left out comes from the tournament that is copied, or else is the default.

    `rules` is what `arena rules --json` prints, and `limits` are in seconds and bytes.
    """

    name: str


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, kw_only=True)
class TournamentChanges(TournamentSettings):
    """What is left out stays as it is. `copy_of` adds the entries of another tournament."""

    name: str | None = None
    no_deadline: bool = False
