"""What a command may ask of an arena, whether it is on this machine or behind a server."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Protocol

from referee.accounts.reports import Token, Users
from referee.bundle.bundle import Bundle
from referee.dispatch.reports import RunReport, Status
from referee.replay.replay import Replay
from referee.results.reports import BotReport, GameFilter, Games, Logs, Standings, Verification
from referee.review.reports import StoredReview
from referee.submissions.reports import Source, SubmissionReport
from referee.text import ProgressCallback
from referee.tournament.options import TournamentOptions
from referee.tournament.reports import TournamentReport, Tournaments


class Service(Protocol):
    # Reading

    def tournaments(self) -> Tournaments: ...

    def tournament(self, tournament: str) -> TournamentReport: ...

    def standings(self, tournament: str) -> Standings: ...

    def bot(self, tournament: str, name: str) -> BotReport: ...

    def games(self, tournament: str, wanted: GameFilter) -> Games: ...

    def replay(self, game: str) -> Replay:
        """With the notes that the caller may read."""

    def review(self, tournament: str, bot: str, games: int) -> StoredReview: ...

    def logs(self, tournament: str, bot: str, limit: int, after: int | None) -> Logs: ...

    def source(self, bot: str) -> Source: ...

    def export(self, tournament: str) -> Iterator[str]: ...

    def decisions(self, tournament: str, bot: str | None) -> Iterator[str]:
        """As CSV."""

    def verify(self, tournament: str, show: ProgressCallback) -> Verification: ...

    def status(self) -> Status: ...

    # Entering

    def submit(
        self,
        tournament: str,
        name: str,
        bundle: Bundle,
        owner: str | None = None,
        note: str | None = None,
    ) -> SubmissionReport:
        """Returns when the bot has had its check."""

    def play_matches(self, tournament: str, bot: str, show: ProgressCallback) -> None:
        """Returns when the bot has played its matches."""

    def roll_back(self, tournament: str, bot: str) -> SubmissionReport: ...

    def withdraw(self, tournament: str, name: str) -> None: ...

    # Organising

    def create_tournament(self, options: TournamentOptions) -> TournamentReport: ...

    def set_deadline(self, tournament: str, deadline: datetime) -> TournamentReport: ...

    def close_tournament(self, tournament: str) -> TournamentReport: ...

    def set_precision(self, tournament: str, elo: float, cap: int | None) -> TournamentReport:
        """From now on it is played in rounds, of up to `cap` games a lineup."""

    def run(self, tournament: str, games: int | None, show: ProgressCallback) -> RunReport:
        """Raise the games per lineup to `games`, and return when nothing is left to play."""

    def retry(self, tournament: str) -> int:
        """Queue again what was set aside, and say how many jobs that is."""

    def users(self, tournament: str | None) -> Users: ...

    def add_user(self, name: str, organiser: bool = False) -> Token: ...

    def add_users(self, token_hashes: Mapping[str, str]) -> None:
        """`token_hashes` is keyed by name. Either all are added or none is."""

    def reissue_token(self, user: str) -> Token: ...

    def revoke_token(self, user: str) -> None: ...

    def back_up(self, path: Path) -> None:
        """Fill an empty file with the whole arena, as a SQLite database."""
