"""Which hand-ins of a download are new, given what earlier runs did with each student's."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence

from referee.contest.people.reports import UserReport
from referee.contest.submissions.reports import Attempt, Upload


class HandInHistory:
    def __init__(self, attempts: Sequence[Attempt], users: Sequence[UserReport]) -> None:
        """`attempts` are those of one tournament, oldest first."""
        self._groups = {user.name: group_of(user) for user in users}
        # By user, newest first.
        self._hand_ins: defaultdict[str | None, list[Attempt]] = defaultdict(list)
        self._last_entered: dict[tuple[str, str] | None, int] = {}
        for attempt in reversed(attempts):
            if attempt.hand_in:
                self._hand_ins[attempt.user].append(attempt)
            if attempt.is_entered:
                self._last_entered.setdefault(self._groups.get(attempt.user or ""), attempt.id)

    def settled(self, upload: Upload, in_download: Collection[str], retry: bool) -> Attempt | None:
        """Find the earlier attempt that stands for this hand-in, or None if it is to be entered.

        `in_download` has the digests of all that the student has in this download. Files that were
        handed in before are new again if something else was handed in since.
        """
        past, number = self._hand_ins[upload.owner], upload.hand_in_number
        newer = (each for each in past if number and (each.hand_in_number or 0) > number)
        if later := next((each for each in newer if each.is_entered), None):
            return later
        latest = itertools.takewhile(lambda each: each.hand_in in in_download, past)
        same = next((each for each in latest if each.hand_in == upload.hand_in), None)
        if not same or (same.hand_in_number or number or 0) < (number or 0):
            return None
        is_overtaken = self._last_entered.get(self._groups[upload.owner or ""], 0) > same.id
        stands = same.is_entered or is_overtaken or (same.state == "rejected" and not retry)
        return same if stands else None


def group_of(user: UserReport) -> tuple[str, str]:
    """Give a key that is the same for users who share their bots."""
    return ("team", user.team) if user.team else ("user", user.name)
