"""Commands that read results."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from referee.cli import (
    context,
    output,
    progress,
    show_games,
    show_review,
    show_setup,
    show_standings,
)
from referee.cli.options import (
    BotName,
    Game,
    GameInFile,
    Json,
    MaybeTournament,
    TournamentName,
    group,
)
from referee.common.errors import InputError
from referee.common.limits import DEFAULT_LISTED_GAMES, DEFAULT_LISTED_LOGS
from referee.common.settings import DEFAULT_TOURNAMENT

if TYPE_CHECKING:
    from referee.play.replay.replay import Replay

app = group()

FileOfReplays = Annotated[
    Path | None, Argument(metavar="[FILE]", help="Read this file of replays, and not the arena.")
]


@app.command()
def standings(
    as_csv: Annotated[bool, Option("--csv", help="Print CSV, with owners.")] = False,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Show the ratings, with their 95% intervals."""
    if as_csv and as_json:
        raise InputError("Choose one of --csv and --json.")
    report = context.service().standings(tournament)
    show = show_standings.print_csv if as_csv else show_standings.print_standings
    output.print_report(report, as_json, show)


@app.command()
def games(
    file: FileOfReplays = None,
    bot: Annotated[str | None, Option(metavar="NAME", help="A name, or NAME@VERSION.")] = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="Only those with this bot at the table.")
    ] = None,
    costliest: Annotated[
        bool, Option("--costliest", help="First those where the bot's own moves cost most.")
    ] = False,
    lost: Annotated[bool, Option("--lost", help="Only those that the bot did not win.")] = False,
    faults: Annotated[bool, Option("--faults", help="Only those with a forfeit.")] = False,
    limit: Annotated[int, Option(metavar="N", help="How many to list.")] = DEFAULT_LISTED_GAMES,
    after: Annotated[str | None, Option(metavar="GAME", help="Go on after this game.")] = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """List stored games, from the newest match on, or those of a file."""
    from referee.contest.results.game_list import list_file
    from referee.contest.results.reports import GameFilter
    from referee.service.paging import collect_games

    wanted = GameFilter(bot, lost, faults, limit, after, against, costliest)
    report = (
        list_file(file, wanted) if file else collect_games(context.service(), tournament, wanted)
    )
    output.print_report(report, as_json, lambda _: show_games.print_games(report, wanted, file))


@app.command()
def replay(
    game: Game,
    seat: Annotated[int | None, Option(metavar="N", help="Show only what this seat saw.")] = None,
    review: Annotated[
        bool, Option("--review", help="Add each seat's chance to win, and each move's cost.")
    ] = False,
    turn: Annotated[
        int | None, Option(metavar="N", help="Review this turn alone, with all its moves.")
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write the viewer as one file.")
    ] = None,
    in_file: GameInFile = None,
    tournament: MaybeTournament = None,
    as_json: Json = False,
) -> None:
    """Show one game, play by play."""
    from referee.play.replay.reenact import check_rules
    from referee.play.review.replay_json import replay_json

    found = context.open_replay(game, in_file, tournament)
    check_rules(found)
    data = replay_json(found, seat, with_notes=True)
    if html:
        from referee.common.output_files import require_replaceable
        from referee.web.standalone import is_viewer_file, viewer_file

        require_replaceable(html, "a page from --html", is_viewer_file)
        page = viewer_file(found, seat)
        with output.writing(html) as file:
            file.write(page)
        output.notify(f"Wrote {html}. Open it in a browser.")
    if review or turn is not None:
        _print_review(found, seat, turn, data, as_json)
    elif as_json or not html:
        output.print_report(
            data, as_json, lambda _: show_games.print_replay(found, seat, data.get("luck"))
        )


def _print_review(
    found: "Replay", seat: int | None, turn: int | None, data: dict[str, Any], as_json: bool
) -> None:
    from referee.play.review.one_game import find_turn, review_game

    review = review_game(found, seat)
    if turn is not None:
        review.turns = [find_turn(found, review, turn)]

    def show(data: dict[str, Any]) -> None:
        if turn is None:
            show_review.print_game(found, seat, review, data.get("luck"))
        else:
            show_review.print_turn(found, review.turns[0])

    output.print_report(data, as_json, show, {"review": review.model_dump(mode="json")})


@app.command()
def logs(
    bot: BotName,
    limit: Annotated[
        int, Option(metavar="N", help="How many matches to show.")
    ] = DEFAULT_LISTED_LOGS,
    after: Annotated[int | None, Option(metavar="MATCH", help="Go on after this match.")] = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Show what a bot printed, and its faults. Only some matches of each version are kept."""
    from referee.service.paging import collect_logs

    report = collect_logs(context.service(), tournament, bot, limit, after)
    output.print_report(report, as_json, show_games.print_logs)


@app.command()
def export(
    file: FileOfReplays = None,
    decisions: Annotated[
        bool, Option("--decisions", help="Print CSV, with one row for each decision.")
    ] = False,
    bot: Annotated[str | None, Option(metavar="NAME", help="Only this bot's decisions.")] = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
) -> None:
    """Print the tournament and all its replays, one JSON object a line."""
    from referee.play.replay.decisions import csv_chunks
    from referee.play.replay.files import named_in, read_replays

    if not decisions and (file or bot):
        raise InputError(
            "FILE and --bot go with --decisions. To save an export: arena export > FILE"
        )
    if file:
        chunks = csv_chunks(named_in(read_replays(file), [bot], str(file)), bot)
    elif decisions:
        chunks = context.service().decisions(tournament, bot)
    else:
        chunks = context.service().export(tournament)
    sys.stdout.writelines(chunks)


@app.command()
def verify(
    file: Annotated[Path | None, Argument(help="From `arena export`. Needs no database.")] = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Check the games against the rules, the schedule, the standings and any revealed seed."""
    from referee.contest.results.verify import verify_file

    with progress.progress_bar() as show:
        report = verify_file(file, show) if file else context.service().verify(tournament, show)
    output.print_report(report, as_json, show_setup.print_verification)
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

    chosen = context.workbench.table(spec, tournament).rules
    output.print_report(rules_json(chosen), as_json, lambda _: show_setup.print_rules(chosen))
    if not (spec or tournament or as_json):
        output.say(f"\nPresets: {', '.join(PRESETS)}. Add with +: {', '.join(VARIATIONS)}.")
