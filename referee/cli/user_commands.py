"""`arena users`."""

import os
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from referee.cli import confirmation, context, output, show_users
from referee.cli.options import Course, Json, MaybeTournament, Yes, group
from referee.common.errors import InputError
from referee.common.text import plural, printable
from referee.contest.membership import UserRole

if TYPE_CHECKING:
    from referee.contest.people.reports import RosterReport

app = group("Add users, import a roster, and manage teams and tokens.")

User = Annotated[str, Argument(metavar="NAME", help="A name, a login, an id or an email.")]
Name = Annotated[str, Argument(metavar="NAME")]
RoleOption = Annotated[
    UserRole | None,
    Option(case_sensitive=False, help="An assistant sees the class, and gives extensions."),
]
Email = Annotated[str | None, Option(metavar="E", help="By which they can log in with no token.")]


@app.command()
def add(
    name: Name,
    role: RoleOption = None,
    organiser: Annotated[bool, Option("--organiser", help="Short for --role organiser.")] = False,
    email: Email = None,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Add a user and print their token, which cannot be shown again."""
    report = context.organiser_service().add_user(name, organiser, role, email, course)
    output.print_report(report, as_json, report.token)


@app.command()
def edit(
    name: User,
    role: RoleOption = None,
    email: Email = None,
    login: Annotated[
        str | None, Option(metavar="L", help="That of their university account.")
    ] = None,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Change a user's role, email or login. An empty text removes an email or a login."""
    if role is email is login is None:
        raise InputError("Say what to change, with --role, --email or --login.")
    report = context.organiser_service().edit_user(name, role, email, login, course)
    output.print_report(report, as_json, f"Saved. {report.name} is {report.role.with_article}.")


@app.command("import")
def import_roster(
    roster: Annotated[Path, Argument(help="A CSV file or a workbook.")],
    column: Annotated[
        str | None, Option(metavar="C", help="The heading or number of the names, if not plain.")
    ] = None,
    team_column: Annotated[
        str | None, Option(metavar="C", help="The heading or number of the teams.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="E", help="Such as cp1250, for a file that is not UTF-8.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="Of a workbook.")] = None,
    has_heading: Annotated[
        bool | None, Option("--heading/--no-heading", help="Whether it has one, if not plain.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what it would do.")] = False,
    out: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write the tokens to a new file."),
    ] = None,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Add a roster's new people, and print their tokens as CSV. Known users are updated."""
    from referee.contest.people.roster_file import RosterFile, read_file
    from referee.service.user_import import import_users

    file = RosterFile(
        data=read_file(roster),
        filename=printable(str(roster)),
        column=column,
        team_column=team_column,
        encoding=encoding,
        sheet=sheet,
        has_heading=has_heading,
    )
    if out and os.path.lexists(out):
        raise InputError(
            f"{out} exists, and may hold tokens that cannot be shown again. Name another."
        )

    def deliver(report: "RosterReport", tokens: dict[str, str]) -> None:
        with output.writing(out, private=True) if out else nullcontext(sys.stdout) as stream:
            show_users.write_tokens(stream, report, tokens, as_json)

    arena = context.organiser_service()
    report = (
        arena.import_roster(file, course) if dry_run else import_users(arena, file, deliver, course)
    )
    if dry_run and as_json:
        show_users.write_tokens(sys.stdout, report, {}, as_json)
    show_users.print_import(report, stderr=as_json or not dry_run)


@app.command("list")
def list_all(
    missing: Annotated[bool, Option("--missing", help="Only those who have not entered.")] = False,
    tournament: MaybeTournament = None,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """List the users, with their bots."""
    report = context.organiser_service().list_users(tournament, course)
    if_empty = (
        "Everyone has entered." if report.users else "There are no users. Try: arena users add NAME"
    )
    if missing:
        report.users = [user for user in report.users if user.is_student and not user.bots]
    output.print_report(report, as_json, show_users.print_users if report.users else if_empty)


@app.command()
def team(
    team: Annotated[str, Argument(metavar="TEAM")],
    members: Annotated[list[str], Argument(metavar="USER...")],
    leave: Annotated[bool, Option("--leave", help="Take them out of the team.")] = False,
    tournament: Annotated[
        str | None,
        Option("--tournament", "-t", metavar="NAME", help="Correct this closed tournament too."),
    ] = None,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Put users in a team. Each may then do all that the owner of any of its bots may."""
    report = context.organiser_service().change_team(team, members, leave, tournament, course)
    if report.unchanged_in:
        output.notify(
            f"The teams of {', '.join(report.unchanged_in)} were fixed at the close, and stay as "
            "they are. To correct those too, add -t NAME."
        )
    output.print_report(
        report, as_json, f"{report.team}: {'; '.join(report.members) or 'nobody is left'}."
    )


@app.command()
def rename(
    old: Annotated[str, Argument(metavar="OLD")],
    new: Annotated[str, Argument(metavar="NEW")],
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Rename a user. Their token, bots and record stay theirs."""
    report = context.organiser_service().rename_user(old, new, course)
    output.print_report(report, as_json, f"{old} is now {report.name}.")


@app.command()
def remove(name: User, yes: Yes = False, course: Course = None, as_json: Json = False) -> None:
    """Remove a user. Their bots stay with their team, or else leave the open tournaments."""
    report = confirmation.after_asking(
        partial(context.organiser_service().remove_user, name, course=course), yes
    )
    output.print_report(report, as_json, f"{report.name} is removed.")


@app.command()
def erase(name: User, yes: Yes = False, course: Course = None, as_json: Json = False) -> None:
    """Delete a person's details and code for good. Their games stay, under no name."""
    act = partial(context.organiser_service().erase_user, name, course=course)
    report = confirmation.after_asking(act, yes)
    output.print_report(
        report,
        as_json,
        f"They are erased, with {plural(report.bots_erased, 'bot')}. Backups, exports and "
        "downloads from before now still have them.",
    )


@app.command()
def revoke(name: User, course: Course = None) -> None:
    """Shut a user out, however they log in, until they get a new token. Their bots stay."""
    context.organiser_service().revoke_token(name, course)
    output.say(f"The token of {name} no longer works, nor does any other way for them to log in.")


@app.command()
def reissue(name: User, course: Course = None, as_json: Json = False) -> None:
    """Print a new token for a user. The old one stops working, and they are logged out."""
    report = context.organiser_service().reissue_token(name, course)
    output.print_report(report, as_json, report.token)
