"""Entering the hand-ins of a download, once it is known whose they are."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import tzinfo
from typing import NamedTuple, TypeAlias

from referee.common.errors import Forbidden, InputError, Rejected
from referee.common.limits import MAX_LIMIT, Limits
from referee.common.text import ProgressCallback
from referee.contest.course_systems.hand_in import HandIn
from referee.contest.hand_ins.bot import bot_in, digest_of
from referee.contest.hand_ins.clock import instant_of
from referee.contest.hand_ins.history import Group, HandInHistory, group_of
from referee.contest.hand_ins.owners import Match
from referee.contest.hand_ins.reports import HandInReport, HandIns
from referee.contest.people.reports import UserReport
from referee.contest.submissions.reports import Attempt, SubmissionReport, Upload
from referee.contest.tournaments.reports import TournamentReport
from referee.contest.upload_state import UploadState
from referee.play.bundle.bundle import Bundle
from referee.service.interface import Service

# Work that stops for checks: it yields an upload that waits, and is sent how its check ended.
_Checking: TypeAlias = Generator[SubmissionReport, SubmissionReport, None]


class _Entered(NamedTuple):
    """The hand-in of this download that a team or a student has entered."""

    match: Match
    bot_digest: str


class _Outcome(NamedTuple):
    match: Match
    upload: Upload
    report: SubmissionReport
    is_repeated: bool


class HandInBatch:
    def __init__(
        self,
        service: Service,
        tournament: TournamentReport,
        users: Sequence[UserReport],
        zone: tzinfo | None,
        *,
        retry: bool,
    ) -> None:
        self._service = service
        self._tournament = tournament
        self._users = {user.name: user for user in users}
        self._zone = zone
        self._retry = retry
        self._limits = Limits().override(tournament.limits)
        self._history = HandInHistory(self._attempts(), users)
        self._entered: dict[Group, _Entered] = {}
        self._outcomes: list[_Outcome] = []
        self._report = HandIns(tournament=tournament.name)

    def enter(self, matches: Sequence[Match], show: ProgressCallback) -> HandIns:
        """Enter the hand-ins, each under the first of its owners, and report on them all."""
        groups = defaultdict[Group, dict[str, list[Match]]](dict)
        for match in sorted(matches, key=_newest_first):
            self._report.unmatched += [self._row(match.hand_in, None, d) for d in match.doubts]
            if match.owners:
                groups[self._group(match)].setdefault(match.owners[0].name, []).append(match)
        _side_by_side(self._service, [self._enter_group(each) for each in groups.values()], show)
        self._report_outcomes()
        entered = {entry.name for entry in self._tournament.entries}
        self._report.missing = [
            user.name
            for user in self._users.values()
            if user.is_student and group_of(user) not in groups and entered.isdisjoint(user.bots)
        ]
        return self._report

    def _enter_group(self, by_member: dict[str, list[Match]]) -> _Checking:
        """Enter a team's hand-ins one after another, since each outcome bears on the next."""
        for name, own in by_member.items():
            if len(own) > 1 and any(each.hand_in.has_unreadable_time for each in own):
                reason = "It is one of several attempts, and their times cannot be read."
                self._report.unmatched += [self._row(each.hand_in, name, reason) for each in own]
            else:
                yield from self._enter_attempts(name, own)

    def _enter_attempts(self, name: str, own: Sequence[Match]) -> _Checking:
        """Try one student's attempts from the newest back, until one is entered."""
        digests = [digest_of(each.hand_in, self._limits) for each in own]
        for index, match in enumerate(own):
            hand_in, entered = match.hand_in, self._entered.get(self._group(match))
            earlier = own[index + 1].hand_in if index + 1 < len(own) else None
            if hand_in.time and entered and entered.match.owners[0].name == name:
                self._pass_over(hand_in, name, "A later attempt is entered.")
            elif earlier and earlier.time and digests[index + 1] == digests[index]:
                self._pass_over(hand_in, name, "The attempt before it has the same files.")
            else:
                upload = Upload(
                    "",
                    owner=name,
                    hand_in=digests[index],
                    marked_late=hand_in.marked_late,
                    hand_in_number=hand_in.order or None,
                    handed_in=instant_of(hand_in, self._zone),
                )
                settled = self._history.settled(upload, digests, retry=self._retry)
                yield from self._enter(match, upload, settled)

    def _enter(self, match: Match, upload: Upload, settled: SubmissionReport | None) -> _Checking:
        """Enter one hand-in, unless an earlier run has `settled` it."""
        try:
            bundle = bot_in(match.hand_in, self._limits)
        except (Rejected, InputError) as error:
            outcome = settled or self._reject(upload, str(error))
        else:
            group = self._group(match)
            first = self._entered.get(group, _Entered(match, bundle.digest))
            if first.bot_digest != bundle.digest:
                reason = f"{group[1]} also handed in {first.match.hand_in.path}, which differs."
                self._report.unmatched.append(self._row(match.hand_in, None, reason))
                return
            outcome = settled or self._submit(replace(upload, name=bundle.name), bundle)
            # It may be large, and a whole class waits here at once.
            del bundle
            if outcome.state == UploadState.WAITING:
                outcome = yield outcome
            if outcome.is_entered:
                self._entered[group] = first
        self._outcomes.append(_Outcome(match, upload, outcome, is_repeated=settled is not None))

    def _submit(self, upload: Upload, bundle: Bundle) -> SubmissionReport:
        require_open(self._tournament)
        try:
            return self._service.submit(self._tournament.name, upload, bundle)
        except (InputError, Forbidden, Rejected) as error:
            return self._rejection(str(error))

    def _reject(self, upload: Upload, reason: str) -> SubmissionReport:
        require_open(self._tournament)
        self._service.record_rejection(self._tournament.name, upload, reason)
        return self._rejection(reason)

    def _rejection(self, reason: str) -> SubmissionReport:
        name = self._tournament.name
        return SubmissionReport(tournament=name, name="", state=UploadState.REJECTED, reason=reason)

    def _pass_over(self, hand_in: HandIn, name: str, reason: str) -> None:
        self._report.passed_over.append(self._row(hand_in, name, reason))

    def _report_outcomes(self) -> None:
        """Give each owner of each hand-in a row. The arena has judged which are late."""
        late = {(each.user, each.hand_in): each.late for each in self._attempts()}
        for match, upload, outcome, is_repeated in self._outcomes:
            for owner in match.owners:
                row = self._row(match.hand_in, owner.name, outcome.reason)
                row.bot = outcome.name if outcome.is_entered else None
                row.late = late.get((upload.owner, upload.hand_in), row.late)
                row.repeated = is_repeated
                (self._report.entered if outcome.is_entered else self._report.rejected).append(row)
        report = self._report
        for rows in (report.entered, report.rejected, report.unmatched, report.passed_over):
            rows.sort(key=lambda row: row.path)

    def _row(self, hand_in: HandIn, name: str | None, reason: str | None) -> HandInReport:
        return HandInReport(
            path=hand_in.path,
            user=name,
            team=self._users[name].team if name else None,
            late=hand_in.marked_late,
            time=instant_of(hand_in, self._zone),
            reason=reason,
        )

    def _group(self, match: Match) -> Group:
        return group_of(self._users[match.owners[0].name])

    def _attempts(self) -> list[Attempt]:
        return self._service.list_submissions(self._tournament.name, None, MAX_LIMIT).submissions


def require_open(tournament: TournamentReport) -> None:
    if tournament.closed:
        raise InputError(f"{tournament.name} is closed, so its entries are fixed.")


def _newest_first(match: Match) -> tuple[int, str]:
    """Sort hand-ins by their times, and those that have none by their paths, after the others."""
    return -match.hand_in.order if match.hand_in.time else 0, match.hand_in.path


def _side_by_side(service: Service, groups: Sequence[_Checking], show: ProgressCallback) -> None:
    """Store an upload of each group, wait for all their checks, and so on until none has more."""
    waiting = {group: upload for group in groups if (upload := next(group, None))}
    while waiting:
        outcomes = service.wait_for_checks(list(waiting.values()), show)
        checked, waiting = zip(waiting, outcomes, strict=True), {}
        for group, outcome in checked:
            with suppress(StopIteration):
                waiting[group] = group.send(outcome)
