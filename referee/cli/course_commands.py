"""`arena course`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from referee.cli import context, output
from referee.cli.options import Course, Json, group
from referee.cli.tournament_flags import TIME_HELP
from referee.common.errors import InputError
from referee.common.text import plural, some_names
from referee.common.times import read_deadline

if TYPE_CHECKING:
    from referee.contest.core.reports import Announcements
    from referee.contest.courses.reports import Courses

app = group("Keep classes and terms apart, invite people, and make announcements.")

Name = Annotated[str, Argument(metavar="NAME")]


@app.command()
def create(name: Name, as_json: Json = False) -> None:
    """Create a course, with its own students, teams, staff and tournaments."""
    report = context.organiser_service().create_course(name)
    output.print_report(
        report,
        as_json,
        f"{report.name} is created. Name it with --course, in `arena users import` and in "
        "`arena tournament create`.",
    )


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List the courses."""
    output.print_report(context.service().list_courses(), as_json, _print_courses)


@app.command()
def archive(name: Name, as_json: Json = False) -> None:
    """Archive a course. It can then be read, and takes no bots and no changes."""
    report = context.organiser_service().archive_course(name)
    output.print_report(report, as_json, f"{report.name} is archived.")


@app.command()
def restore(name: Name, as_json: Json = False) -> None:
    """Take a course out of the archive."""
    report = context.organiser_service().archive_course(name, archived=False)
    output.print_report(report, as_json, f"{report.name} takes bots and changes again.")


@app.command()
def invite(
    domain: Annotated[
        str | None, Option(metavar="D", help="Only for those who prove an email there.")
    ] = None,
    expires: Annotated[
        str | None, Option(metavar="TIME", help=f"{TIME_HELP}  [default: in 14 days]")
    ] = None,
    end: Annotated[bool, Option("--end", help="Make none, and stop all from working.")] = False,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Print a link by which people join as students. It cannot be shown again."""
    if end and (domain or expires):
        raise InputError("--end ends all invitations, so it takes no --domain or --expires.")
    arena = context.organiser_service()
    if end:
        ended = arena.end_invitations(course)
        output.print_report(ended, as_json, f"Ended {plural(ended.ended, 'invitation')}.")
        return
    site = context.site_address()
    report = arena.invite(domain, read_deadline(expires) if expires else None, course)
    output.print_report(report, as_json, site + report.path, {"url": site + report.path})
    whom = f"Anyone with an email at {report.domain}" if report.domain else "Anyone"
    output.notify(f"{whom} can join by it until {output.local_time(report.expires)}.")


@app.command()
def announce(
    text: Annotated[str, Argument(help="In Markdown.")],
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Show a text on the course's pages. A server that has mail set up also mails it."""
    report = context.organiser_service().announce(text, course)
    output.print_report(report, as_json, f"Announcement {report.id} is on the site.")


@app.command()
def announcements(
    delete: Annotated[int | None, Option(metavar="N", help="First delete this one.")] = None,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """List the course's announcements, newest first."""
    arena = context.service() if delete is None else context.organiser_service()
    if delete is not None:
        arena.delete_announcement(delete, course)
    output.print_report(arena.list_announcements(course), as_json, _print_announcements)


def _print_courses(report: "Courses") -> None:
    output.print_filled_columns(
        [
            {
                "Course": each.name,
                "State": "archived" if each.archived else "",
                "You are": each.role or "",
                "Tournaments": some_names(each.tournaments) or "none",
            }
            for each in report.courses
        ]
    )


def _print_announcements(report: "Announcements") -> None:
    for each in report.announcements:
        author = f", by {each.author}" if each.author else ""
        output.say(f"{each.id}. {output.local_time(each.time)}{author}", "bold")
        output.say(f"{each.text}\n")
    if not report.announcements:
        output.say("There are no announcements.")
