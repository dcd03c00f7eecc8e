"""The service, through a server's API.

Most operations are one request, made by `perform`. The methods here are those that move files, or
that wait for the server's jobs.
"""

import base64
import inspect
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar
from urllib.parse import unquote

from arena_sdk import load_rules
from referee.common.addresses import Address
from referee.common.errors import Forbidden, PlatformError, Remedy
from referee.common.text import (
    MAX_NAME,
    Notify,
    ProgressCallback,
    clean_note,
    duration,
    occasionally,
    plural,
    printable,
)
from referee.contest.core.access import ONLY_LOCAL
from referee.contest.core.route import Route
from referee.contest.dispatch.reports import RunReport
from referee.contest.results.reports import Verification
from referee.contest.submissions.reports import OWNER_HEADER, PINS_HEADER, SubmissionReport, Upload
from referee.contest.tournaments.options import (
    TournamentChanges,
    TournamentOptions,
    TournamentSettings,
)
from referee.contest.tournaments.reports import Progress, TournamentReport
from referee.contest.upload_state import UploadState
from referee.play.bundle.bundle import Bundle
from referee.play.models.catalogue import fitted_files
from referee.play.replay.replay import Replay, parse_rules
from referee.play.workbench.lending import Source
from referee.service.api_client import ApiClient
from referee.service.calls import Call, route_of
from referee.service.interface import Service
from referee.service.login import Login

Settings = TypeVar("Settings", bound=TournamentSettings)


class RemoteService(Service):
    def __init__(self, login: Login, notify: Notify) -> None:
        self._api = ApiClient(login)
        self._notify = notify

    def perform(self, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        """Send the arguments to the operation's route, and read the answer as its result."""
        if not call.route:
            raise Forbidden(ONLY_LOCAL)
        _, *given = inspect.signature(call.stub).bind(self, *args, **kwargs).arguments.items()
        if call.route.media_type:
            return self._stream(call.route, dict(given))
        result = call.stub.__annotations__["return"]
        with self._api.request(call.route, dict(given)) as response:
            data = response.read()
            return None if result == "None" else resolve_name(result).model_validate_json(data)

    def _stream(self, route: Route, arguments: dict[str, Any]) -> Iterator[str]:
        with self._api.request(route, arguments) as response:
            yield from response.iter_text()

    # Files

    def replay(self, game: str) -> Replay:
        with self._api.request(route_of(Service.replay), {"game": game}) as response:
            response.read()
            return Replay.from_json(response.json())

    def source(self, bot: str, tournament: str | None = None) -> Source:
        from referee.play.bundle.requirements import RequirementList

        arguments = {"bot": bot, "tournament": tournament}
        with self._api.request(route_of(Service.source), arguments) as response:
            archive = response.read()
        pins = RequirementList(PINS_HEADER)
        pins.add_lines(response.headers.get(PINS_HEADER, "").replace(" ", "\n"))
        owner = unquote(response.headers.get(OWNER_HEADER, "")) or None
        return Source(archive, sorted(pins.found), owner)

    def backup(self, path: Path) -> None:
        with self._api.request(route_of(Service.backup), {}) as response, path.open("wb") as file:
            file.writelines(response.iter_bytes())

    def verify(self, tournament: str, show: ProgressCallback) -> Verification:
        """Download the export and check it here, so that the server need not be trusted."""
        from referee.contest.results.verify import verify_file

        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.writelines(self.export(tournament))
            file.flush()
            return verify_file(Path(file.name), show)

    def submit(self, tournament: str, upload: Upload, bundle: Bundle) -> SubmissionReport:
        arguments = {"tournament": tournament, "upload": _fit_for_a_query(upload)}
        with self._api.request(route_of(Service.submit), arguments, bundle.to_zip()) as response:
            report = SubmissionReport.model_validate_json(response.read())
        if report.state == UploadState.WAITING and not upload.hand_in:
            self._notify(
                f"The server has {report.name}, and will check it even if you stop waiting."
            )
            self._mention_idle_server()
        return report

    def record_rejection(self, tournament: str, upload: Upload, reason: str) -> None:
        super().record_rejection(tournament, _fit_for_a_query(upload), printable(reason))

    def create_tournament(self, options: TournamentOptions) -> TournamentReport:
        return super().create_tournament(self._with_fitted_model(options, options.copy_of))

    def edit_tournament(
        self, tournament: str, changes: TournamentChanges, confirm: bool = False
    ) -> TournamentReport:
        return super().edit_tournament(
            tournament, self._with_fitted_model(changes, tournament), confirm
        )

    def _with_fitted_model(self, options: Settings, base: str | None) -> Settings:
        """Add the luck model that was fitted on this machine for the table, if there is one.

        `base` is the tournament that gives what the options leave out.
        """
        other = self.show_tournament(base) if base else None
        rules = options.rules or (other and other.rules)
        seats = options.seats or (other.seats if other else 2)
        file = fitted_files(parse_rules(rules) if rules else load_rules("classic"), seats).luck
        if options.luck_model or not file.is_file():
            return options
        return replace(options, luck_model=base64.b64encode(file.read_bytes()).decode())

    # Waiting

    def wait_for_checks(
        self, reports: Sequence[SubmissionReport], show: ProgressCallback | None = None
    ) -> list[SubmissionReport]:
        outcomes = []
        for report in reports:
            outcomes.append(self._outcome_of(report))
            if show:
                show(len(outcomes), len(reports))
        return outcomes

    def _outcome_of(self, report: SubmissionReport) -> SubmissionReport:
        polls = self._api.poll(partial(self.show_submission, report.id or 0))
        started, show = time.monotonic(), occasionally(self._notify, 15)
        while (latest := next(polls)).state == UploadState.WAITING:
            waited = duration(time.monotonic() - started)
            show(f"Still waiting, after {waited}. Large packages can take minutes to fetch.")
        return latest

    def wait_for_login(self, token_hash: str) -> None:
        """Wait until a login is confirmed in a browser, or has expired."""
        states = self._api.poll(partial(self.login_state, token_hash))
        next(state for state in states if not state.waiting)

    def check_uploads(self, tournament: str) -> None:
        self.retry(tournament)
        self._wait_for_all_checks()

    def play_matches(self, tournament: str, bot: str | None, show: ProgressCallback) -> None:
        self._follow(tournament, bot, show)

    def play_all(
        self,
        tournament: str,
        games: int | None,
        show: ProgressCallback,
        *,
        jobs: int | None = None,
        here: bool = False,
        cluster_address: Address | None = None,
    ) -> RunReport:
        started = time.monotonic()
        before = self.run(tournament, games)
        self._wait_for_all_checks()
        after = self._follow(tournament, None, show)
        if after.matches_failed:
            raise PlatformError(
                f"{plural(after.matches_failed, 'match', 'matches')} could not be played, through "
                "no fault of any bot.",
                Remedy.SEE_STATUS,
            )
        return RunReport(
            tournament=self.show_tournament(tournament).name,
            matches=max(after.matches_done - before.matches_done, 0),
            games=max(after.games_done - before.games_done, 0),
            seconds=round(time.monotonic() - started, 3),
            progress=after,
        )

    def _follow(self, tournament: str, bot: str | None, show: ProgressCallback) -> Progress:
        """Wait until the tournament, or one bot in it, has no match left to play."""
        polls = self._api.poll(partial(self.progress, tournament, bot))
        while True:
            progress = next(polls)
            show(progress.games_done, progress.games)
            if not progress.waiting and (bot or not progress.settling):
                return progress

    def _wait_for_all_checks(self) -> None:
        self._mention_idle_server()
        next(status for status in self._api.poll(self.status) if not status.submissions_waiting)

    def _mention_idle_server(self) -> None:
        status = next(self._api.poll(self.status))
        if status.needs_workers and not status.workers:
            self._notify("No worker is alive just now. Tell the organiser if this takes long.")


def _fit_for_a_query(upload: Upload) -> Upload:
    note = None if upload.note is None else clean_note(upload.note)
    return replace(upload, name=printable(upload.name[: 2 * MAX_NAME]), note=note)
