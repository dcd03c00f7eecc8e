"""Entering a course system's download, through either form of the service."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from referee.common.errors import Forbidden, InputError, Rejected, Remedy
from referee.common.limits import MAX_LIMIT, Limits
from referee.common.text import ProgressCallback
from referee.contest.hand_ins.bot import bot_in, digest_of
from referee.contest.hand_ins.download import open_download
from referee.contest.hand_ins.finding import HandIn, find_hand_ins
from referee.contest.hand_ins.history import HandInHistory, group_of
from referee.contest.hand_ins.owners import Owners, Unmatched
from referee.contest.hand_ins.reports import HandInReport, HandIns
from referee.contest.people.reports import UserReport
from referee.contest.submissions.reports import SubmissionReport, Upload
from referee.contest.upload_state import UploadState
from referee.play.bundle.bundle import Bundle
from referee.service.interface import Service


def submit_all(
    service: Service, tournament: str, path: Path, retry: bool, show: ProgressCallback
) -> HandIns:
    """Enter each student's hand-in, unless an earlier run has dealt with it and with none since.

    With `retry`, those that were rejected are checked again.
    """
    if not (users := service.list_users(None).users):
        raise InputError("There are no users to match it to.", Remedy.IMPORT_ROSTER)
    owners = Owners(users)
    with open_download(path) as files:
        if not (hand_ins := find_hand_ins(files, owners.is_user)):
            raise InputError(f"{path} has no files in it.")
        batch = _Batch(service, tournament, users, retry)
        # A student may have more than one, under different names.
        matched: dict[str, tuple[UserReport, list[HandIn]]] = {}
        for hand_in in hand_ins:
            try:
                user = owners.owner_of(hand_in)
            except Unmatched as error:
                batch.leave_unmatched(hand_in, str(error))
            else:
                matched.setdefault(user.name, (user, []))[1].append(hand_in)
        for done, (user, own) in enumerate(matched.values()):
            show(done, len(matched))
            batch.enter_all(user, own)
    return batch.finish(users)


class _Batch:
    def __init__(
        self, service: Service, tournament: str, users: Sequence[UserReport], retry: bool
    ) -> None:
        self._service = service
        self._tournament = service.show_tournament(tournament)
        self._limits = Limits().override(self._tournament.limits)
        self._retry = retry
        self.report = HandIns(tournament=self._tournament.name)
        attempts = service.list_submissions(tournament, None, MAX_LIMIT).submissions
        self._history = HandInHistory(attempts, users)
        # For each team, or user in none: the path of the hand-in that it has entered, and its bot.
        self._entered: dict[tuple[str, str], tuple[str, str]] = {}
        self._handed_in: set[tuple[str, str]] = set()

    def leave_unmatched(self, hand_in: HandIn, reason: str) -> None:
        self.report.unmatched.append(
            HandInReport(path=hand_in.path, late=hand_in.late, reason=reason)
        )

    def enter_all(self, user: UserReport, hand_ins: Sequence[HandIn]) -> None:
        self._handed_in.add(group_of(user))
        digests = [digest_of(hand_in, self._limits) for hand_in in hand_ins]
        for hand_in, digest in zip(hand_ins, digests, strict=True):
            upload = Upload(
                "",
                owner=user.name,
                hand_in=digest,
                marked_late=hand_in.late,
                hand_in_number=hand_in.number or None,
            )
            try:
                self._enter(
                    hand_in, user, upload, self._history.settled(upload, digests, self._retry)
                )
            except Unmatched as error:
                self.leave_unmatched(hand_in, str(error))

    def _enter(
        self, hand_in: HandIn, user: UserReport, upload: Upload, earlier: SubmissionReport | None
    ) -> None:
        """Raises `Unmatched` if their team has entered another bot from this download."""
        try:
            bundle = bot_in(hand_in, self._limits)
        except (Rejected, InputError) as error:
            outcome = earlier or self._reject(upload, str(error))
        else:
            path, digest = self._entered.get(group_of(user), ("", bundle.digest))
            if digest != bundle.digest:
                raise Unmatched(f"{user.team or user.name} also handed in {path}, which differs.")
            outcome = earlier or self._submit(replace(upload, name=bundle.name), bundle)
            if outcome.is_entered:
                self._entered.setdefault(group_of(user), (hand_in.path, digest))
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
            and group_of(user) not in self._handed_in
            and entered.isdisjoint(user.bots)
        ]
        return self.report

    def _submit(self, upload: Upload, bundle: Bundle) -> SubmissionReport:
        self._require_open()
        try:
            stored = self._service.submit(self._tournament.name, upload, bundle)
            return self._service.wait_for_check(stored)
        except (InputError, Forbidden, Rejected) as error:
            return self._rejection(str(error))

    def _reject(self, upload: Upload, reason: str) -> SubmissionReport:
        self._require_open()
        self._service.record_rejection(self._tournament.name, upload, reason)
        return self._rejection(reason)

    def _rejection(self, reason: str) -> SubmissionReport:
        name = self._tournament.name
        return SubmissionReport(tournament=name, name="", state=UploadState.REJECTED, reason=reason)

    def _require_open(self) -> None:
        if self._tournament.closed:
            raise InputError(f"{self._tournament.name} is closed, so its entries are fixed.")
