"""What an organiser chooses for a tournament. As JSON this is public."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import AwareDatetime, ConfigDict, with_config

from referee.contest.tournaments.reports import Scoring


@dataclass(frozen=True, kw_only=True)
class TournamentSettings:
    """The settings that an organiser can choose when creating or changing a tournament.

    `rules` is what `arena rules --json` prints. `limits` are in seconds and bytes. With a
    `precision`, `games` is a cap. `luck_model` is the file from `arena model fit`, in base64.
    `description` is in Markdown. `languages` are the only ones that it takes, and an empty list
    means all of the arena's.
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
    languages: list[str] | None = None


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class TournamentOptions(TournamentSettings):
    """The name and settings of a new tournament.

    What is left out comes from the tournament that is copied, or else is the default. `rules` is
    what `arena rules --json` prints, and `limits` are in seconds and bytes.
    """

    name: str
    course: str | None = None


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, kw_only=True)
class TournamentChanges(TournamentSettings):
    """Changes to a tournament. What is left out stays. `copy_of` adds another one's entries."""

    name: str | None = None
    no_deadline: bool = False
