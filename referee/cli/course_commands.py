"""Commands for a course: its hand-ins, its record and its grades."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.cli.options import Json, MaybeTournament, Sandbox, TournamentName, group
from referee.errors import InputError
from referee.limits import DEFAULT_RECORD_ROWS
from referee.settings import DEFAULT_TOURNAMENT
from referee.text import plural, some_names

app = group()

Limit = Annotated[int, Option(metavar="N", help="How many of the newest to list.")]


@app.command("submit-all")
def submit_all(
    path: Annotated[Path, Argument(help="A course system's download, as a folder or a zip.")],
    no_play: Annotated[bool, Option("--no-play", help="Only check and enter them.")] = False,
    retry: Annotated[
        bool, Option("--retry", help="Check again those that an earlier run rejected.")
    ] = False,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Enter each hand-in under its student. Running it again changes nothing."""
    from referee.cli import context, output, progress, show_course
    from referee.service.submit_all import submit_all

    arena = context.organiser_service(sandbox)
    with progress.progress_bar("Stopped. Run it again to go on from here.", "hand-ins") as show:
        report = submit_all(arena, tournament, path, retry, show)
    try:
        if report.entered and not no_play:
            with progress.progress_bar(progress.MATCHES_STOPPED) as show:
                arena.run(tournament, None, show)
    finally:
        output.print_json(report) if as_json else show_course.print_hand_ins(report)


@app.command()
def submissions(
    user: Annotated[
        str | None, Option(metavar="NAME", help="Only theirs and their team's, with whole reasons.")
    ] = None,
    limit: Limit = DEFAULT_RECORD_ROWS,
    tournament: MaybeTournament = None,
    as_json: Json = False,
) -> None:
    """List every attempt to enter a bot: who, when, and how it ended."""
    from referee.cli import context, output, show_course

    report = context.service().attempts(tournament, user, limit)
    return output.print_json(report) if as_json else show_course.print_attempts(report, bool(user))


@app.command()
def actions(
    limit: Limit = DEFAULT_RECORD_ROWS, tournament: MaybeTournament = None, as_json: Json = False
) -> None:
    """List what organisers have done."""
    from referee.cli import context, output, show_course

    report = context.organiser_service().actions(tournament, limit)
    return output.print_json(report) if as_json else show_course.print_actions(report)


@app.command()
def grades(
    as_csv: Annotated[bool, Option("--csv", help="Print CSV, with the roster's columns.")] = False,
    no_marks: Annotated[
        bool, Option("--no-marks", help="Leave the roster's columns of marks out of the CSV.")
    ] = False,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Show a row for each student, entered or not."""
    from referee.cli import context, output, show_course
    from referee.course.grades_csv import grades_csv

    if as_csv and as_json:
        raise InputError("Choose one of --csv and --json.")
    report = context.organiser_service().grades(tournament)
    if as_json:
        output.print_json(report)
    elif as_csv:
        sys.stdout.buffer.write(grades_csv(report, with_marks=not no_marks))
    else:
        show_course.print_grades(report)
    if not report.students:
        output.notify("There are no students. To add them: arena users import FILE")
    if report.matches_left:
        left = plural(report.matches_left, "match", "matches")
        output.warn(f"With {left} still to play, these ratings will change.")
    if as_csv and report.mark_columns and not no_marks:
        output.warn(
            "These columns hold the marks as they were when the roster was imported: "
            f"{some_names(report.mark_columns, 5)}.\nBefore you upload the file, delete those that "
            "you do not fill in, or use --no-marks."
        )


@app.command()
def sources(
    folder: Annotated[Path, Argument(metavar="DIR")],
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Write each entry's code into a folder of its own. The house bots are left out."""
    from referee.cli import context, output
    from referee.service.source_folders import write_sources

    report = write_sources(context.organiser_service(), tournament, folder)
    if as_json:
        return output.print_json(report)
    output.print_filled_columns(
        [
            {"Folder": each.folder, ">Version": str(each.version), "Owner": each.owner or ""}
            for each in report.sources
        ]
    )
    return output.notify(f"Wrote {plural(len(report.sources), 'folder')}.")


@app.command()
def integrity(tournament: TournamentName = DEFAULT_TOURNAMENT, as_json: Json = False) -> None:
    """Look for copied code, copied play and thrown games. It changes nothing."""
    from referee.cli import context, output, show_course

    report = context.organiser_service().integrity(tournament)
    return output.print_json(report) if as_json else show_course.print_integrity(report)
