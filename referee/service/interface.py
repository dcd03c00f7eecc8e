"""What a command may ask of an arena, whether it is on this machine or behind a server."""

from collections.abc import Iterator
from typing import Protocol

from referee.bundle.bundle import Bundle
from referee.dispatch.reports import Status
from referee.replay.replay import Replay
from referee.results.reports import BotReport, GameFilter, Games, Logs, Standings, Verification
from referee.submissions.reports import SubmissionReport
from referee.text import ProgressCallback
from referee.tournament.reports import TournamentReport, Tournaments


class Service(Protocol):
    def tournaments(self) -> Tournaments: ...

    def tournament(self, tournament: str) -> TournamentReport: ...

    def standings(self, tournament: str) -> Standings: ...

    def bot(self, tournament: str, name: str) -> BotReport: ...

    def games(self, tournament: str, wanted: GameFilter) -> Games: ...

    def replay(self, game: str) -> Replay: ...

    def logs(self, tournament: str, bot: str, limit: int, after: int | None) -> Logs: ...

    def source(self, bot: str) -> tuple[Bundle, list[str]]:
        """The files of NAME@VERSION, and the versions that its requirements came to."""

    def export(self, tournament: str) -> Iterator[str]: ...

    def verify(self, tournament: str, show: ProgressCallback) -> Verification: ...

    def status(self) -> Status: ...

    def submit(self, tournament: str, name: str, bundle: Bundle) -> SubmissionReport:
        """Returns when the bot has had its check."""

    def play_matches(self, tournament: str, bot: str, show: ProgressCallback) -> None:
        """Returns when the bot has played its matches."""

    def roll_back(self, tournament: str, bot: str) -> SubmissionReport: ...

    def withdraw(self, tournament: str, name: str) -> None: ...
