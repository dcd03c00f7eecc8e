"""Entering a course system's download, through either form of the service."""

from dataclasses import replace
from pathlib import Path

from referee.accounts.reports import UserReport
from referee.bundle.bundle import Bundle
from referee.course.download import open_download
from referee.course.hand_in_bot import bot_in, digest_of
from referee.course.hand_in_owners import Owners, Unmatched
from referee.course.hand_ins import HandIn, find_hand_ins
from referee.course.reports import HandInReport, HandIns
from referee.errors import Forbidden, InputError, Rejected
from referee.limits import MAX_LIMIT, Limits
from referee.service.interface import Service
from referee.submissions.reports import SubmissionReport, Upload
from referee.text import ProgressCallback


def submit_all(
    service: Service, tournament: str, path: Path, retry: bool, show: ProgressCallback
) -> HandIns:
    """What an earlier run entered is left alone. So is what it rejected, unless `retry` is set."""
    if not (users := service.users(None).users):
        raise InputError("There are no users to match it to. First: arena users import FILE")
    owners = Owners(users)
    with open_download(path) as files:
        if not (hand_ins := find_hand_ins(files, owners.is_user)):
            raise InputError(f"{path} has no files in it.")
        batch = _Batch(service, tournament, retry)
        for done, hand_in in enumerate(hand_ins):
            show(done, len(hand_ins))
            try:
                batch.enter(hand_in, owners.owner_of(hand_in))
            except Unmatched as error:
                unmatched = HandInReport(path=hand_in.path, late=hand_in.late, reason=str(error))
                batch.report.unmatched.append(unmatched)
    return batch.finish(users)


class _Batch:
    def __init__(self, service: Service, tournament: str, retry: bool) -> None:
        self._service = service
        self._tournament = service.tournament(tournament)
        self._limits = Limits.from_json(self._tournament.limits)
        self.report = HandIns(tournament=self._tournament.name)
        self._earlier = {
            (attempt.user, attempt.hand_in): attempt
            for attempt in service.attempts(tournament, None, MAX_LIMIT).submissions
            if attempt.is_entered or (attempt.state == "rejected" and not retry)
        }
        # For each team, or user in none: the path of the hand-in that it has entered, and its bot.
        self._entered: dict[tuple[str, str], tuple[str, str]] = {}
        self._handed_in: set[tuple[str, str]] = set()

    def enter(self, hand_in: HandIn, user: UserReport) -> None:
        """Raises `Unmatched` if their team has entered another bot from this download."""
        self._handed_in.add(_team_or_user(user))
        upload = Upload("", user.name, None, digest_of(hand_in, self._limits), hand_in.late)
        earlier = self._earlier.get((upload.owner, upload.hand_in))
        try:
            bundle = bot_in(hand_in, self._limits)
        except (Rejected, InputError) as error:
            outcome = earlier or self._reject(upload, str(error))
        else:
            path, digest = self._entered.get(_team_or_user(user), ("", bundle.digest))
            if digest != bundle.digest:
                raise Unmatched(f"{user.team or user.name} also handed in {path}, which differs.")
            outcome = earlier or self._submit(replace(upload, name=bundle.name), bundle)
            if outcome.is_entered:
                self._entered.setdefault(_team_or_user(user), (hand_in.path, digest))
        (self.report.entered if outcome.is_entered else self.report.rejected).append(
            HandInReport(
                path=hand_in.path,
                user=user.name,
                bot=outcome.name if outcome.is_entered else None,
                late=hand_in.late,
                reason=outcome.reason,
                repeated=earlier is not None,
            )
        )

    def finish(self, users: list[UserReport]) -> HandIns:
        entered = {entry.name for entry in self._tournament.entries}
        self.report.missing = [
            user.name
            for user in users
            if user.is_student
            and _team_or_user(user) not in self._handed_in
            and entered.isdisjoint(user.bots)
        ]
        return self.report

    def _submit(self, upload: Upload, bundle: Bundle) -> SubmissionReport:
        self._require_open()
        try:
            return self._service.submit(self._tournament.name, upload, bundle)
        except (InputError, Forbidden, Rejected) as error:
            return self._rejection(str(error))

    def _reject(self, upload: Upload, reason: str) -> SubmissionReport:
        self._require_open()
        self._service.record_rejection(self._tournament.name, upload, reason)
        return self._rejection(reason)

    def _rejection(self, reason: str) -> SubmissionReport:
        name = self._tournament.name
        return SubmissionReport(tournament=name, name="", state="rejected", reason=reason)

    def _require_open(self) -> None:
        if self._tournament.closed:
            raise InputError(f"{self._tournament.name} is closed, so its entries are fixed.")


def _team_or_user(user: UserReport) -> tuple[str, str]:
    return ("team", user.team) if user.team else ("user", user.name)
