"""`arena tournament`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from referee.cli import confirmation, context, output, show_setup, show_standings
from referee.cli.options import Course, Json, Yes, group
from referee.cli.remedies import model_fit_command
from referee.cli.tournament_flags import TIME_HELP, with_settings
from referee.common.settings import DEFAULT_TOURNAMENT
from referee.common.text import plural
from referee.common.times import read_deadline

if TYPE_CHECKING:
    from referee.contest.tournaments.reports import TournamentReport

app = group("Create, show, change, close, reveal and delete tournaments.")

Name = Annotated[str, Argument(metavar="NAME")]


@app.command()
@with_settings
def create(
    name: Name,
    settings: dict[str, Any],
    rules_spec: str | None,
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Create a tournament."""
    from referee.contest.tournaments.options import TournamentOptions

    arena, options = context.organiser_service(), TournamentOptions(name, course=course, **settings)
    report = arena.create_tournament(options)
    inherited = arena.show_tournament(options.copy_of).scoring if options.copy_of else "luck"
    _warn_of_scoring(report, options.scoring or inherited, rules_spec)
    show_setup.warn_of_shown_owners(report, arena.list_tournaments(report.course))
    if options.copy_of and options.top:
        show_standings.print_close_calls(arena.standings(options.copy_of), options.top)
    _print(report, as_json)


@app.command()
@with_settings
def edit(
    name: Name,
    settings: dict[str, Any],
    rules_spec: str | None,
    new_name: Annotated[str | None, Option("--name", metavar="NEW", help="Rename it.")] = None,
    no_deadline: Annotated[bool, Option("--no-deadline", help="Take its deadline away.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Change a tournament. What is left out stays as it is, and --from only adds entries.

    A change to how its games are played or scored starts it again, on a fresh seed.
    """
    from referee.contest.tournaments.options import TournamentChanges

    arena = context.organiser_service()
    changes = TournamentChanges(name=new_name, no_deadline=no_deadline, **settings)
    before = arena.show_tournament(name)
    report = confirmation.after_asking(partial(arena.edit_tournament, name, changes), yes)
    _warn_of_scoring(report, changes.scoring or before.scoring, rules_spec)
    if report.seed_hash != before.seed_hash:
        _announce_fresh_seed(report)
    _print(report, as_json)


@app.command("list")
def list_all(course: Course = None, as_json: Json = False) -> None:
    """List the tournaments of your courses, or of one."""
    report = context.service().list_tournaments(course)
    output.print_report(report, as_json, show_setup.print_tournaments)


@app.command()
def show(name: Name = DEFAULT_TOURNAMENT, as_json: Json = False) -> None:
    """Show a tournament's rules, limits, entries and seed hash."""
    _print(context.service().show_tournament(name), as_json)


@app.command()
def extend(
    name: Name,
    deadline: Annotated[str, Argument(help=TIME_HELP)],
    user: Annotated[
        str | None, Option(metavar="NAME", help="Only for this user and their team.")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Set a new deadline, for all or for one."""
    move = partial(context.organiser_service().set_deadline, name, read_deadline(deadline), user)
    _print(confirmation.after_asking(move, yes), as_json)


@app.command()
def close(name: Name, yes: Yes = False, as_json: Json = False) -> None:
    """Fix the entries and the teams, and reveal the seed.

    It stops while an upload waits for its check, or an extension still runs.
    """
    from referee.contest.tournaments.reports import closing_notice

    arena = context.organiser_service()
    # It asks only at a terminal, so a script needs no --yes.
    if (
        not yes
        and confirmation.is_interactive()
        and not (chosen := arena.show_tournament(name)).closed
    ):
        confirmation.ask(closing_notice(chosen.name, chosen.hidden))
    report = arena.close_tournament(name)
    if left := report.progress.unplayed:
        output.notify(f"{plural(left, 'match', 'matches')} can still be played: arena run")
    seed = "stays secret until it is revealed" if report.hidden else f"was {report.seed}"
    output.print_report(report, as_json, f"{report.name} is closed. Its seed {seed}.")


@app.command()
def reveal(name: Name, as_json: Json = False) -> None:
    """Show a hidden tournament's results to everyone."""
    report = context.organiser_service().reveal_tournament(name)
    output.print_report(report, as_json, f"Everyone can see the results of {report.name}.")


@app.command()
def reopen(
    name: Name,
    deadline: Annotated[
        str | None, Option(metavar="TIME", help=f"A new deadline. {TIME_HELP}")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Take entries again. Its seed is public, so it starts again on a fresh one."""
    time = None if deadline is None else read_deadline(deadline)
    report = confirmation.after_asking(
        partial(context.organiser_service().reopen_tournament, name, time), yes
    )
    _announce_fresh_seed(report)
    if report.phase == "past its deadline":
        output.warn("Its deadline has passed. To move it: arena tournament extend NAME TIME")
    _print(report, as_json)


@app.command()
def delete(name: Name, yes: Yes = False, as_json: Json = False) -> None:
    """Delete a tournament with its games. The bots, and the record of attempts, stay."""
    report = confirmation.after_asking(
        partial(context.organiser_service().delete_tournament, name), yes
    )
    output.print_report(
        report, as_json, f"{report.deleted} is deleted, with {plural(report.games, 'game')}."
    )


def _print(report: "TournamentReport", as_json: bool) -> None:
    output.print_report(report, as_json, show_setup.print_tournament)


def _announce_fresh_seed(report: "TournamentReport") -> None:
    output.notify(f"{report.name} has started again on a fresh seed. Publish the new hash.")


def _warn_of_scoring(report: "TournamentReport", wanted: str, rules_spec: str | None) -> None:
    if wanted != report.scoring:
        command = model_fit_command(rules_spec or report.rules["name"], report.seats)
        output.warn(
            f"There is no luck model for this table, so {report.name} is scored by wins.\n"
            f"To get one, for the tournaments that you create afterwards: {command}"
        )
