"""Times are stored as whole seconds since 1970, and reported as datetimes in UTC."""

from datetime import UTC, datetime


def to_datetime(seconds: int | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
