"""`arena tournament`."""

import re
from datetime import datetime
from typing import Annotated, Any

from typer import Argument, Option

from referee.cli.options import Json, Precision, RulesSpec, ScoringKind, group
from referee.errors import InputError
from referee.limits import KB, MB, Limits
from referee.settings import DEFAULT_TOURNAMENT

app = group("Create, list, show and close tournaments.")

Name = Annotated[str, Argument(metavar="NAME")]
_DAY_AND_ZONE = re.compile(
    r"(?P<day>\d{4}-?(\d\d-?\d\d|W\d\d(-?\d)?))\s*(?P<zone>[+-](0\d|1[0-4])(:?\d\d)?)?"
)


def _limit(field: str, unit: str, what: str) -> Any:
    default = getattr(Limits, field) / {"MB": MB, "KB": KB}.get(unit, 1)
    return Option(metavar=unit, help=f"{what}  [default: {default:g}]")


@app.command()
def create(
    name: Name,
    rules: RulesSpec = None,
    seats: Annotated[int | None, Option(metavar="K", help="Bots at a table.  [default: 2]")] = None,
    games: Annotated[
        int | None, Option(metavar="N", help="Games per lineup, or their cap.  [default: 1000]")
    ] = None,
    precision: Precision = None,
    scoring: Annotated[
        ScoringKind | None,
        Option(case_sensitive=False, help="By default luck, if there is a model for the table."),
    ] = None,
    seed: Annotated[str | None, Option(metavar="S", help="Choosing one makes it practice.")] = None,
    house_bots: Annotated[bool, Option("--house-bots", help="Enter the four house bots.")] = False,
    copy_of: Annotated[
        str | None,
        Option("--from", metavar="OTHER", help="Copy its entries, and its settings unless given."),
    ] = None,
    top: Annotated[int | None, Option(metavar="N", help="Copy only the best N entries.")] = None,
    deadline: Annotated[
        str | None, Option(metavar="TIME", help="For submissions, as 2030-01-31 17:00, local time.")
    ] = None,
    bots_per_user: Annotated[
        int | None, Option(metavar="N", help="Entries that a user may have.  [default: 1]")
    ] = None,
    startup_time: Annotated[float | None, _limit("startup_time", "SECONDS", "To start up.")] = None,
    decision_time: Annotated[
        float | None, _limit("decision_time", "SECONDS", "One decision.")
    ] = None,
    clock_time: Annotated[float | None, _limit("clock_time", "SECONDS", "A match's clock.")] = None,
    clock_increment: Annotated[
        float | None, _limit("clock_increment", "SECONDS", "Added to it for each decision.")
    ] = None,
    waiting_factor: Annotated[
        float | None, _limit("waiting_factor", "N", "How much longer a bot with no CPU may take.")
    ] = None,
    memory_size: Annotated[int | None, _limit("memory_size", "MB", "Memory.")] = None,
    cpus: Annotated[float | None, _limit("cpus", "N", "CPUs.")] = None,
    processes: Annotated[int | None, _limit("processes", "N", "Processes and threads.")] = None,
    scratch_size: Annotated[
        int | None, _limit("scratch_size", "MB", "Space in /tmp, and in shared memory.")
    ] = None,
    crashes: Annotated[int | None, _limit("crashes", "N", "Crashes and stalls in a match.")] = None,
    log_size: Annotated[int | None, _limit("log_size", "KB", "Log kept of a match.")] = None,
    submission_size: Annotated[
        int | None, _limit("submission_size", "MB", "A bot, unpacked.")
    ] = None,
    submission_files: Annotated[
        int | None, _limit("submission_files", "N", "Files in a bot.")
    ] = None,
    wheels_size: Annotated[int | None, _limit("wheels_size", "MB", "A bot's wheels.")] = None,
    as_json: Json = False,
) -> None:
    """Create a tournament. Its rules and limits are then fixed."""
    from arena_sdk._rulefile import load_rules, rules_json
    from referee.cli import context, output, show_setup, show_standings
    from referee.models.catalogue import model_fit_command
    from referee.tournament.options import TournamentOptions

    limits = {
        "startup_time": startup_time,
        "decision_time": decision_time,
        "clock_time": clock_time,
        "clock_increment": clock_increment,
        "waiting_factor": waiting_factor,
        "memory_size": memory_size and memory_size * MB,
        "cpus": cpus,
        "processes": processes,
        "scratch_size": scratch_size and scratch_size * MB,
        "crashes": crashes,
        "log_size": log_size and log_size * KB,
        "submission_size": submission_size and submission_size * MB,
        "submission_files": submission_files,
        "wheels_size": wheels_size and wheels_size * MB,
    }
    options = TournamentOptions(
        name=name,
        rules=None if rules is None else rules_json(load_rules(rules)),
        seats=seats,
        games=games,
        limits={field: value for field, value in limits.items() if value is not None},
        seed=seed,
        house_bots=house_bots,
        copy_of=copy_of,
        deadline=None if deadline is None else read_deadline(deadline),
        bots_per_user=bots_per_user,
        scoring=scoring.value if scoring else None,
        top=top,
        precision=precision,
    )
    arena = context.organiser_service()
    report = arena.create_tournament(options)
    wanted = scoring or (arena.tournament(copy_of).scoring if copy_of else "luck")
    if wanted != report.scoring:
        command = model_fit_command(rules or report.rules["name"], report.seats)
        output.warn(
            f"There is no luck model for this table, so {report.name} is scored by wins.\n"
            f"To get one, for the tournaments that you create afterwards: {command}"
        )
    if copy_of and top:
        show_standings.print_close_calls(arena.standings(copy_of), top)
    return output.print_json(report) if as_json else show_setup.print_tournament(report)


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List the tournaments."""
    from referee.cli import context, output, show_setup

    report = context.service().tournaments()
    return output.print_json(report) if as_json else show_setup.print_tournaments(report)


@app.command()
def show(name: Name = DEFAULT_TOURNAMENT, as_json: Json = False) -> None:
    """Show a tournament's rules, limits, entries and seed hash."""
    from referee.cli import context, output, show_setup

    report = context.service().tournament(name)
    return output.print_json(report) if as_json else show_setup.print_tournament(report)


@app.command()
def extend(
    name: Name,
    deadline: Annotated[str, Argument(help="As 2030-01-31 17:00, local time.")],
    as_json: Json = False,
) -> None:
    """Set a new deadline."""
    from referee.cli import context, output, show_setup

    report = context.organiser_service().set_deadline(name, read_deadline(deadline))
    return output.print_json(report) if as_json else show_setup.print_tournament(report)


@app.command()
def close(name: Name, as_json: Json = False) -> None:
    """Freeze the entries for good, and reveal the seed."""
    from referee.cli import context, output
    from referee.text import plural

    report = context.organiser_service().close_tournament(name)
    if left := report.progress.matches - report.progress.matches_done:
        output.notify(f"{plural(left, 'match', 'matches')} can still be played: arena run")
    if as_json:
        return output.print_json(report)
    return output.say(f"{report.name} is closed. Its seed was {report.seed}.")


def read_deadline(text: str) -> datetime:
    """A day with no time means the end of that day, in its zone if it has one."""
    stamp = re.sub(r"\s*(UTC|GMT|Z)$", "+00:00", text.strip().upper())
    # fromisoformat would take the sign for a separator, and the zone for the time.
    if day := _DAY_AND_ZONE.fullmatch(stamp):
        stamp = f"{day['day']} 23:59:59{day['zone'] or ''}"
    try:
        return datetime.fromisoformat(stamp).astimezone()
    except (ValueError, OverflowError):
        raise InputError(
            f"Cannot read the deadline {text!r:.60}. Write the year first, as in 2030-01-31, "
            "2030-01-31 17:00 or 2030-01-31 17:00+01:00."
        ) from None
