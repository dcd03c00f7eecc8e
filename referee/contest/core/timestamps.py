"""Times are stored as whole seconds since 1970, and reported as datetimes in UTC."""

from datetime import UTC, datetime


def to_datetime(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def format_utc(seconds: int) -> str:
    return f"{to_datetime(seconds):%Y-%m-%d %H:%M} UTC"
