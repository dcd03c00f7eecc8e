"""The service, through a server's API."""

import base64
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import httpx

from arena_sdk import load_rules
from referee.common import errors
from referee.common.errors import ArenaError, PlatformError, Remedy
from referee.common.text import (
    MAX_NAME,
    Notify,
    ProgressCallback,
    clean_name,
    clean_note,
    duration,
    occasionally,
    plural,
    printable,
)
from referee.contest.core.reports import Actions
from referee.contest.dispatch.reports import Retried, RunReport, Status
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
from referee.contest.submissions.reports import (
    OWNER_HEADER,
    PINS_HEADER,
    Attempts,
    SubmissionReport,
    Upload,
)
from referee.contest.tournaments.options import (
    TournamentChanges,
    TournamentOptions,
    TournamentSettings,
)
from referee.contest.tournaments.reports import (
    DeletedTournament,
    Progress,
    TournamentReport,
    Tournaments,
)
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.requirements import RequirementList
from referee.play.models.catalogue import fitted_files
from referee.play.replay.replay import Replay, parse_rules
from referee.play.review.reports import StoredReview
from referee.play.workbench.lending import Source
from referee.service.api_client import ApiClient
from referee.service.login import Login

# For what the server takes minutes to make, and sends only when it is whole.
_LONG_WAIT = httpx.Timeout(3600, connect=10)


class RemoteService:
    def __init__(self, login: Login, notify: Notify) -> None:
        self._api = ApiClient(login)
        self._notify = notify

    def identity(self) -> Identity:
        return self._api.get(Identity, "/me")

    def tournaments(self) -> Tournaments:
        return self._api.get(Tournaments, "/tournaments")

    def tournament(self, tournament: str) -> TournamentReport:
        return self._api.get(TournamentReport, _in(tournament))

    def standings(self, tournament: str) -> Standings:
        return self._api.get(Standings, f"{_in(tournament)}/standings")

    def bot(self, tournament: str, name: str) -> BotReport:
        return self._api.get(BotReport, _bot(tournament, name))

    def games(self, tournament: str, wanted: GameFilter) -> Games:
        found = self._api.get(Games, f"{_in(tournament)}/games", **asdict(wanted))
        if (wanted.against or wanted.costliest) and "judged" not in found.model_fields_set:
            raise ArenaError(f"{self._api.url} is of a release with no --against or --costliest.")
        return found

    def replay(self, game: str) -> Replay:
        with self._api.request("GET", f"/games/{_segment(game)}") as response:
            response.read()
            return Replay.from_json(response.json())

    def review(self, tournament: str, bot: str, games: int) -> StoredReview:
        return self._api.get(StoredReview, f"{_bot(tournament, bot)}/review", games=games)

    def logs(self, tournament: str, bot: str, limit: int, after: int | None) -> Logs:
        return self._api.get(Logs, f"{_bot(tournament, bot)}/logs", limit=limit, after=after)

    def source(self, bot: str) -> Source:
        with self._api.request("GET", f"/bots/{_segment(bot)}/source") as response:
            archive = response.read()
        pins = RequirementList(PINS_HEADER)
        pins.add_lines(response.headers.get(PINS_HEADER, "").replace(" ", "\n"))
        owner = unquote(response.headers.get(OWNER_HEADER, "")) or None
        return Source(archive, sorted(pins.found), owner)

    def export(self, tournament: str) -> Iterator[str]:
        with self._api.request("GET", f"{_in(tournament)}/export") as response:
            yield from response.iter_text()

    def decisions(self, tournament: str, bot: str | None) -> Iterator[str]:
        params = {} if bot is None else {"bot": bot}
        with self._api.request("GET", f"{_in(tournament)}/decisions", params=params) as response:
            yield from response.iter_text()

    def verify(self, tournament: str, show: ProgressCallback) -> Verification:
        """Downloads the export and checks it locally, so that the server need not be trusted."""
        from referee.contest.results.verify import verify_file

        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.writelines(self.export(tournament))
            file.flush()
            return verify_file(Path(file.name), show)

    def status(self) -> Status:
        return self._api.get(Status, "/status")

    def submit(self, tournament: str, upload: Upload, bundle: Bundle) -> SubmissionReport:
        path, params = f"{_in(tournament)}/submissions", _upload_query(upload)
        report = self._api.fetch(
            SubmissionReport, "POST", path, params=params, content=bundle.to_zip()
        )
        if report.state == "waiting" and not upload.hand_in:
            self._notify(
                f"The server has {report.name}, and will check it even if you stop waiting."
            )
            self._mention_idle_server()
        polls = self._api.poll(lambda: self._api.get(SubmissionReport, f"/submissions/{report.id}"))
        started, show = time.monotonic(), occasionally(self._notify, 15)
        while (latest := next(polls)).state == "waiting":
            waited = duration(time.monotonic() - started)
            show(f"Still waiting, after {waited}. Large packages can take minutes to fetch.")
        return latest

    def record_rejection(self, tournament: str, upload: Upload, reason: str) -> None:
        path, body = f"{_in(tournament)}/rejections", {"reason": printable(reason)}
        # An earlier server keeps no such record.
        with suppress(errors.NotFound):
            self._api.send("POST", path, body, params=_upload_query(upload))

    def attempts(self, tournament: str | None, user: str | None, limit: int) -> Attempts:
        return self._api.get(
            Attempts, "/submissions", tournament=tournament, user=user, limit=limit
        )

    def play_matches(self, tournament: str, bot: str, show: ProgressCallback) -> None:
        self._follow(tournament, bot, show)

    def roll_back(self, tournament: str, bot: str) -> SubmissionReport:
        return self._api.call(SubmissionReport, "POST", f"{_bot(tournament, bot)}/rollback")

    def withdraw(self, tournament: str, name: str) -> None:
        self._api.send("DELETE", _bot(tournament, name))

    def create_tournament(self, options: TournamentOptions) -> TournamentReport:
        body = self._settings(options, options.copy_of)
        return self._api.call(TournamentReport, "POST", "/tournaments", body)

    def edit_tournament(
        self, tournament: str, changes: TournamentChanges, confirmed: bool = False
    ) -> TournamentReport:
        body = self._settings(changes, tournament)
        return self._api.call(TournamentReport, "PATCH", _in(tournament), body, confirm=confirmed)

    def reopen_tournament(
        self, tournament: str, deadline: datetime | None, confirmed: bool = False
    ) -> TournamentReport:
        path, body = f"{_in(tournament)}/reopen", {"deadline": deadline}
        return self._api.call(TournamentReport, "POST", path, body, confirm=confirmed)

    def delete_tournament(self, tournament: str, confirmed: bool = False) -> DeletedTournament:
        return self._api.call(DeletedTournament, "DELETE", _in(tournament), confirm=confirmed)

    def set_precision(self, tournament: str, elo: float, cap: int | None) -> TournamentReport:
        body = {"elo": elo, "cap": cap}
        return self._api.call(TournamentReport, "PUT", f"{_in(tournament)}/precision", body)

    def set_deadline(
        self, tournament: str, deadline: datetime, user: str | None = None
    ) -> TournamentReport:
        body = {"deadline": deadline} | ({} if user is None else {"user": user})
        return self._api.call(TournamentReport, "PUT", f"{_in(tournament)}/deadline", body)

    def close_tournament(self, tournament: str) -> TournamentReport:
        return self._api.call(TournamentReport, "POST", f"{_in(tournament)}/close")

    def check_uploads(self, tournament: str) -> None:
        self.retry(tournament)
        self._wait_for_checks()

    def reject_upload(self, id: int, confirmed: bool = False) -> SubmissionReport:
        path = f"/submissions/{id}/reject"
        return self._api.call(SubmissionReport, "POST", path, confirm=confirmed)

    def start_final(
        self, tournament: str, copy: str, precision: float | None, confirmed: bool = False
    ) -> TournamentReport:
        path, body = f"{_in(tournament)}/final", {"name": copy, "precision": precision}
        return self._api.call(TournamentReport, "POST", path, body, confirm=confirmed)

    def reveal_tournament(self, tournament: str) -> TournamentReport:
        return self._api.call(TournamentReport, "POST", f"{_in(tournament)}/reveal")

    def run(self, tournament: str, games: int | None, show: ProgressCallback) -> RunReport:
        started = time.monotonic()
        before = self._api.call(Progress, "POST", f"{_in(tournament)}/run", {"games": games})
        self._wait_for_checks()
        after = self._follow(tournament, None, show)
        if after.matches_failed:
            raise PlatformError(
                f"{plural(after.matches_failed, 'match', 'matches')} could not be played, through "
                "no fault of any bot.",
                Remedy.SEE_STATUS,
            )
        return RunReport(
            tournament=self.tournament(tournament).name,
            matches=max(after.matches_done - before.matches_done, 0),
            games=max(after.games_done - before.games_done, 0),
            seconds=round(time.monotonic() - started, 3),
            progress=after,
        )

    def retry(self, tournament: str) -> int:
        return self._api.call(Retried, "POST", f"{_in(tournament)}/retry").retried

    def users(self, tournament: str | None) -> Users:
        return self._api.get(Users, "/users", tournament=tournament)

    def add_user(self, name: str, organiser: bool = False) -> Token:
        body = {"name": clean_name(name, "user"), "organiser": organiser}
        return self._api.call(Token, "POST", "/users", body)

    def import_roster(
        self, file: RosterFile, token_hashes: Mapping[str, str] | None
    ) -> RosterReport:
        body = file.model_dump(mode="json") | {"token_hashes": token_hashes}
        return self._api.call(RosterReport, "POST", "/roster", body)

    def rename_user(self, old: str, new: str) -> Identity:
        body = {"name": clean_name(new, "user")}
        return self._api.call(Identity, "PATCH", f"/users/{_segment(old)}", body)

    def remove_user(self, user: str, confirmed: bool = False) -> RemovedUser:
        return self._api.call(RemovedUser, "DELETE", f"/users/{_segment(user)}", confirm=confirmed)

    def change_team(
        self, team: str, members: Sequence[str], leave: bool = False, tournament: str | None = None
    ) -> Team:
        path = f"/teams/{_segment(clean_name(team, 'team'))}"
        body = {"users": members, "leave": leave, "tournament": tournament}
        return self._api.call(Team, "POST", path, body)

    def reissue_token(self, user: str) -> Token:
        return self._api.call(Token, "POST", f"/users/{_segment(user)}/token")

    def revoke_token(self, user: str) -> None:
        self._api.send("DELETE", f"/users/{_segment(user)}/token")

    def actions(self, tournament: str | None, limit: int) -> Actions:
        return self._api.get(Actions, "/actions", tournament=tournament, limit=limit)

    def grades(self, tournament: str) -> Grades:
        return self._api.get(Grades, f"{_in(tournament)}/grades")

    def integrity(self, tournament: str) -> Integrity:
        return self._api.fetch(Integrity, "GET", f"{_in(tournament)}/integrity", timeout=_LONG_WAIT)

    def back_up(self, path: Path) -> None:
        with (
            self._api.request("GET", "/backup", timeout=_LONG_WAIT) as response,
            path.open("wb") as file,
        ):
            file.writelines(response.iter_bytes())

    def _settings(self, options: TournamentSettings, base: str | None) -> dict[str, Any]:
        """`base` is the tournament that gives what is left out."""
        model = options.luck_model or self._fitted_model(options, base)
        # An earlier server refuses the options that it does not know.
        given = asdict(replace(options, luck_model=model))
        return {name: value for name, value in given.items() if value is not None}

    def _fitted_model(self, options: TournamentSettings, base: str | None) -> str | None:
        """The luck model that `arena model fit` made on this machine for the table, if any."""
        other = self.tournament(base) if base else None
        rules = options.rules or (other and other.rules)
        seats = options.seats or (other.seats if other else 2)
        file = fitted_files(parse_rules(rules) if rules else load_rules("classic"), seats).luck
        return base64.b64encode(file.read_bytes()).decode() if file.is_file() else None

    def _follow(self, tournament: str, bot: str | None, show: ProgressCallback) -> Progress:
        """Wait until the tournament, or one bot in it, has no match left to play."""
        polls = self._api.poll(
            lambda: self._api.get(Progress, f"{_in(tournament)}/progress", bot=bot)
        )
        while True:
            progress = next(polls)
            show(progress.games_done, progress.games)
            if not progress.waiting and (bot or not progress.settling):
                return progress

    def _wait_for_checks(self) -> None:
        self._mention_idle_server()
        next(status for status in self._api.poll(self.status) if not status.submissions_waiting)

    def _mention_idle_server(self) -> None:
        status = next(self._api.poll(self.status))
        if status.database == "postgresql" and not status.workers:
            self._notify("No worker is alive just now. Tell the organiser if this takes long.")


def _upload_query(upload: Upload) -> dict[str, Any]:
    note = None if upload.note is None else clean_note(upload.note)
    query = asdict(replace(upload, name=printable(upload.name[: 2 * MAX_NAME]), note=note))
    return {key: value for key, value in query.items() if value is not None}


def _segment(text: str) -> str:
    if "/" in text or not text.strip("."):
        raise errors.NotFound(f"Nothing on the server is called {text!r:.80}.")
    return quote(text, safe="", errors="replace")


def _in(tournament: str) -> str:
    return f"/tournaments/{_segment(tournament)}"


def _bot(tournament: str, bot: str) -> str:
    return f"{_in(tournament)}/bots/{_segment(bot)}"
