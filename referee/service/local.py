"""The service, straight from the database. The site uses it too, on behalf of each caller.

It only passes the caller on. Each use case decides for itself who may call it.
What only some commands use is imported where it is used, so that those that read start quickly.
"""

from __future__ import annotations

import atexit
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sqlmodel import Session

from referee.common import settings
from referee.common.text import Notify, ProgressCallback
from referee.contest.core.access import ANONYMOUS, LOCAL_ORGANISER, Caller
from referee.contest.core.actions import list_actions
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_entry
from referee.contest.people import users
from referee.contest.people.reports import Identity, Token, Users
from referee.contest.results import standings, stored_games
from referee.contest.results.reports import (
    BotReport,
    GameFilter,
    Games,
    Logs,
    Standings,
    Verification,
)
from referee.contest.results.snapshots import Snapshot, Snapshots
from referee.contest.store import tournaments
from referee.contest.store.tables import Tournament, now
from referee.contest.tournaments import creation, deadlines, lifecycle, planning
from referee.contest.tournaments.options import TournamentOptions
from referee.contest.tournaments.outline import outline_of
from referee.contest.tournaments.reports import Outline, Progress, TournamentReport, Tournaments
from referee.play.replay.replay import Replay
from referee.play.sandbox.providers import Isolation

if TYPE_CHECKING:
    from referee.contest.core.reports import Actions
    from referee.contest.dispatch.reports import RunReport, Status
    from referee.contest.grades.reports import Grades, Member
    from referee.contest.integrity.reports import Integrity
    from referee.contest.people.reports import RemovedUser, RosterReport, Team
    from referee.contest.people.roster_file import RosterFile
    from referee.contest.results.reports import Highlight
    from referee.contest.submissions.reports import Attempts, FormUpload, SubmissionReport, Upload
    from referee.contest.submissions.uploads import Permit
    from referee.contest.tournaments.options import TournamentChanges
    from referee.contest.tournaments.reports import DeletedTournament
    from referee.play.bundle.bundle import Bundle
    from referee.play.review.reports import StoredReview
    from referee.play.workbench.lending import Source


@dataclass(frozen=True)
class LocalService:
    arena: Arena
    caller: Caller = LOCAL_ORGANISER
    # How many matches this process plays at once. By default, as many as the machine has room for.
    jobs: int | None = None
    # On PostgreSQL, `run` plays in this process, and does not leave it to the workers.
    here: bool = False
    snapshots: Snapshots = field(default_factory=Snapshots)
    # For pages, which take ratings that are seconds old rather than wait for a fit.
    may_lag: bool = False

    @classmethod
    def open(cls, isolation: Isolation, notify: Notify, jobs: int | None, here: bool) -> Self:
        """For a whole command. The database is closed when the process exits."""
        arena = Arena(settings.database_url(), isolation, notify)
        atexit.register(arena.database.close)
        if not arena.database.exists():
            notify(f"There is no arena at {arena.database.location} yet.")
        return cls(arena, jobs=jobs, here=here)

    def for_token(self, token: str | None) -> Self:
        """The same arena, for a token's holder or an anonymous visitor."""
        caller = ANONYMOUS if token is None else users.authenticate(self.arena, token)
        return replace(self, caller=caller)

    def open_tournament(self, tournament: str) -> Tournament:
        """The default one is created if it is missing."""
        return lifecycle.open_tournament(self.arena, self.caller, tournament)

    def _reading(self, tournament: str) -> AbstractContextManager[tuple[Session, Tournament]]:
        return lifecycle.reading(self.arena, self.caller, tournament)

    def _snapshot(self, session: Session, tournament: Tournament) -> Snapshot:
        return (self.snapshots.recent if self.may_lag else self.snapshots.of)(session, tournament)

    # Reading

    def identity(self) -> Identity:
        return users.identity(self.caller)

    def tournaments(self) -> Tournaments:
        with self.arena.database.read() as session:
            found = tournaments.list_all(session)
            reports = [lifecycle.describe(session, each, self.caller) for each in found]
        return Tournaments(tournaments=reports)

    def tournament(self, tournament: str) -> TournamentReport:
        with self._reading(tournament) as (session, found):
            return lifecycle.describe(session, found, self.caller)

    def outlines(self) -> list[Outline]:
        with self.arena.database.read() as session:
            return [
                outline_of(session, each, self.caller) for each in tournaments.list_all(session)
            ]

    def outline(self, tournament: str) -> Outline:
        with self._reading(tournament) as (session, found):
            return outline_of(session, found, self.caller)

    def progress(self, tournament: str, bot: str | None = None) -> Progress:
        with self._reading(tournament) as (session, found):
            version_id = None if bot is None else find_entry(session, found, bot).id
            return planning.progress(session, found, version_id)

    def standings(self, tournament: str) -> Standings:
        with self._reading(tournament) as (session, found):
            return standings.standings(found, self._snapshot(session, found), self.caller)

    def bot(self, tournament: str, name: str) -> BotReport:
        with self._reading(tournament) as (session, found):
            snapshot = self._snapshot(session, found)
            return standings.bot_report(session, found, snapshot, name, self.caller)

    def games(self, tournament: str, wanted: GameFilter) -> Games:
        with self._reading(tournament) as (session, found):
            return stored_games.list_games(session, found, wanted, self.caller)

    def replay(self, game: str) -> Replay:
        with self.arena.database.read() as session:
            return stored_games.find_replay(session, game, self.caller)

    def review(self, tournament: str, bot: str, games: int) -> StoredReview:
        from referee.contest.results.stored_review import review_stored

        return review_stored(self.arena, self.caller, tournament, bot, games)

    def highlights(self, tournament: str, one: str, other: str) -> list[Highlight]:
        from referee.contest.results.highlights import highlights

        return highlights(self.arena, self.caller, tournament, one, other)

    def logs(self, tournament: str, bot: str, limit: int, after: int | None) -> Logs:
        with self._reading(tournament) as (session, found):
            return stored_games.logs(session, found, bot, limit, after, self.caller)

    def source(self, bot: str) -> Source:
        from referee.contest.submissions import sources

        return sources.source(self.arena, self.caller, bot)

    def export(self, tournament: str) -> Iterator[str]:
        from referee.contest.results.export import export

        return export(self.arena, self.caller, tournament)

    def decisions(self, tournament: str, bot: str | None) -> Iterator[str]:
        from referee.contest.results.stored_decisions import export_decisions

        return export_decisions(self.arena, self.caller, tournament, bot)

    def verify(self, tournament: str, show: ProgressCallback) -> Verification:
        from referee.contest.results.verify import verify_stored

        return verify_stored(self.arena, self.caller, tournament, show)

    def status(self) -> Status:
        from referee.contest.dispatch.status import status

        return status(self.arena, self.caller)

    # Entering

    def submit(self, tournament: str, upload: Upload, bundle: Bundle) -> SubmissionReport:
        from referee.contest.dispatch import run_tournament
        from referee.contest.submissions import uploads

        permit = uploads.allow(self.arena, self.caller, tournament, upload, None, now())
        report = uploads.store(self.arena, permit, bundle, now())
        return run_tournament.wait_for_check(self.arena, self.caller, report)

    def record_rejection(self, tournament: str, upload: Upload, reason: str) -> None:
        from referee.contest.submissions import uploads

        uploads.record_rejection(self.arena, self.caller, tournament, upload, reason)

    def attempts(self, tournament: str | None, user: str | None, limit: int) -> Attempts:
        from referee.contest.submissions.attempts import list_attempts

        return list_attempts(self.arena, self.caller, tournament, user, limit)

    def allow_upload(self, tournament: str, upload: Upload, per_hour: int, arrived: int) -> Permit:
        from referee.contest.submissions import uploads

        return uploads.allow(self.arena, self.caller, tournament, upload, per_hour, arrived)

    def abandon_upload(self, permit: Permit, reason: str) -> None:
        from referee.contest.submissions import uploads

        uploads.abandon(self.arena, permit, reason)

    def receive_upload(self, permit: Permit, archive: bytes, sent: int) -> SubmissionReport:
        from referee.contest.submissions import uploads

        return uploads.receive(self.arena, permit, archive, sent)

    def require_within_rate(self, per_hour: int) -> None:
        from referee.contest.submissions import form_uploads

        form_uploads.require_within_rate(self.arena, self.caller, per_hour)

    def abandon_form(self, tournament: str, reason: str, per_hour: int, arrived: int) -> None:
        from referee.contest.submissions import form_uploads

        form_uploads.abandon(self.arena, self.caller, tournament, reason, per_hour, arrived)

    def receive_form(
        self, tournament: str, form: FormUpload, per_hour: int, sent: int
    ) -> SubmissionReport:
        from referee.contest.submissions import form_uploads

        return form_uploads.receive(self.arena, self.caller, tournament, form, per_hour, sent)

    def submission(self, id: int) -> SubmissionReport:
        from referee.contest.submissions import uploads

        return uploads.outcome(self.arena, self.caller, id)

    def play_matches(self, tournament: str, bot: str | None, show: ProgressCallback) -> None:
        from referee.contest.dispatch import run_tournament

        run_tournament.play_entry(self.arena, self.caller, tournament, bot, show)

    def roll_back(self, tournament: str, bot: str) -> SubmissionReport:
        from referee.contest.submissions import entries

        report = entries.roll_back(self.arena, self.caller, tournament, bot)
        self._clean_up()
        return report

    def withdraw(self, tournament: str, name: str) -> None:
        from referee.contest.submissions import entries

        entries.withdraw(self.arena, self.caller, tournament, name)
        self._clean_up()

    def _clean_up(self) -> None:
        """On a server, the dispatcher does this."""

        if self.caller.is_local:
            self.arena.clean_up()

    # Organising

    def create_tournament(self, options: TournamentOptions) -> TournamentReport:
        return self._size_round_and_report(
            creation.create(self.arena, self.caller, options, standings.ranking)
        )

    def edit_tournament(
        self, tournament: str, changes: TournamentChanges, confirmed: bool = False
    ) -> TournamentReport:
        from referee.contest.tournaments.changes import edit

        return self._size_round_and_report(
            edit(self.arena, self.caller, tournament, changes, confirmed)
        )

    def reopen_tournament(
        self, tournament: str, deadline: datetime | None, confirmed: bool = False
    ) -> TournamentReport:
        from referee.contest.tournaments.changes import reopen

        return self._size_round_and_report(
            reopen(self.arena, self.caller, tournament, deadline, confirmed)
        )

    def delete_tournament(self, tournament: str, confirmed: bool = False) -> DeletedTournament:
        from referee.contest.tournaments.changes import delete

        report = delete(self.arena, self.caller, tournament, confirmed)
        self._clean_up()
        return report

    def _size_round_and_report(self, tournament_id: int) -> TournamentReport:
        """Under a precision, the report has the games per lineup of the next round."""
        from referee.contest.dispatch import rounds

        rounds.size_next_round(self.arena, tournament_id)
        return lifecycle.report_of(self.arena, self.caller, tournament_id)

    def set_deadline(
        self, tournament: str, deadline: datetime, user: str | None = None
    ) -> TournamentReport:
        id = (
            deadlines.set_deadline(self.arena, self.caller, tournament, deadline)
            if user is None
            else deadlines.extend(self.arena, self.caller, tournament, deadline, user)
        )
        return lifecycle.report_of(self.arena, self.caller, id)

    def close_tournament(self, tournament: str) -> TournamentReport:
        return lifecycle.close(self.arena, self.caller, tournament)

    def check_uploads(self, tournament: str) -> None:
        from referee.contest.dispatch import run_tournament

        run_tournament.check_uploads(self.arena, self.caller, tournament)

    def reject_upload(self, id: int, confirmed: bool = False) -> SubmissionReport:
        from referee.contest.submissions import uploads

        return uploads.give_up(self.arena, self.caller, id, confirmed)

    def start_final(
        self, tournament: str, copy: str, precision: float | None, confirmed: bool = False
    ) -> TournamentReport:
        from referee.contest.tournaments.final import start_final

        return self._size_round_and_report(
            start_final(self.arena, self.caller, tournament, copy, precision, confirmed)
        )

    def reveal_tournament(self, tournament: str) -> TournamentReport:
        return lifecycle.reveal(self.arena, self.caller, tournament)

    def set_precision(self, tournament: str, elo: float, cap: int | None) -> TournamentReport:
        return self._size_round_and_report(
            lifecycle.set_precision(self.arena, self.caller, tournament, elo, cap)
        )

    def queue_run(self, tournament: str, games: int | None) -> Progress:
        from referee.contest.dispatch import run_tournament

        run_tournament.queue_run(self.arena, self.caller, tournament, games)
        return self.progress(tournament)

    def run(self, tournament: str, games: int | None, show: ProgressCallback) -> RunReport:
        from referee.contest.dispatch import run_tournament

        run_tournament.queue_run(self.arena, self.caller, tournament, games)
        return run_tournament.play_all(
            self.arena, self.caller, tournament, self.jobs, self.here, show
        )

    def retry(self, tournament: str) -> int:
        from referee.contest.dispatch import run_tournament

        return run_tournament.retry(self.arena, self.caller, tournament)

    def users(self, tournament: str | None) -> Users:
        return users.list_users(self.arena, self.caller, tournament)

    def add_user(self, name: str, organiser: bool = False) -> Token:
        return users.add(self.arena, self.caller, name, organiser)

    def import_roster(
        self, file: RosterFile, token_hashes: Mapping[str, str] | None
    ) -> RosterReport:
        from referee.contest.people.roster_import import import_roster

        return import_roster(self.arena, self.caller, file, token_hashes)

    def rename_user(self, old: str, new: str) -> Identity:
        return users.rename(self.arena, self.caller, old, new)

    def remove_user(self, user: str, confirmed: bool = False) -> RemovedUser:
        from referee.contest.people.removal import remove_user

        report = remove_user(self.arena, self.caller, user, confirmed)
        self._clean_up()
        return report

    def change_team(
        self, team: str, members: Sequence[str], leave: bool = False, tournament: str | None = None
    ) -> Team:
        from referee.contest.people.team_changes import change_team

        return change_team(
            self.arena, self.caller, team, members, leave=leave, tournament=tournament
        )

    def reissue_token(self, user: str) -> Token:
        return users.reissue(self.arena, self.caller, user)

    def revoke_token(self, user: str) -> None:
        users.revoke(self.arena, self.caller, user)

    def actions(self, tournament: str | None, limit: int) -> Actions:
        return list_actions(self.arena, self.caller, tournament, limit)

    def class_list(self, tournament: str) -> list[Member]:
        from referee.contest.grades.class_list import class_list

        return class_list(self.arena, self.caller, tournament)

    def grades(self, tournament: str) -> Grades:
        from referee.contest.grades.grades import grades

        return grades(self.arena, self.caller, tournament)

    def integrity(self, tournament: str) -> Integrity:
        from referee.contest.integrity.examine import examine

        return examine(self.arena, self.caller, tournament)

    def back_up(self, path: Path) -> None:
        from referee.contest.core.backup import back_up

        back_up(self.arena, self.caller, path)

    # Serving

    def check_health(self) -> None:
        self.arena.database.ping()

    def in_background(self, is_crowded: Callable[[], bool]) -> AbstractContextManager[None]:
        """Check uploads and play matches for as long as the block lasts."""
        from referee.contest.dispatch import background

        return background.in_background(self.arena, self.caller, self.jobs, is_crowded)

    def ratings_kept_fresh(self) -> AbstractContextManager[None]:
        """For as long as the block lasts, so that no page waits for a fit."""
        return self.snapshots.kept_fresh(self.arena.database)

    def work(self, heartbeat: float) -> None:
        from referee.contest.dispatch import worker

        worker.work(self.arena, self.caller, self.jobs, heartbeat)
