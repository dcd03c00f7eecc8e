"""Reading the times and the time zones that people type."""

import difflib
import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from referee.common.errors import InputError

MAX_TIME_LENGTH = 100

_OFFSET = r"[+-](?:0\d|1[0-4])(?::?[0-5]\d){0,2}"
# The clock is tried last, so that 2030-01-31-05:00 is a day with an offset.
_TIME = re.compile(
    rf"""
    (?P<day> \d{{4}} -? (?: \d\d-?\d\d | W\d\d(?:-?\d)? ) )
    (?: [^\d+] \s* (?P<clock> \d\d (?: :?\d\d (?P<seconds> :?\d\d (?:[.,]\d+)? )? )? ) )??
    \s* (?P<zone> {_OFFSET} | Z | (?![AP]M\b) [A-Z]{{2}} .* )?
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_ZONE_AS_OFFSET = re.compile(
    r"(?:UTC|GMT)? ?(?P<sign>[+-])(?P<hours>0?\d|1[0-4])"
    r"(?::(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?)?",
    re.IGNORECASE | re.ASCII,
)

# What people mean by the common abbreviations. None is taken as a zone, not even those that the
# zone database has: its EST has no summer time, though people write EST all year.
_ABBREVIATIONS = {
    "AEST AEDT": "Australia/Sydney or Australia/Brisbane",
    "BST": "Europe/London or Asia/Dhaka",
    "CET CEST MET MEZ MESZ": "Europe/Berlin",
    "CT CST CDT": "America/Chicago or Asia/Shanghai",
    "EET EEST": "Europe/Athens",
    "ET EST EDT": "America/New_York",
    "HST": "Pacific/Honolulu",
    "IST": "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
    "JST": "Asia/Tokyo",
    "KST": "Asia/Seoul",
    "MT MST MDT": "America/Denver or America/Phoenix",
    "PT PST PDT": "America/Los_Angeles or Asia/Manila",
    "WET WEST": "Europe/Lisbon",
}


def read_deadline(text: str, zone: tzinfo | None = None) -> datetime:
    """Read a typed deadline, and give the last second that is in time.

    A day alone lasts to its end, and a time without seconds to the end of its minute. `zone` is
    for a text that names none, and None is the machine's zone.
    """
    parts = _TIME.fullmatch(_tidy(text)) if len(text) <= MAX_TIME_LENGTH else None
    if not parts:
        raise _unreadable(text)
    try:
        day = date.fromisoformat(parts["day"].upper())
        clock = time.fromisoformat(parts["clock"] or "23:59:59")
    except ValueError:
        raise _unreadable(text) from None
    if parts["zone"]:
        zone = read_zone(parts["zone"])
    local = datetime.combine(day, clock)
    found = readings(local, zone)
    if not parts["clock"]:
        # A day has one end, even if the clocks change at midnight.
        return max(each for each in found if each.date() <= day)
    if len(found) > 1:
        raise _clocks_change(local, zone, found, with_seconds=bool(parts["seconds"]))
    return found[0] if parts["seconds"] else found[0].replace(second=59)


def readings(local: datetime, zone: tzinfo | None) -> list[datetime]:
    """List the instants that a time on the wall clock can mean, earliest first.

    There are two if the clocks skip that time or repeat it. Each has the fixed offset that the
    zone has at that instant. A `zone` of None is the machine's.
    """
    try:
        instants = {local.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
        shown = [each.astimezone(zone) for each in sorted(instants)]
    except (OverflowError, OSError, ValueError):
        raise InputError(f"{local.date()} is too far from today to be placed in a zone.") from None
    return [_with_fixed_offset(each) for each in shown]


def read_zone(text: str) -> tzinfo:
    """Read a zone's name, or an offset such as +02:00, +0200 or UTC+2."""
    with_colons = re.sub(r"(?<=\d\d)(?=(\d\d){1,2}$)", ":", text.strip())
    offset = _ZONE_AS_OFFSET.fullmatch(with_colons)
    if not offset:
        return find_zone(text)
    size = timedelta(**{unit: int(offset[unit] or 0) for unit in ("hours", "minutes", "seconds")})
    return timezone(-size if offset["sign"] == "-" else size)


def find_zone(name: str) -> ZoneInfo:
    """Find a time zone by its name in any case, such as europe/berlin or UTC."""
    key = "_".join(name[:MAX_TIME_LENGTH].lower().split())
    if key in ("utc", "z"):
        return ZoneInfo("UTC")
    for abbreviations, meant in _ABBREVIATIONS.items():
        if key.upper() in abbreviations.split():
            raise InputError(
                f"{key.upper()} is an abbreviation, which does not say for sure what the time is. "
                f"Write the zone's name, such as {meant}."
            )
    if key in _zone_names():
        return ZoneInfo(_zone_names()[key])
    if similar := _similar_zone(key):
        advice = f"Did you mean {similar}?"
    else:
        advice = "Write a region and a large city, such as Europe/Berlin."
    raise InputError(f"There is no time zone called {name!r:.60}. {advice}")


def offsets_called(abbreviation: str, instant: datetime) -> set[timedelta | None]:
    """List the offsets from UTC that an abbreviation such as CST stands for at that instant."""
    clocks = (instant.astimezone(ZoneInfo(name)) for name in _zone_names().values())
    return {clock.utcoffset() for clock in clocks if clock.tzname() == abbreviation}


@cache
def _zone_names() -> dict[str, str]:
    """Map each zone's name in lower case to its true spelling."""
    # These two are files among the zones, but are not places.
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}


def _similar_zone(key: str) -> str | None:
    """Find the zone whose city is spelt most like the last part of `key`."""
    # The signs of Etc/GMT+2 and its kind are the reverse of what people expect.
    by_city = {
        each.rpartition("/")[2]: name
        for each, name in sorted(_zone_names().items(), reverse=True)
        if "/" in each and not each.startswith("etc/")
    }
    cities = difflib.get_close_matches(key.rpartition("/")[2], by_city, n=1, cutoff=0.75)
    return by_city[cities[0]] if cities else None


def _tidy(text: str) -> str:
    """Make all spaces single, and write 9:00 as 09:00."""
    return re.sub(r" (?=\d:)", " 0", " ".join(text.split()))


def _with_fixed_offset(instant: datetime) -> datetime:
    # Python compares two times of one zone by the wall clock, so a repeated hour's would be equal.
    offset = timezone(instant.utcoffset() or timedelta(), instant.tzname() or "")
    return instant.replace(tzinfo=offset, fold=0)


def _unreadable(text: str) -> InputError:
    return InputError(
        f"Cannot read the deadline {text!r:.60}. Write the year first and use the 24-hour clock, "
        "as in 2030-01-31, 2030-01-31 17:00 or 2030-01-31 17:00 Europe/Berlin."
    )


def _clocks_change(
    local: datetime, zone: tzinfo | None, found: list[datetime], *, with_seconds: bool
) -> InputError:
    timespec = "seconds" if with_seconds else "minutes"
    typed, earlier, later = (each.isoformat(" ", timespec) for each in (local, *found))
    place = zone or "this machine's time zone"
    if found[0].replace(tzinfo=None) == local:
        problem = f"{typed} comes twice in {place}, because the clocks go back."
    else:
        problem = f"{typed} does not exist in {place}, because the clocks go forward."
    return InputError(f"{problem} Write {earlier} for before the change, or {later} for after it.")
