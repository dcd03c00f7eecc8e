"""When hand-ins came, where a download gives the times on a clock and names no time zone."""

from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo

from referee.common.errors import InputError
from referee.common.times import offsets_called, readings
from referee.contest.course_systems.hand_in import HandIn
from referee.contest.tournaments.reports import TournamentFacts


def zone_of_deadline(tournament: TournamentFacts) -> tzinfo | None:
    """Give the zone in which the deadline was written. None is this machine's zone.

    Only the deadline's offset is stored. If this machine has the same, its zone is the better
    answer, since that also knows when the clocks change.
    """
    if not tournament.deadline or tournament.deadline_offset is None:
        return None
    offset = timedelta(seconds=tournament.deadline_offset)
    return None if tournament.deadline.astimezone().utcoffset() == offset else timezone(offset)


def instant_of(hand_in: HandIn, zone: tzinfo | None) -> datetime | None:
    """Say when a hand-in came. In an hour that comes twice, the student gets the earlier one."""
    if hand_in.time is None or hand_in.time.tzinfo:
        return hand_in.time
    return readings(hand_in.time, zone)[0]


def require_right_zone(hand_ins: Iterable[HandIn], zone: tzinfo | None, deadline: datetime) -> None:
    """Refuse a zone that the receipt of the hand-in nearest to the deadline shows to be wrong."""
    hinted = [
        (instant, each.zone_hint)
        for each in hand_ins
        if each.zone_hint and (instant := instant_of(each, zone))
    ]
    if not hinted:
        return
    instant, hint = min(hinted, key=lambda each: abs(each[0] - deadline))
    offsets = offsets_called(hint, instant)
    if offsets and instant.utcoffset() not in offsets:
        raise InputError(
            f"The download's receipts say {hint}, but its times would be read in {instant:%Z}. "
            "Give the course's time zone, such as America/New_York.",
            field="zone",
        )
