"""Commands that read results."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from referee.cli.options import (
    BotName,
    Game,
    GameInFile,
    Json,
    MaybeTournament,
    TournamentName,
    group,
)
from referee.errors import InputError
from referee.settings import DEFAULT_TOURNAMENT

app = group()


@app.command()
def standings(
    as_csv: Annotated[bool, Option("--csv", help="Print CSV, with owners.")] = False,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Show the ratings, with their 95% intervals."""
    from referee.cli import context, output, show_standings

    if as_csv and as_json:
        raise InputError("Choose one of --csv and --json.")
    report = context.service().standings(tournament)
    if as_json:
        output.print_json(report)
    elif as_csv:
        show_standings.print_csv(report)
    else:
        show_standings.print_standings(report)


@app.command()
def games(
    bot: Annotated[str | None, Option(metavar="NAME", help="A name, or NAME@VERSION.")] = None,
    lost: Annotated[bool, Option("--lost", help="Only those that the bot did not win.")] = False,
    faults: Annotated[bool, Option("--faults", help="Only those with a forfeit.")] = False,
    limit: Annotated[int, Option(metavar="N", help="How many to list.")] = 50,
    after: Annotated[str | None, Option(metavar="GAME", help="Go on after this game.")] = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """List games, from the newest match on."""
    from referee.cli import context, output, show_games
    from referee.results.reports import GameFilter
    from referee.service.paging import collect_games

    wanted = GameFilter(bot, lost, faults, limit, after)
    report = collect_games(context.service(), tournament, wanted)
    return output.print_json(report) if as_json else show_games.print_games(report)


@app.command()
def replay(
    game: Game,
    seat: Annotated[int | None, Option(metavar="N", help="Show only what this seat saw.")] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write the viewer as one file.")
    ] = None,
    in_file: GameInFile = None,
    tournament: MaybeTournament = None,
    as_json: Json = False,
) -> None:
    """Show one game, play by play."""
    from referee.cli import context, output, show_games
    from referee.replay.reenact import check_rules
    from referee.results.replay_json import replay_json

    found = context.open_replay(game, in_file, tournament)
    check_rules(found)
    data = replay_json(found, seat)
    if html:
        from referee.web.standalone import viewer_file

        with output.writing(html) as file:
            file.write(viewer_file(data))
        output.notify(f"Wrote {html}. Open it in a browser.")
    if as_json:
        output.print_json(data)
    elif not html:
        show_games.print_replay(found, seat, data.get("luck"))


@app.command()
def logs(
    bot: BotName,
    limit: Annotated[int, Option(metavar="N", help="How many matches to show.")] = 10,
    after: Annotated[int | None, Option(metavar="MATCH", help="Go on after this match.")] = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Show what a bot printed, and its faults. Up to 20 matches are kept for each version."""
    from referee.cli import context, output, show_games
    from referee.service.paging import collect_logs

    report = collect_logs(context.service(), tournament, bot, limit, after)
    return output.print_json(report) if as_json else show_games.print_logs(report)


@app.command()
def export(tournament: TournamentName = DEFAULT_TOURNAMENT) -> None:
    """Print the tournament and all its replays, one JSON object a line."""
    from referee.cli import context

    sys.stdout.writelines(context.service().export(tournament))


@app.command()
def verify(
    file: Annotated[Path | None, Argument(help="From `arena export`. Needs no database.")] = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Check the games against the rules, the schedule, the standings and any revealed seed."""
    from referee.cli import context, output, progress, show_setup
    from referee.results.verify import verify_file

    with progress.progress_bar() as show:
        report = verify_file(file, show) if file else context.service().verify(tournament, show)
    if as_json:
        output.print_json(report)
    else:
        show_setup.print_verification(report)
    raise typer.Exit(0 if report.ok else 1)


@app.command()
def rules(
    spec: Annotated[
        str | None, Argument(metavar="[R]", help="A preset with any variations, or a file.")
    ] = None,
    tournament: Annotated[
        str | None, Option("--tournament", "-t", metavar="NAME", help="Show this tournament's.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show a ruleset."""
    from arena_sdk._rulefile import PRESETS, VARIATIONS, rules_json
    from referee.cli import context, output, show_setup

    chosen = context.table_of(spec, tournament).rules
    if as_json:
        output.print_json(rules_json(chosen))
        return
    show_setup.print_rules(chosen)
    if not (spec or tournament):
        output.say(f"\nPresets: {', '.join(PRESETS)}. Add with +: {', '.join(VARIATIONS)}.")
