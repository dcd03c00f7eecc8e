"""What an import of a roster understood and did, in words, and its tokens as a file."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping

from referee.common.text import plural, some_names, some_people, spreadsheet_safe
from referee.contest.people.reports import RosterReport

_FIELDS = {
    "user_name": "Users' names",
    "name": "Name",
    "first_name": "First name",
    "preferred_name": "Preferred name",
    "last_name": "Last name",
    "login": "Login",
    "email": "Email",
    "student_id": "Id",
    "canvas_id": "Canvas id",
    "role": "Role",
    "team": "Team",
}
_ROWS_SHOWN = 50


def describe_import(report: RosterReport) -> list[str]:
    return [*_understood(report), *_done(report)]


def token_rows(
    users: Iterable[tuple[str, str, str]], tokens: Mapping[str, str]
) -> list[dict[str, str | None]]:
    """Make a token file's rows from (name, email, login). Logins can stand in for emails."""
    users = list(users)
    has_logins = any(login not in ("", name) for name, _, login in users)
    return [
        {"name": name, "token": tokens.get(name), "email": email}
        | ({"login": login} if has_logins else {})
        for name, email, login in users
    ]


def added_users(report: RosterReport) -> list[tuple[str, str, str]]:
    """List the users that an import added, in the form that `token_rows` takes."""
    return [(user.name, user.email, user.login) for user in report.added]


def tokens_csv(rows: list[dict[str, str | None]]) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(rows[0] if rows else ["name", "token", "email"])
    writer.writerows([spreadsheet_safe(cell or "") for cell in row.values()] for row in rows)
    return text.getvalue()


def _understood(report: RosterReport) -> Iterator[str]:
    yield f"Read the sheet {report.sheet}." if report.sheet else f"Read as {report.encoding}."
    for field, label in _FIELDS.items():
        if field in report.fields:
            yield f"  {label}: the column {report.fields[field]}"
    if others := [column for column in report.columns if column not in report.fields.values()]:
        yield f"  Also kept: {some_names(others, 8)}"
    if report.accented:
        yield f"Names with accents: {some_people(report.accented)}."
    for row in report.skipped[:_ROWS_SHOWN]:
        yield f"Left out line {row.line} ({row.reason}): {row.text}"
    if (more := len(report.skipped) - _ROWS_SHOWN) > 0:
        yield f"Left out {plural(more, 'more line')}."


def _done(report: RosterReport) -> Iterator[str]:
    added, updated = ("Would add", "Would update") if report.dry_run else ("Added", "Updated")
    names = f": {some_people([user.name for user in report.added])}" if report.added else ""
    yield f"{added} {plural(len(report.added), 'user')}{names}."
    if report.updated:
        yield f"{updated} {plural(len(report.updated), 'user')}:"
        yield from (f"  {user.name}: {'; '.join(user.changes)}" for user in report.updated)
    if report.unchanged:
        yield f"Unchanged: {plural(len(report.unchanged), 'user')}."
    if report.teams:
        yield f"{plural(len(report.teams), 'team')}: {some_people(report.teams)}."
    if report.absent:
        yield f"Not in this roster, and still users: {some_people(report.absent)}."
    if report.dry_run:
        yield "Nothing was changed."
