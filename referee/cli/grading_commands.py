"""Commands that grade a class: its hand-ins, its record, its final and its grades."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from referee.cli import (
    confirmation,
    context,
    output,
    progress,
    show_grading,
    show_setup,
    show_standings,
)
from referee.cli.marks_commands import marks_by
from referee.cli.options import (
    BotName,
    Course,
    Jobs,
    Json,
    MaybeTournament,
    Sandbox,
    TournamentName,
    Yes,
    group,
)
from referee.common.errors import InputError
from referee.common.limits import DEFAULT_FINAL_PRECISION, DEFAULT_RECORD_ROWS
from referee.common.settings import DEFAULT_FINAL, DEFAULT_TOURNAMENT

if TYPE_CHECKING:
    from referee.contest.tournaments.reports import TournamentReport
    from referee.service.interface import Service

app = group()

_RESUMABLE = "Stopped. Run it again to go on from here."

NoPlay = Annotated[bool, Option("--no-play", help="Only check and enter them.")]
Limit = Annotated[int, Option(metavar="N", help="How many of the newest to list.")]


@app.command("submit-all")
def submit_all(
    path: Annotated[
        Path, Argument(help="A course system's download, as a folder, a zip or a tar.")
    ],
    no_play: NoPlay = False,
    retry: Annotated[
        bool, Option("--retry", help="Check again those that an earlier run rejected.")
    ] = False,
    zone: Annotated[
        str | None,
        Option(metavar="NAME", help="The time zone of its times.  [default: the deadline's]"),
    ] = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Enter each hand-in under its student. Running it again changes nothing."""
    from referee.common.times import read_zone
    from referee.service.submit_all import submit_all

    time_zone = read_zone(zone) if zone else None
    arena = context.organiser_service(sandbox)
    with progress.progress_bar(_RESUMABLE, "students") as show:
        report = submit_all(arena, tournament, path, retry, show, time_zone)
    try:
        if report.entered and not no_play:
            _play_what_is_missing(arena, tournament)
    finally:
        output.print_report(report, as_json, show_grading.print_hand_ins)


def _play_what_is_missing(arena: "Service", tournament: str) -> None:
    with progress.progress_bar(progress.MATCHES_STOPPED) as show:
        arena.play_all(tournament, None, show)


@app.command()
def submissions(
    user: Annotated[
        str | None, Option(metavar="NAME", help="Only theirs and their team's, with whole reasons.")
    ] = None,
    limit: Limit = DEFAULT_RECORD_ROWS,
    tournament: MaybeTournament = None,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """List every attempt to enter a bot: who, when, and how it ended."""
    report = context.service().list_submissions(tournament, user, limit, course)
    output.print_report(report, as_json, lambda _: show_grading.print_attempts(report, bool(user)))


@app.command()
def actions(
    limit: Limit = DEFAULT_RECORD_ROWS,
    tournament: MaybeTournament = None,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """List what organisers and assistants have done."""
    report = context.organiser_service().list_actions(tournament, limit, course)
    output.print_report(report, as_json, show_grading.print_actions)


@app.command()
def reject(
    number: Annotated[int, Argument(help="The submission's, as `arena status` shows it.")],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Give up an upload that cannot be checked, so that its tournament can be closed."""
    report = confirmation.after_asking(
        partial(context.organiser_service().reject_upload, number), yes
    )
    output.print_report(report, as_json, f"Rejected {report.name}.")


@app.command()
def regrade(
    user: Annotated[
        str | None, Option(metavar="NAME", help="Only theirs and their team's.")
    ] = None,
    no_play: NoPlay = False,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Check rejected uploads again, as after a limit was raised. Each keeps its time."""
    arena = context.organiser_service(sandbox)
    report = arena.regrade(tournament, user)
    with progress.progress_bar(progress.MATCHES_STOPPED, "uploads") as show:
        report.submissions = arena.wait_for_checks(report.submissions, show)
    try:
        if any(each.is_entered for each in report.submissions) and not no_play:
            _play_what_is_missing(arena, tournament)
    finally:
        output.print_report(report, as_json, show_grading.print_regraded)


@app.command()
def rematch(
    bot: BotName,
    yes: Yes = False,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Play a bot's games again, on the same deals. The record and the export say so."""
    arena = context.organiser_service(sandbox)
    # It asks only at a terminal, so a script needs no --yes.
    unasked = yes or not confirmation.is_interactive()
    report = confirmation.after_asking(partial(arena.rematch, tournament, bot), unasked)
    _play_what_is_missing(arena, tournament)
    output.print_report(
        arena.standings(tournament),
        as_json,
        show_standings.print_standings,
        {"rematch": report.model_dump(mode="json")},
    )


@app.command()
def final(
    copy: Annotated[str, Argument(metavar="[COPY]", help="The final's name.")] = DEFAULT_FINAL,
    precision: Annotated[
        float | None,
        Option(
            metavar="ELO",
            help=f"Play until each rating is within ± ELO.  [default: {DEFAULT_FINAL_PRECISION}]",
        ),
    ] = None,
    yes: Yes = False,
    jobs: Jobs = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Close a tournament, and play its entries on fresh deals, for the grades.

    It first checks the uploads that wait. The final is hidden, and is verified at the end. Run
    again, it goes on where it stopped.
    """
    from referee.play.match.pool import check_jobs

    check_jobs(jobs)
    arena = context.organiser_service(sandbox, jobs)

    def start(confirmed: bool) -> "TournamentReport":
        if confirmed:
            arena.check_uploads(tournament)
        return arena.start_final(tournament, copy, precision, confirmed)

    started = confirmation.after_asking(start, yes)
    output.notify(f"The seed of {started.name} has the hash {started.seed_hash}.")
    show_setup.warn_of_shown_owners(started, arena.list_tournaments(started.course))
    show_standings.print_forecast(arena.standings(started.name), started)
    with progress.progress_bar(_RESUMABLE) as show:
        arena.play_all(started.name, None, show, jobs=jobs)
    with progress.progress_bar(_RESUMABLE, "games verified") as show:
        verification = arena.verify(started.name, show)
    report = arena.show_tournament(started.name)

    def show_result(report: "TournamentReport") -> None:
        show_setup.print_verification(verification)
        if verification.ok:
            show_grading.print_after_final(report, arena.standings(report.name).precision)

    output.print_report(
        report, as_json, show_result, {"verification": verification.model_dump(mode="json")}
    )
    raise typer.Exit(0 if verification.ok else 1)


@app.command()
def grades(
    as_csv: Annotated[bool, Option("--csv", help="Print CSV, for a course system.")] = False,
    provisional: Annotated[
        bool, Option("--provisional", help="Print the CSV even if the grades are not final.")
    ] = False,
    column: Annotated[
        str | None, Option(metavar="HEADING", help="Add the assignment's column, empty.")
    ] = None,
    marks: Annotated[
        Path | None, Option(metavar="FILE", help="Fill the assignment's column from this rubric.")
    ] = None,
    all_columns: Annotated[
        bool, Option("--all-columns", help="Add all the roster's columns, with its old marks.")
    ] = False,
    no_marks: Annotated[
        bool, Option("--no-marks", help="Leave the roster's old marks out, as is the default.")
    ] = False,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Show a row for each student, entered or not."""
    from arena_sdk._text import suggest
    from referee.contest.grades.file_layout import lay_out
    from referee.contest.grades.grades_csv import column_for, grades_csv

    if as_csv and as_json:
        raise InputError("Choose one of --csv and --json.")
    if all_columns and no_marks:
        raise InputError("Choose one of --all-columns and --no-marks.")
    if not as_csv and (all_columns or column is not None):
        raise InputError("--column and --all-columns go with --csv.")
    if marks and not as_csv:
        raise InputError("--marks goes with --csv. To only look at them: arena marks show FILE")
    report = context.organiser_service().grades(tournament)
    marking = marks_by(marks, report).marking if marks else None
    column = column_for(column, marking)
    if as_csv:
        sys.stdout.buffer.write(
            grades_csv(
                report,
                provisional=provisional,
                column=column,
                all_columns=all_columns,
                marking=marking,
            )
        )
    else:
        output.print_report(report, as_json, show_grading.print_grades)
    if not report.students:
        output.notify("There are no students. To add them: arena users import FILE")
    if report.provisional:
        output.warn("\n".join(["These grades are provisional.", *report.provisional]))
    if as_csv:
        layout = lay_out(report, column, all_columns=all_columns)
        if layout.warning:
            output.warn(layout.warning)
        if column and layout.marks not in report.columns:
            hint = suggest(column, (c for c in report.columns if c not in report.id_columns))
            output.notify(f"The roster has no column {column}, so it is a new one. {hint}")


@app.command()
def sources(
    folder: Annotated[Path, Argument(metavar="DIR")],
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Write each entry's code into a folder of its own. The house bots are left out."""
    from referee.service.source_folders import write_sources

    report = write_sources(context.organiser_service(), tournament, folder)
    output.print_report(report, as_json, show_grading.print_sources)


@app.command()
def integrity(tournament: TournamentName = DEFAULT_TOURNAMENT, as_json: Json = False) -> None:
    """Look for copied code, copied play and thrown games. It changes nothing."""
    report = context.organiser_service().integrity(tournament)
    output.print_report(report, as_json, show_grading.print_integrity)
