"""Which hand-ins of a download are new, given what earlier runs did with each student's."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TypeAlias

from referee.contest.people.reports import UserReport
from referee.contest.submissions.reports import Attempt, Upload

# "team" or "user", and the name.
Group: TypeAlias = tuple[str, str]


class HandInHistory:
    def __init__(self, attempts: Sequence[Attempt], users: Sequence[UserReport]) -> None:
        """`attempts` are those of one tournament, oldest first."""
        self._groups = {user.name: group_of(user) for user in users}
        # By user, newest first.
        self._hand_ins: defaultdict[str | None, list[Attempt]] = defaultdict(list)
        # By group, newest first.
        self._entered: defaultdict[Group | None, list[Attempt]] = defaultdict(list)
        for attempt in reversed(attempts):
            if attempt.hand_in:
                self._hand_ins[attempt.user].append(attempt)
            if attempt.is_entered:
                self._entered[self._groups.get(attempt.user or "")].append(attempt)

    def settled(
        self, upload: Upload, in_download: Collection[str], *, retry: bool
    ) -> Attempt | None:
        """Find the earlier attempt that stands for this hand-in, or None if it is to be entered.

        `in_download` has the digests of all that the student has in this download. Files that were
        handed in before are new again if something else was handed in since.
        """
        past = self._hand_ins[upload.owner]
        if later := next((a for a in past if a.is_entered and _came_after(a, upload)), None):
            return later
        latest = itertools.takewhile(lambda each: each.hand_in in in_download, past)
        same = next((each for each in latest if each.hand_in == upload.hand_in), None)
        if not same or _came_after(upload, same):
            return None
        entered = self._entered[self._groups[upload.owner or ""]]
        if any(each.id > same.id and each.hand_in not in in_download for each in entered):
            return same
        if same.handed_in and same.handed_in != upload.handed_in and not _came_after(same, upload):
            # Its time is now read in another zone.
            return None
        return same if same.is_entered or (same.state == "rejected" and not retry) else None


def _came_after(one: Attempt | Upload, other: Attempt | Upload) -> bool:
    """Say whether the course system's numbers show that `one` is the later of two hand-ins."""
    if not (one.hand_in_number and other.hand_in_number):
        return False
    # A number that is made from a time says nothing beside one of Canvas's.
    is_same_kind = (one.handed_in is None) == (other.handed_in is None)
    return is_same_kind and one.hand_in_number > other.hand_in_number


def group_of(user: UserReport) -> Group:
    """Give a key that is the same for users who share their bots."""
    return ("team", user.team) if user.team else ("user", user.name)
