"""Users, their tokens, and what an import of a roster understood and did."""

import json
from collections.abc import Mapping
from typing import TextIO

from referee.cli.output import print_filled_columns, say, warn
from referee.cli.remedies import flag_for
from referee.contest.membership import UserRole
from referee.contest.people.import_text import added_users, describe_import, token_rows, tokens_csv
from referee.contest.people.reports import RosterReport, UserReport, Users
from referee.contest.person import Person


def print_users(report: Users) -> None:
    print_filled_columns([_cells(user, user.person or Person()) for user in report.users])


def _cells(user: UserReport, person: Person) -> dict[str, str]:
    role = "staff" if user.role is UserRole.STUDENT else user.role
    return {
        "User": user.name if user.is_student else f"{user.name} ({role})",
        "Login or email": person.login or person.email,
        "Id": person.student_id or person.canvas_id,
        "Team": user.team or "",
        "Bots": ", ".join(user.bots) or "none",
        "Token": "revoked" if user.revoked else "valid",
    }


def write_tokens(
    stream: TextIO, report: RosterReport, tokens: Mapping[str, str], as_json: bool
) -> None:
    rows = token_rows(added_users(report), tokens)
    if as_json:
        print(json.dumps({"users": rows} | report.model_dump()), file=stream)
    else:
        stream.write(tokens_csv(rows))
    stream.flush()


def print_import(report: RosterReport, stderr: bool) -> None:
    for line in describe_import(report):
        say(line, stderr=stderr)
    for warning in report.warnings:
        field = report.warning_fields.get(warning)
        warn(f"{warning} To change that, give {flag_for(field)}." if field else warning)
