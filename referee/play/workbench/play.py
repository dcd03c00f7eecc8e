"""`arena play`: a number of unrated games."""

import time
from collections.abc import Callable, Generator
from contextlib import closing

from pydantic import BaseModel, Field

from referee.common.limits import check_games
from referee.common.text import ProgressCallback
from referee.play.match.runner import LocalPlayer, play_among
from referee.play.match.spec import BotResult, MatchResult, MatchSpec
from referee.play.ratings.elo import share_interval
from referee.play.workbench.played_games import PlayedGames
from referee.play.workbench.series import ParticipantReport, PlaySetup, play_in_shares


class Slowest(BaseModel):
    cpu_seconds: float
    game: int
    turn: int


class PlayedBot(ParticipantReport):
    # The 95% interval of its share of wins.
    share_low: float = 0.0
    share_high: float = 1.0
    cpu_seconds: float = Field(default=0.0, description="All that its clock was charged.")
    earned_seconds: float = Field(default=0.0, description="What its decisions and games added.")
    clock_share: float = Field(default=0.0, description="cpu_seconds divided by earned_seconds.")
    own_cpu_seconds: float | None = Field(default=None, description="In its decisions alone.")
    slowest: Slowest | None = Field(default=None, description="Both are null if it does not say.")
    startup_seconds: float = Field(default=0.0, description="Its longest. No clock counts it.")

    def add(self, result: BotResult) -> None:
        super().add(result)
        usage = result.usage
        self.cpu_seconds += usage.cpu_seconds
        self.earned_seconds += usage.earned_seconds
        self.clock_share = self.cpu_seconds / self.earned_seconds if self.earned_seconds else 0.0
        self.startup_seconds = max(self.startup_seconds, usage.startup_seconds)
        if usage.slowest:
            self.own_cpu_seconds = (self.own_cpu_seconds or 0) + usage.own_cpu_seconds
            if not self.slowest or usage.slowest.cpu_seconds > self.slowest.cpu_seconds:
                self.slowest = Slowest(**usage.slowest._asdict())


class PlayReport(BaseModel):
    games: int
    decisions: int
    seconds: float
    seed: str
    rules: str
    seats: int
    bots: list[PlayedBot]


def play(
    setup: PlaySetup,
    games: int,
    keep: Callable[[PlayedGames], None],
    show: ProgressCallback = lambda done, total: None,
    human: Callable[[], LocalPlayer] | None = None,
) -> PlayReport:
    check_games(games)
    spec = setup.spec_at(measures_usage=True)
    names = [participant.name for participant in setup.participants]
    reports = [PlayedBot(name=name) for name in names]
    started = finished = time.monotonic()
    results = (
        _with_human(setup, spec, games, human)
        if human
        else play_in_shares(setup, spec, games, show)
    )
    with closing(results):
        for result in results:
            finished = time.monotonic()
            for index, bot_result in enumerate(result.bots):
                setup.require_started(index, bot_result)
                reports[index].add(bot_result)
            keep(PlayedGames.of(result, setup.rules, names))
    for report in reports:
        report.share_low, report.share_high = (
            round(end, 5) for end in share_interval(report.wins, games)
        )
    return PlayReport(
        games=games,
        decisions=sum(report.decisions for report in reports),
        seconds=round(finished - started, 3),
        seed=setup.seed,
        rules=setup.rules.name,
        seats=len(reports),
        bots=reports,
    )


def _with_human(
    setup: PlaySetup, spec: MatchSpec, games: int, human: Callable[[], LocalPlayer]
) -> Generator[MatchResult, None, None]:
    """One game at a time, in this process."""
    for number in range(1, games + 1):
        bots = iter(spec.lineup)
        players = [next(bots) if each.bundle else human() for each in setup.participants]
        yield play_among(players, spec._replace(first=number))
