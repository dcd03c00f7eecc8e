"""The service, through a server's API."""

import base64
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, unquote

import httpx
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from arena_sdk import load_rules
from referee import errors
from referee.accounts.reports import Identity, RemovedUser, RosterReport, Team, Token, Users
from referee.accounts.roster_file import RosterFile
from referee.bundle.bundle import Bundle
from referee.bundle.requirements import RequirementList
from referee.core.reports import Actions
from referee.course.reports import Grades
from referee.dispatch.reports import Retried, RunReport, Status
from referee.errors import ArenaError, PlatformError
from referee.integrity.reports import Integrity
from referee.models.catalogue import fitted_files
from referee.replay.replay import Replay, parse_rules
from referee.results.reports import BotReport, GameFilter, Games, Logs, Standings, Verification
from referee.review.reports import StoredReview
from referee.service.login import Login
from referee.submissions.reports import (
    OWNER_HEADER,
    PINS_HEADER,
    Attempts,
    Source,
    SubmissionReport,
    Upload,
)
from referee.text import (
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
from referee.tournament.options import Settings, TournamentChanges, TournamentOptions
from referee.tournament.reports import DeletedTournament, Progress, TournamentReport, Tournaments

T = TypeVar("T")
Report = TypeVar("Report", bound=BaseModel)

_ERRORS: dict[int, type[ArenaError]] = {
    kind.http_status: kind
    for kind in vars(errors).values()
    if isinstance(kind, type) and issubclass(kind, ArenaError)
}
_RETRY_SECONDS = 60
# For what the server takes minutes to make, and sends only when it is whole.
_LONG_WAIT = httpx.Timeout(3600, connect=10)
_MAX_PAUSE = 3.0


class RemoteService:
    def __init__(self, login: Login, notify: Notify) -> None:
        self._url = login.url
        self._notify = notify
        self._client = httpx.Client(
            base_url=f"{login.url}/api/v1",
            headers={"Authorization": f"Bearer {login.token}"},
            timeout=httpx.Timeout(120, connect=10),
        )

    def identity(self) -> Identity:
        return self._get(Identity, "/me")

    def tournaments(self) -> Tournaments:
        return self._get(Tournaments, "/tournaments")

    def tournament(self, tournament: str) -> TournamentReport:
        return self._get(TournamentReport, _in(tournament))

    def standings(self, tournament: str) -> Standings:
        return self._get(Standings, f"{_in(tournament)}/standings")

    def bot(self, tournament: str, name: str) -> BotReport:
        return self._get(BotReport, _bot(tournament, name))

    def games(self, tournament: str, wanted: GameFilter) -> Games:
        found = self._get(Games, f"{_in(tournament)}/games", **asdict(wanted))
        if (wanted.against or wanted.costliest) and "judged" not in found.model_fields_set:
            raise ArenaError(f"{self._url} is of a release with no --against or --costliest.")
        return found

    def replay(self, game: str) -> Replay:
        with self._request("GET", f"/games/{_segment(game)}") as response:
            response.read()
            return Replay.from_json(response.json())

    def review(self, tournament: str, bot: str, games: int) -> StoredReview:
        return self._get(StoredReview, f"{_bot(tournament, bot)}/review", games=games)

    def logs(self, tournament: str, bot: str, limit: int, after: int | None) -> Logs:
        return self._get(Logs, f"{_bot(tournament, bot)}/logs", limit=limit, after=after)

    def source(self, bot: str) -> Source:
        with self._request("GET", f"/bots/{_segment(bot)}/source") as response:
            archive = response.read()
        pins = RequirementList(PINS_HEADER)
        pins.add_lines(response.headers.get(PINS_HEADER, "").replace(" ", "\n"))
        owner = unquote(response.headers.get(OWNER_HEADER, "")) or None
        return Source(archive, sorted(pins.found), owner)

    def export(self, tournament: str) -> Iterator[str]:
        with self._request("GET", f"{_in(tournament)}/export") as response:
            yield from response.iter_text()

    def decisions(self, tournament: str, bot: str | None) -> Iterator[str]:
        params = {} if bot is None else {"bot": bot}
        with self._request("GET", f"{_in(tournament)}/decisions", params=params) as response:
            yield from response.iter_text()

    def verify(self, tournament: str, show: ProgressCallback) -> Verification:
        """Downloads the export and checks it locally, so that the server need not be trusted."""
        from referee.results.verify import verify_file

        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.writelines(self.export(tournament))
            file.flush()
            return verify_file(Path(file.name), show)

    def status(self) -> Status:
        return self._get(Status, "/status")

    def submit(self, tournament: str, upload: Upload, bundle: Bundle) -> SubmissionReport:
        path, params = f"{_in(tournament)}/submissions", _upload_query(upload)
        report = self._fetch(SubmissionReport, "POST", path, params=params, content=bundle.to_zip())
        if report.state == "waiting" and not upload.hand_in:
            self._notify(
                f"The server has {report.name}, and will check it even if you stop waiting."
            )
            self._mention_idle_server()
        polls = self._poll(lambda: self._get(SubmissionReport, f"/submissions/{report.id}"))
        started, show = time.monotonic(), occasionally(self._notify, 15)
        while (latest := next(polls)).state == "waiting":
            waited = duration(time.monotonic() - started)
            show(f"Still waiting, after {waited}. Large packages can take minutes to fetch.")
        return latest

    def record_rejection(self, tournament: str, upload: Upload, reason: str) -> None:
        path, body = f"{_in(tournament)}/rejections", {"reason": printable(reason)}
        # An earlier server keeps no such record.
        with suppress(errors.NotFound):
            self._send("POST", path, body, params=_upload_query(upload))

    def attempts(self, tournament: str | None, user: str | None, limit: int) -> Attempts:
        return self._get(Attempts, "/submissions", tournament=tournament, user=user, limit=limit)

    def play_matches(self, tournament: str, bot: str, show: ProgressCallback) -> None:
        self._follow(tournament, bot, show)

    def roll_back(self, tournament: str, bot: str) -> SubmissionReport:
        return self._call(SubmissionReport, "POST", f"{_bot(tournament, bot)}/rollback")

    def withdraw(self, tournament: str, name: str) -> None:
        self._send("DELETE", _bot(tournament, name))

    def create_tournament(self, options: TournamentOptions) -> TournamentReport:
        body = self._settings(options, options.copy_of)
        return self._call(TournamentReport, "POST", "/tournaments", body)

    def edit_tournament(
        self, tournament: str, changes: TournamentChanges, confirmed: bool = False
    ) -> TournamentReport:
        body = self._settings(changes, tournament)
        return self._call(TournamentReport, "PATCH", _in(tournament), body, confirm=confirmed)

    def reopen_tournament(
        self, tournament: str, deadline: datetime | None, confirmed: bool = False
    ) -> TournamentReport:
        path, body = f"{_in(tournament)}/reopen", {"deadline": deadline}
        return self._call(TournamentReport, "POST", path, body, confirm=confirmed)

    def delete_tournament(self, tournament: str, confirmed: bool = False) -> DeletedTournament:
        return self._call(DeletedTournament, "DELETE", _in(tournament), confirm=confirmed)

    def set_precision(self, tournament: str, elo: float, cap: int | None) -> TournamentReport:
        body = {"elo": elo, "cap": cap}
        return self._call(TournamentReport, "PUT", f"{_in(tournament)}/precision", body)

    def set_deadline(
        self, tournament: str, deadline: datetime, user: str | None = None
    ) -> TournamentReport:
        body = {"deadline": deadline} | ({} if user is None else {"user": user})
        return self._call(TournamentReport, "PUT", f"{_in(tournament)}/deadline", body)

    def close_tournament(self, tournament: str) -> TournamentReport:
        return self._call(TournamentReport, "POST", f"{_in(tournament)}/close")

    def run(self, tournament: str, games: int | None, show: ProgressCallback) -> RunReport:
        started = time.monotonic()
        before = self._call(Progress, "POST", f"{_in(tournament)}/run", {"games": games})
        self._mention_idle_server()
        next(status for status in self._poll(self.status) if not status.submissions_waiting)
        after = self._follow(tournament, None, show)
        if after.matches_failed:
            raise PlatformError(
                f"{plural(after.matches_failed, 'match', 'matches')} could not be played, through "
                "no fault of any bot. For the causes: arena status"
            )
        return RunReport(
            tournament=self.tournament(tournament).name,
            matches=max(after.matches_done - before.matches_done, 0),
            games=max(after.games_done - before.games_done, 0),
            seconds=round(time.monotonic() - started, 3),
            progress=after,
        )

    def retry(self, tournament: str) -> int:
        return self._call(Retried, "POST", f"{_in(tournament)}/retry").retried

    def users(self, tournament: str | None) -> Users:
        return self._get(Users, "/users", tournament=tournament)

    def add_user(self, name: str, organiser: bool = False) -> Token:
        body = {"name": clean_name(name, "user"), "organiser": organiser}
        return self._call(Token, "POST", "/users", body)

    def import_roster(
        self, file: RosterFile, token_hashes: Mapping[str, str] | None
    ) -> RosterReport:
        body = file.model_dump(mode="json") | {"token_hashes": token_hashes}
        return self._call(RosterReport, "POST", "/roster", body)

    def rename_user(self, old: str, new: str) -> Identity:
        body = {"name": clean_name(new, "user")}
        return self._call(Identity, "PATCH", f"/users/{_segment(old)}", body)

    def remove_user(self, user: str, confirmed: bool = False) -> RemovedUser:
        return self._call(RemovedUser, "DELETE", f"/users/{_segment(user)}", confirm=confirmed)

    def change_team(self, team: str, members: Sequence[str], leave: bool = False) -> Team:
        path = f"/teams/{_segment(clean_name(team, 'team'))}"
        return self._call(Team, "POST", path, {"users": members, "leave": leave})

    def reissue_token(self, user: str) -> Token:
        return self._call(Token, "POST", f"/users/{_segment(user)}/token")

    def revoke_token(self, user: str) -> None:
        self._send("DELETE", f"/users/{_segment(user)}/token")

    def actions(self, tournament: str | None, limit: int) -> Actions:
        return self._get(Actions, "/actions", tournament=tournament, limit=limit)

    def grades(self, tournament: str) -> Grades:
        return self._get(Grades, f"{_in(tournament)}/grades")

    def integrity(self, tournament: str) -> Integrity:
        return self._fetch(Integrity, "GET", f"{_in(tournament)}/integrity", timeout=_LONG_WAIT)

    def back_up(self, path: Path) -> None:
        with (
            self._request("GET", "/backup", timeout=_LONG_WAIT) as response,
            path.open("wb") as file,
        ):
            file.writelines(response.iter_bytes())

    def _settings(self, options: Settings, base: str | None) -> dict[str, Any]:
        """`base` is the tournament that gives what is left out."""
        model = options.luck_model or self._fitted_model(options, base)
        # An earlier server refuses the options that it does not know.
        given = asdict(replace(options, luck_model=model))
        return {name: value for name, value in given.items() if value is not None}

    def _fitted_model(self, options: Settings, base: str | None) -> str | None:
        """The luck model that `arena model fit` made on this machine for the table, if any."""
        other = self.tournament(base) if base else None
        rules = options.rules or (other and other.rules)
        seats = options.seats or (other.seats if other else 2)
        file = fitted_files(parse_rules(rules) if rules else load_rules("classic"), seats).luck
        return base64.b64encode(file.read_bytes()).decode() if file.is_file() else None

    def _follow(self, tournament: str, bot: str | None, show: ProgressCallback) -> Progress:
        """Wait until the tournament, or one bot in it, has no match left to play."""
        polls = self._poll(lambda: self._get(Progress, f"{_in(tournament)}/progress", bot=bot))
        while True:
            progress = next(polls)
            show(progress.games_done, progress.games)
            if not progress.waiting and (bot or not progress.settling):
                return progress

    def _mention_idle_server(self) -> None:
        status = next(self._poll(self.status))
        if status.database == "postgresql" and not status.workers:
            self._notify("No worker is alive just now. Tell the organiser if this takes long.")

    def _poll(self, ask: Callable[[], T]) -> Iterator[T]:
        """Poll with backoff, and keep trying through a restart of the server."""
        pause, last_answer = 0.2, time.monotonic()
        while True:
            try:
                yield ask()
                last_answer = time.monotonic()
            except PlatformError:
                if time.monotonic() > last_answer + _RETRY_SECONDS:
                    raise
            time.sleep(pause := min(pause * 1.15, _MAX_PAUSE))

    def _get(self, kind: type[Report], path: str, **query: Any) -> Report:
        params = {key: value for key, value in query.items() if value is not None}
        return self._fetch(kind, "GET", path, params=params)

    def _call(
        self, kind: type[Report], method: str, path: str, body: object = None, **query: Any
    ) -> Report:
        json = to_jsonable_python(body, inf_nan_mode="strings")
        return self._fetch(kind, method, path, json=json, params=query)

    def _fetch(self, kind: type[Report], method: str, path: str, **options: Any) -> Report:
        with self._request(method, path, **options) as response:
            return kind.model_validate_json(response.read())

    def _send(self, method: str, path: str, body: object = None, **options: Any) -> None:
        with self._request(method, path, json=body, **options) as response:
            response.read()

    @contextmanager
    def _request(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._client.stream(method, path, **options) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise PlatformError(
                f"Cannot reach {self._url}: {error or type(error).__name__}. "
                "To work on this machine alone: arena logout"
            ) from None
        except ValueError:
            raise PlatformError(f"{self._url} does not answer as an arena does.") from None

    def _refusal(self, response: httpx.Response) -> ArenaError:
        if response.is_redirect:
            return ArenaError(f"{self._url} has moved to {response.headers.get('location')}.")
        try:
            response.read()
            return _ERRORS[response.status_code](response.json()["error"])
        except (ValueError, LookupError, TypeError):
            kind = PlatformError if response.is_server_error else ArenaError
            answer = f"{response.status_code} {response.reason_phrase}"
            return kind(f"{self._url} answered {answer}, and not as an arena does.")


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
