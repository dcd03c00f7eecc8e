"""Standings, games, logs and verification, as public JSON: add fields, and never change one."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, Field

from referee.common.limits import DEFAULT_LISTED_GAMES
from referee.common.text import plural, some_names
from referee.contest.tournaments.reports import OWNER_FIELD, Progress, RematchReport, Scoring
from referee.play.replay.replay import Replay

HEAD_TO_HEAD = 24


class Standing(BaseModel):
    rank: int
    name: str
    version: int
    elo: float | None
    low: float | None
    high: float | None
    games: int
    wins: int
    faults: dict[str, int]
    coins: int | None = Field(description="Null unless the rules have betting.")
    ahead_of_next: bool | None = Field(
        description="Whether the games tell it apart from the next bot down, at 95%."
    )
    house: bool
    owner: str | None = Field(description=OWNER_FIELD)
    raw_elo: float | None = Field(default=None, description="By wins alone.")
    luck: float | None = Field(
        default=None,
        description="The share of its games that the cards gave it, or below 0 took from it. "
        "Null unless the scoring is luck.",
    )
    rank_low: int | None = Field(default=None, description="Its best place, within 95%.")
    rank_high: int | None = Field(default=None, description="Its worst place, within 95%.")
    team: str | None = Field(default=None, description="Its owner's. Null unless `owner` is given.")

    def without_owner(self) -> "Standing":
        return self.model_copy(update={"owner": None, "team": None}) if self.owner else self

    @property
    def places(self) -> str:
        if self.rank_low == self.rank_high:
            return str(self.rank_low or "")
        return f"{self.rank_low}–{self.rank_high}"


class Meeting(BaseModel):
    """The games in which two bots sat at one table."""

    bot: str
    opponent: str
    games: int
    wins: int
    opponent_wins: int

    @property
    def share(self) -> float:
        """The bot's share of the games that one of the two won."""
        decided = self.wins + self.opponent_wins
        return self.wins / decided if decided else 0.5


class Precision(BaseModel):
    elo: float = Field(description="Each interval is to be within plus or minus this.")
    reached: bool = Field(description="By all but the lopsided bots.")
    too_wide: list[str] = Field(description="The bots that it still waits for.")
    lopsided: list[str] = Field(description="They win or lose too rarely to be waited for.")
    cap: int = Field(description="In games a lineup.")
    games_expected: int = Field(description="About how many more games it will take.")
    games_at_most: int = Field(description="How many more games the cap allows.")

    def describe(self) -> list[str]:
        """Say in sentences how far the tournament is from its precision."""
        target, sentences = f"±{self.elo:g} Elo", []
        if self.lopsided:
            sentences.append(
                f"Too lopsided to reach {target}, and not waited for: {some_names(self.lopsided)}."
            )
        if self.reached:
            sentences.append(f"Every {'other ' * bool(self.lopsided)}interval is within {target}.")
        elif self.games_expected:
            sentences.append(f"To reach {target} takes about {self.games_expected:,} more games.")
        else:
            sentences.append(
                f"It stopped at the cap of {plural(self.cap, 'game')} a lineup. "
                f"Still wider than {target}: {some_names(self.too_wide)}."
            )
        return sentences


class Standings(BaseModel):
    tournament: str
    seats: int
    rules: str
    closed: bool
    entries_needed: int
    progress: Progress
    bots: list[Standing]
    head_to_head: list[Meeting] = Field(description=f"Among the first {HEAD_TO_HEAD} bots.")
    scoring: Scoring = "wins"
    precision: Precision | None = Field(default=None, description="Null unless it plays to one.")
    withheld: bool = Field(
        default=False, description="The results are hidden from the caller, so there are no bots."
    )


@dataclass(frozen=True)
class GameFilter:
    bot: str | None = None
    lost: bool = False
    faults: bool = False
    limit: int = DEFAULT_LISTED_GAMES
    after: str | None = None
    against: str | None = None
    costliest: bool = False


class Forfeit(BaseModel):
    seat: int
    reason: str


class GameSummary(BaseModel):
    id: str
    seats: list[str]
    versions: list[int | None]
    winner: int | None
    plays: int
    faults: list[Forfeit]
    cost: float | None = Field(default=None, description="Of the bot's moves, with `costliest`.")


class Games(BaseModel):
    tournament: str
    games: list[GameSummary]
    next: str | None = Field(description="Pass it as `after` to get the next page.")
    bot: str | None = Field(default=None, description="Whose games these are, if anyone's.")
    judged: int | None = Field(default=None, description="With `costliest`: of how many games.")


class FaultReport(BaseModel):
    game: str
    seat: int
    turn: int
    reason: str
    message: str
    reproduce: str = Field(description="A shell command.")


class MatchLog(BaseModel):
    match: int
    opponents: list[str]
    text: str
    fault_counts: dict[str, int]
    faults: list[FaultReport] = Field(description="The first few of the match.")


class Logs(BaseModel):
    tournament: str
    name: str
    version: int
    matches: list[MatchLog]
    next: int | None = Field(description="Pass it as `after` to get the next page.")


class VersionReport(BaseModel):
    version: int
    digest: str
    created: datetime
    submitted: datetime = Field(description="When the upload that entered it here arrived.")
    requirements: list[str] = Field(description="Empty unless the caller may read the source.")
    active: bool
    elo: float | None = Field(description="For a replaced version, as it last stood.")
    low: float | None
    high: float | None
    games: int
    note: str | None = Field(description="Null unless the caller may read the source.")


class BotReport(BaseModel):
    tournament: str
    name: str
    house: bool
    owner: str | None
    yours: bool = Field(description="Whether the caller may read its logs and source.")
    may_manage: bool = Field(description="Whether it is their team's, or they are an organiser.")
    standing: Standing | None = Field(description="Null if it was withdrawn, or is withheld.")
    versions: list[VersionReport]
    opponents: list[Meeting] = Field(description="From the easiest to the hardest.")
    team: str | None
    withheld: bool = Field(
        description="The results are hidden from the caller, so it has no ratings."
    )


@dataclass(frozen=True)
class Highlight:
    """A game for the presenter's page. This one is not public."""

    title: str
    text: str
    # Where to start playing it.
    turn: int
    replay: Replay


class Problem(BaseModel):
    game: str | None
    message: str


class Verification(BaseModel):
    ok: bool
    tournament: str | None
    games: int
    seed_hash: str | None
    shuffles_checked: bool
    problem_count: int
    problems: list[Problem] = Field(description="The first 100.")
    entries: int | None = None
    games_per_lineup: int | None = None
    sampled: bool = Field(default=False, description="Whether only some lineups are due.")
    games_to_play: int = Field(default=0, description="If lineups are sampled, a lower bound.")
    to_play: list[str] = Field(default=[], description="The first 100 gaps, in words.")
    withdrawn: list[str] = Field(default=[], description="Their games do not count.")
    luck_checked: bool = Field(default=False, description="Whether luck was worked out again.")
    extra_games: int = Field(default=0, description="Played past the games per lineup.")
    rematches: list[RematchReport] = []
    erased_games: int = Field(
        default=0, description="Of erased bots. Their shuffles are not checked."
    )
