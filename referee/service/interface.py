"""What a command may ask of an arena, whether it is on this machine or behind a server."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Protocol

from referee.common.text import ProgressCallback
from referee.contest.core.reports import Actions
from referee.contest.dispatch.reports import RunReport, Status
from referee.contest.grades.reports import Grades
from referee.contest.integrity.reports import Integrity
from referee.contest.people.reports import Identity, RemovedUser, RosterReport, Team, Token, Users
from referee.contest.people.roster_file import RosterFile
from referee.contest.results.reports import (
    BotReport,
    GameFilter,
    Games,
    Logs,
    Standings,
    Verification,
)
from referee.contest.submissions.reports import Attempts, SubmissionReport, Upload
from referee.contest.tournaments.options import TournamentChanges, TournamentOptions
from referee.contest.tournaments.reports import DeletedTournament, TournamentReport, Tournaments
from referee.play.bundle.bundle import Bundle
from referee.play.replay.replay import Replay
from referee.play.review.reports import StoredReview
from referee.play.workbench.lending import Source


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

    def submit(self, tournament: str, upload: Upload, bundle: Bundle) -> SubmissionReport:
        """Returns when the bot has had its check."""

    def record_rejection(self, tournament: str, upload: Upload, reason: str) -> None:
        """Of files that were not sent, because they are no bot."""

    def attempts(self, tournament: str | None, user: str | None, limit: int) -> Attempts: ...

    def play_matches(self, tournament: str, bot: str, show: ProgressCallback) -> None:
        """Returns when the bot has played its matches."""

    def roll_back(self, tournament: str, bot: str) -> SubmissionReport: ...

    def withdraw(self, tournament: str, name: str) -> None: ...

    # Organising

    def create_tournament(self, options: TournamentOptions) -> TournamentReport: ...

    def edit_tournament(
        self, tournament: str, changes: TournamentChanges, confirmed: bool = False
    ) -> TournamentReport:
        """Like all that take `confirmed`, it raises `NeedsConfirmation` before it destroys."""

    def reopen_tournament(
        self, tournament: str, deadline: datetime | None, confirmed: bool = False
    ) -> TournamentReport: ...

    def delete_tournament(self, tournament: str, confirmed: bool = False) -> DeletedTournament: ...

    def set_deadline(
        self, tournament: str, deadline: datetime, user: str | None = None
    ) -> TournamentReport:
        """For everyone, or as one user's extension."""

    def close_tournament(self, tournament: str) -> TournamentReport: ...

    def check_uploads(self, tournament: str) -> None:
        """Returns when each upload that waited or was set aside has had another try."""

    def reject_upload(self, id: int, confirmed: bool = False) -> SubmissionReport: ...

    def start_final(
        self, tournament: str, copy: str, precision: float | None, confirmed: bool = False
    ) -> TournamentReport:
        """Close it, and make a hidden, closed copy, unless that was done before."""

    def reveal_tournament(self, tournament: str) -> TournamentReport: ...

    def set_precision(self, tournament: str, elo: float, cap: int | None) -> TournamentReport:
        """From now on it is played in rounds, of up to `cap` games a lineup."""

    def run(self, tournament: str, games: int | None, show: ProgressCallback) -> RunReport:
        """Raise the games per lineup to `games`, and return when nothing is left to play."""

    def retry(self, tournament: str) -> int:
        """Queue again what was set aside, and say how many jobs that is."""

    def users(self, tournament: str | None) -> Users: ...

    def add_user(self, name: str, organiser: bool = False) -> Token: ...

    def import_roster(
        self, file: RosterFile, token_hashes: Mapping[str, str] | None
    ) -> RosterReport:
        """It is a dry run unless `token_hashes` has one for each user that it adds, by name."""

    def rename_user(self, old: str, new: str) -> Identity: ...

    def remove_user(self, user: str, confirmed: bool = False) -> RemovedUser: ...

    def change_team(
        self, team: str, members: Sequence[str], leave: bool = False, tournament: str | None = None
    ) -> Team:
        """Closed tournaments keep their teams, except for the `tournament` that is named."""

    def reissue_token(self, user: str) -> Token: ...

    def revoke_token(self, user: str) -> None: ...

    def actions(self, tournament: str | None, limit: int) -> Actions: ...

    def grades(self, tournament: str) -> Grades: ...

    def integrity(self, tournament: str) -> Integrity: ...

    def back_up(self, path: Path) -> None:
        """Fill an empty file with the whole arena, as a SQLite database."""
