"""The service, straight from the database. The site uses it too, on behalf of each caller."""

import time
from collections.abc import Iterator

from referee.bundle.bundle import Bundle
from referee.core.access import LOCAL_ORGANISER, Caller
from referee.core.arena import Arena
from referee.core.lookup import find_entry, find_tournament, find_user, find_version
from referee.dispatch import run_tournament
from referee.dispatch.reports import Status
from referee.dispatch.status import status
from referee.replay.replay import Replay
from referee.results import standings, stored_games
from referee.results.export import export
from referee.results.reports import BotReport, GameFilter, Games, Logs, Standings, Verification
from referee.results.verify import verify_stored
from referee.store import bots, tournaments
from referee.store.tables import Tournament
from referee.submissions import entries, uploads
from referee.submissions.reports import SubmissionReport
from referee.text import ProgressCallback
from referee.tournament import lifecycle, planning
from referee.tournament.reports import Progress, TournamentReport, Tournaments

_POLL_SECONDS = 0.25


class LocalService:
    def __init__(
        self,
        arena: Arena,
        caller: Caller = LOCAL_ORGANISER,
        snapshots: standings.Snapshots | None = None,
    ) -> None:
        self.arena = arena
        self.caller = caller
        self._snapshots = snapshots or standings.Snapshots()
        self._read = arena.database.read

    def on_behalf_of(self, owner: str) -> "LocalService":
        """Entries become that user's, and the organiser's powers stay."""
        with self._read() as session:
            return LocalService(self.arena, Caller(find_user(session, owner).id, organiser=True))

    def tournaments(self) -> Tournaments:
        with self._read() as session:
            every = tournaments.list_all(session)
            return Tournaments(
                tournaments=[lifecycle.describe(session, t, self.caller) for t in every]
            )

    def tournament(self, tournament: str) -> TournamentReport:
        found = self.find(tournament)
        with self._read() as session:
            return lifecycle.describe(session, session.get_one(Tournament, found.id), self.caller)

    def progress(self, tournament: str, bot: str | None = None) -> Progress:
        with self._read() as session:
            found = find_tournament(session, tournament)
            version_id = None if bot is None else find_entry(session, found, bot).id
            return planning.progress(session, found, version_id)

    def standings(self, tournament: str) -> Standings:
        id = self.find(tournament).id
        with self._read() as session:
            found = session.get_one(Tournament, id)
            return standings.standings(found, self._snapshots.of(session, found), self.caller)

    def bot(self, tournament: str, name: str) -> BotReport:
        id = self.find(tournament).id
        with self._read() as session:
            found = session.get_one(Tournament, id)
            snapshot = self._snapshots.of(session, found)
            return standings.bot_report(session, found, snapshot, name, self.caller)

    def games(self, tournament: str, wanted: GameFilter) -> Games:
        found = self.find(tournament)
        with self._read() as session:
            return stored_games.list_games(session, found, wanted)

    def replay(self, game: str) -> Replay:
        with self._read() as session:
            return stored_games.find_replay(session, game)

    def logs(self, tournament: str, bot: str, limit: int, after: int | None) -> Logs:
        found = self.find(tournament)
        with self._read() as session:
            return stored_games.logs(session, found, bot, limit, after, self.caller)

    def source(self, bot: str) -> tuple[Bundle, list[str]]:
        version = self._own_version(bot)
        return self.arena.bundle(version.digest, version.name), version.pins.split()

    def archive(self, bot: str) -> tuple[bytes, list[str]]:
        version = self._own_version(bot)
        with self._read() as session:
            return bots.archive(session, version.digest), version.pins.split()

    def export(self, tournament: str) -> Iterator[str]:
        self.caller.require_authenticated()
        return export(self.arena, self.find(tournament))

    def verify(self, tournament: str, show: ProgressCallback) -> Verification:
        return verify_stored(self.arena, self.find(tournament), show)

    def status(self) -> Status:
        return status(self.arena, self.caller)

    def submit(self, tournament: str, name: str, bundle: Bundle) -> SubmissionReport:
        upload = entries.Upload(self.find(tournament).id, name, bundle, self.caller)
        # A stored upload has only its owner's rights, so one on another's behalf is checked here.
        if self.caller != LOCAL_ORGANISER or not run_tournament.has_workers(self.arena):
            return entries.submit(self.arena, upload)
        report = uploads.store(self.arena, upload)
        self.arena.notify(f"A worker is checking {name}.")
        while report.state == "waiting" and report.id:
            time.sleep(_POLL_SECONDS)
            report = self.submission(report.id)
        return report

    def submission(self, id: int) -> SubmissionReport:
        with self._read() as session:
            return uploads.outcome(session, id, self.caller)

    def play_matches(self, tournament: str, bot: str | None, show: ProgressCallback) -> None:
        run = run_tournament.Run(
            here=not run_tournament.has_workers(self.arena), only_house=True, also_bot=bot
        )
        run_tournament.play_missing(self.arena, self.find(tournament), run, show)

    def roll_back(self, tournament: str, bot: str) -> SubmissionReport:
        self.caller.require_authenticated()
        with self.arena.database.write() as session:
            return entries.roll_back(
                session, find_tournament(session, tournament), bot, self.caller
            )

    def withdraw(self, tournament: str, name: str) -> None:
        self.caller.require_authenticated()
        with self.arena.database.write() as session:
            entries.withdraw(session, find_tournament(session, tournament), name, self.caller)

    def find(self, tournament: str) -> Tournament:
        """No visitor to the site can cause the default tournament to be made."""
        if self.caller == LOCAL_ORGANISER:
            return lifecycle.open_tournament(self.arena, tournament)
        with self._read() as session:
            return find_tournament(session, tournament)

    def _own_version(self, bot: str) -> bots.BotVersion:
        self.caller.require_authenticated()
        with self._read() as session:
            version = find_version(session, bot)
        if not version.house:
            self.caller.require_owner(version.name, version.owner_id)
        return version
