"""Entering a course system's download, through either form of the service."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, TypeVar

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

T = TypeVar("T")
# Work that stops for checks: it yields an upload that waits, and is sent how its check ended.
_Checking: TypeAlias = Generator[SubmissionReport, SubmissionReport, T]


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
        groups = defaultdict[tuple[str, str], list[tuple[UserReport, list[HandIn]]]](list)
        for user, own in matched.values():
            groups[group_of(user)].append((user, own))
        _side_by_side(service, list(map(batch.enter_group, groups.values())), show)
    return batch.finish(users, [hand_in.path for hand_in in hand_ins])


def _side_by_side(
    service: Service, groups: Sequence[_Checking[None]], show: ProgressCallback
) -> None:
    """Store an upload of each group, wait for all their checks, and so on until none has more."""
    waiting = {group: upload for group in groups if (upload := next(group, None))}
    while waiting:
        outcomes = service.wait_for_checks(list(waiting.values()), show)
        checked, waiting = zip(waiting, outcomes, strict=True), {}
        for group, outcome in checked:
            with suppress(StopIteration):
                waiting[group] = group.send(outcome)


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

    def enter_group(self, members: Iterable[tuple[UserReport, list[HandIn]]]) -> _Checking[None]:
        """Enter a team's hand-ins one after another, since each outcome bears on the next."""
        for user, hand_ins in members:
            yield from self._enter_all(user, hand_ins)

    def _enter_all(self, user: UserReport, hand_ins: Sequence[HandIn]) -> _Checking[None]:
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
                yield from self._enter(
                    hand_in, user, upload, self._history.settled(upload, digests, self._retry)
                )
            except Unmatched as error:
                self.leave_unmatched(hand_in, str(error))

    def _enter(
        self, hand_in: HandIn, user: UserReport, upload: Upload, earlier: SubmissionReport | None
    ) -> _Checking[None]:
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
            # It may be large, and a whole class waits here at once.
            del bundle
            if outcome.state == UploadState.WAITING:
                outcome = yield outcome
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

    def finish(self, users: list[UserReport], paths: Sequence[str]) -> HandIns:
        """Complete the report, with the hand-ins in the order of `paths`."""
        order = {path: index for index, path in enumerate(paths)}
        for reports in (self.report.entered, self.report.rejected):
            reports.sort(key=lambda report: order[report.path])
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
            return self._service.submit(self._tournament.name, upload, bundle)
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
