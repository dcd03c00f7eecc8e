"""Users, their tokens, and what an import of a roster understood and did."""

import csv
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TextIO

from referee.accounts.reports import RosterReport, UserReport
from referee.cli.output import print_filled_columns, say, warn
from referee.people import Person
from referee.text import plural, some_names, some_people, spreadsheet_safe

_FIELDS = {
    "user_name": "Users' names",
    "name": "Name",
    "first_name": "First name",
    "last_name": "Last name",
    "login": "Login",
    "email": "Email",
    "student_id": "Id",
    "canvas_id": "Canvas id",
    "role": "Role",
    "team": "Team",
}
_ROWS_SHOWN = 50


def print_users(users: Sequence[UserReport]) -> None:
    print_filled_columns([_cells(user, user.person or Person()) for user in users])


def _cells(user: UserReport, person: Person) -> dict[str, str]:
    role = " (organiser)" if user.organiser else " (staff)" * bool(person.staff)
    return {
        "User": user.name + role,
        "Login or email": person.login or person.email,
        "Id": person.student_id or person.canvas_id,
        "Team": user.team or "",
        "Bots": ", ".join(user.bots) or "none",
        "Token": "revoked" if user.revoked else "valid",
    }


def write_tokens(
    stream: TextIO, report: RosterReport, tokens: Mapping[str, str], as_json: bool
) -> None:
    """A roster with no emails may have logins to send them to."""
    has_logins = any(user.login not in ("", user.name) for user in report.added)
    rows = [
        {"name": user.name, "token": tokens.get(user.name), "email": user.email}
        | ({"login": user.login} if has_logins else {})
        for user in report.added
    ]
    if as_json:
        print(json.dumps({"users": rows} | report.model_dump()), file=stream)
    else:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(["name", "token", "email", *["login"] * has_logins])
        writer.writerows([spreadsheet_safe(cell or "") for cell in row.values()] for row in rows)
    stream.flush()


def print_import(report: RosterReport, stderr: bool) -> None:
    for line in (*_understood(report), *_done(report)):
        say(line, stderr=stderr)
    if report.encoding_guessed:
        warn(
            f"{report.encoding} is a guess. If the names with accents look wrong, import it again "
            "with --encoding: cp1250 for Central Europe, cp1251 for Cyrillic, or another."
        )
    for warning in report.warnings:
        warn(warning)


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
