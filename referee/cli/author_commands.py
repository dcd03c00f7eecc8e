"""Commands for writing a bot. They rate and store nothing."""

from __future__ import annotations

import os
import shlex
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from referee.cli import context, debugged_bots, output, progress, show_workbench
from referee.cli.options import (
    Game,
    GameInFile,
    Jobs,
    Json,
    MaybeTournament,
    Replays,
    RulesFrom,
    RulesSpec,
    Sandbox,
    Seats,
    Seed,
    Set,
    group,
)
from referee.common.limits import DEFAULT_GAMES, DEFAULT_MAX_COMPARE_GAMES, MAX_LIMITS
from referee.common.text import plural

if TYPE_CHECKING:
    from referee.play.workbench.participants import BotSpec

app = group()

_BOT = "A path, an example's name, or a submitted NAME@VERSION."


@app.command()
def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write it.")],
    example: Annotated[
        str | None,
        Option(
            "--from",
            metavar="EXAMPLE",
            help="An example to copy, or c, cpp, java, javascript, go, rust or rust-grpc.",
        ),
    ] = None,
) -> None:
    """Write a working bot, by default in Python and with a test."""
    from referee.play.workbench.scaffold import write_bot

    files, path = write_bot(folder, example), shlex.quote(str(folder))
    output.say(f"Wrote {', '.join(files)} in {folder}.")
    if "build.sh" in files:
        output.say(f"Edit src/bot.rs, and then:\n  sh {shlex.quote(str(folder / 'build.sh'))}")
    else:
        output.say(f"Edit {'bot.py' if 'bot.py' in files else files[0]}, and then:")
    output.say(f"  arena play {path} greedy\n  arena review {path}")
    output.say(f"  arena compare {path} greedy\n  arena submit {path}")


@app.command()
def play(
    bots: Annotated[list[str], Argument(metavar="BOT BOT...", help=f"{_BOT} Or: me.")],
    rules: RulesSpec = None,
    games: Annotated[
        int | None, Option(metavar="N", help=f"By default {DEFAULT_GAMES:,}, or 1 with me.")
    ] = None,
    settings: Set = None,
    seed: Seed = None,
    replays: Replays = None,
    jobs: Jobs = None,
    tournament: RulesFrom = None,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Play unrated games, one seat for each BOT."""
    from referee.cli.human_player import HumanPlayer
    from referee.play.workbench import play as playing
    from referee.play.workbench.played_games import saving_to

    table = context.workbench.table(rules, tournament)
    specs, own_table = _specs(bots, settings), table._replace(seats=len(bots))
    setup = context.workbench.setup(specs, own_table, seed, jobs, sandbox)
    if tournament and table.seats != len(bots):
        output.notify(f"{tournament} is played at {table.seats} seats, and this is {len(bots)}.")
    names = [participant.name for participant in setup.participants]
    games = (1 if setup.has_human else DEFAULT_GAMES) if games is None else games
    with closing(setup), saving_to(replays) as save:
        if setup.has_human:
            report = playing.play(setup, games, save, human=lambda: HumanPlayer(names, as_json))
        else:
            with progress.progress_bar() as show:
                report = playing.play(setup, games, save, show)
    arguments = [[bots[0], *(f"--set={each}" for each in settings or ())], *([b] for b in bots[1:])]
    output.print_report(
        report,
        as_json,
        lambda _: show_workbench.print_play(report, setup.limits, arguments, replays),
    )


@app.command()
def compare(
    new: Annotated[str, Argument(help=_BOT)],
    old: Annotated[str, Argument(help=_BOT)],
    rules: RulesSpec = None,
    seats: Seats = None,
    field: Annotated[
        list[str] | None, Option(metavar="BOT", help="An opponent for both. Can be repeated.")
    ] = None,
    games: Annotated[int | None, Option(metavar="N", help="Play exactly N.")] = None,
    max_games: Annotated[
        int, Option(metavar="N", help="Give up as undecided after N.")
    ] = DEFAULT_MAX_COMPARE_GAMES,
    settings: Set = None,
    seed: Seed = None,
    jobs: Jobs = None,
    tournament: RulesFrom = None,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Is NEW better than OLD? Plays until it knows."""
    from referee.play.workbench import compare as comparing

    comparing.check_field(field := field or [])
    table = context.workbench.table(rules, tournament, seats)
    setup = context.workbench.setup(
        _specs([new, old, *field], settings), table, seed, jobs, sandbox
    )
    with closing(setup), progress.progress_bar() as bar:

        def watch(so_far: comparing.CompareReport) -> None:
            bar.note = f", {so_far.elo:+.0f} Elo ({so_far.low:+.0f} to {so_far.high:+.0f})"
            bar(so_far.games, games)

        report = comparing.compare(setup, table.seats, games, max_games, watch)
    output.print_report(report, as_json, lambda _: show_workbench.print_compare(report, rules))


@app.command()
def debug(
    game: Game,
    bot: Annotated[str, Argument(help=_BOT)],
    seat: Annotated[int | None, Option(metavar="N", help="By default, the bot's own.")] = None,
    break_at: Annotated[
        int | None, Option(metavar="TURN", help="Stop there, for a debugger.")
    ] = None,
    in_file: GameInFile = None,
    settings: Set = None,
    tournament: MaybeTournament = None,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Show BOT a stored game's positions. Your own Python bot runs in this process."""
    if os.environ.get("PYTHONHASHSEED") != "0":
        # Restart with the sandbox's hash seed, so that sets iterate in the same order.
        command = [sys.executable, "-P", "-m", "referee", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONHASHSEED": "0"})
    from referee.play.workbench import debug as debugging

    replay = context.open_replay(game, in_file, tournament)
    (participant,) = context.workbench.participants(_specs([bot], settings), MAX_LIMITS, tournament)
    seat = debugging.choose_seat(replay, participant.name, seat)
    output.notify(
        f"{participant.name} takes seat {seat} of game {replay.id}, where {replay.seats[seat]} sat."
    )
    watch = (lambda decision: None) if as_json else show_workbench.print_decision
    options = debugged_bots.DebugOptions(sandbox, tournament, break_at is not None)
    with (
        redirect_stdout(sys.stderr if as_json else sys.stdout),
        debugged_bots.start(participant, replay, seat, options) as debugged,
    ):
        report = debugging.debug(replay, seat, debugged, break_at, watch)
    decisions = plural(len(report.decisions), "decision")
    output.print_report(
        report, as_json, f"It plays differently in {report.differences} of {decisions}."
    )


def _specs(bots: list[str], settings: list[str] | None) -> list[BotSpec]:
    from referee.play.workbench.attributes import parse_settings
    from referee.play.workbench.participants import BotSpec

    return [BotSpec(bots[0], parse_settings(settings)), *map(BotSpec, bots[1:])]
