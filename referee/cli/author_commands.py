"""Commands for writing a bot. They rate and store nothing."""

from __future__ import annotations

import os
import random
import shlex
import sys
from contextlib import ExitStack, closing, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from referee.cli.options import (
    Game,
    GameInFile,
    Jobs,
    Json,
    MaybeTournament,
    RulesFrom,
    RulesSpec,
    Sandbox,
    Seed,
    group,
)
from referee.errors import InputError

if TYPE_CHECKING:
    from referee.cli.context import Table
    from referee.workbench.series import PlaySetup

app = group()

_BOT = "A path, an example's name, or a submitted NAME@VERSION."


@app.command()
def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write it.")],
    example: Annotated[
        str | None, Option("--from", metavar="EXAMPLE", help="Copy an example, or: rust.")
    ] = None,
) -> None:
    """Write a working bot, with a test."""
    from referee.cli import output
    from referee.workbench.scaffold import write_bot

    files, path = write_bot(folder, example), shlex.quote(str(folder))
    output.say(f"Wrote {', '.join(files)} in {folder}.")
    if "build.sh" in files:
        output.say(f"Edit src/bot.rs, and then:\n  sh {shlex.quote(str(folder / 'build.sh'))}")
    else:
        output.say("Edit bot.py, and then:")
    output.say(f"  arena play {path} greedy\n  arena compare {path} greedy\n  arena submit {path}")


@app.command()
def play(
    bots: Annotated[list[str], Argument(metavar="BOT BOT...", help=f"{_BOT} Or: me.")],
    rules: RulesSpec = None,
    games: Annotated[
        int | None, Option(metavar="N", help="By default 1,000, or 1 with me.")
    ] = None,
    seed: Seed = None,
    replays: Annotated[Path | None, Option(metavar="FILE", help="Save the games here.")] = None,
    jobs: Jobs = None,
    tournament: RulesFrom = None,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Play unrated games, one seat for each BOT."""
    from referee.cli import context, output, progress, show_workbench
    from referee.cli.human_player import HumanPlayer
    from referee.limits import check_games
    from referee.workbench.play import play as play_games

    table = context.table_of(rules, tournament)
    setup = _play_setup(bots, table._replace(seats=len(bots)), seed, jobs, sandbox)
    if tournament and table.seats != len(bots):
        output.notify(f"{tournament} is played at {table.seats} seats, and this is {len(bots)}.")
    names = [participant.name for participant in setup.participants]
    has_human = any(participant.kind == "human" for participant in setup.participants)
    games = (1 if has_human else 1000) if games is None else games
    check_games(games)
    with closing(setup), ExitStack() as stack:
        file = stack.enter_context(output.writing(replays)) if replays else None
        if has_human:
            report = play_games(setup, games, file, human=lambda: HumanPlayer(names, as_json))
        else:
            report = play_games(setup, games, file, stack.enter_context(progress.progress_bar()))
    if as_json:
        return output.print_json(report)
    return show_workbench.print_play(report, setup.limits, bots, replays)


@app.command()
def compare(
    new: Annotated[str, Argument(help=_BOT)],
    old: Annotated[str, Argument(help=_BOT)],
    rules: RulesSpec = None,
    seats: Annotated[
        int | None, Option(metavar="K", help="Bots at a table. By default 2, or the tournament's.")
    ] = None,
    field: Annotated[
        list[str] | None, Option(metavar="BOT", help="An opponent for both. Can be repeated.")
    ] = None,
    games: Annotated[int | None, Option(metavar="N", help="Play exactly N.")] = None,
    max_games: Annotated[int, Option(metavar="N", help="Give up as undecided after N.")] = 50_000,
    seed: Seed = None,
    jobs: Jobs = None,
    tournament: RulesFrom = None,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Is NEW better than OLD? Plays until it knows."""
    from referee.cli import context, output, progress, show_workbench
    from referee.limits import check_games
    from referee.workbench import compare as comparing

    most, flag = (max_games, "--max-games") if games is None else (games, "--games")
    check_games(most, flag)
    comparing.check_field(field := field or [])
    table = context.table_of(rules, tournament)
    table = table if seats is None else table._replace(seats=seats)
    setup = _play_setup([new, old, *field], table, seed, jobs, sandbox)
    if any(participant.kind == "human" for participant in setup.participants):
        raise InputError("compare needs two bots. To play yourself: arena play me BOT")
    with closing(setup), progress.progress_bar() as bar:

        def watch(so_far: comparing.CompareReport) -> None:
            bar.note = f", {so_far.elo:+.0f} Elo ({so_far.low:+.0f} to {so_far.high:+.0f})"
            bar(so_far.games, games)

        report = comparing.compare(setup, table.seats, most, games is None, watch)
    return output.print_json(report) if as_json else show_workbench.print_compare(report, rules)


@app.command()
def debug(
    game: Game,
    bot: Annotated[str, Argument(help=_BOT)],
    seat: Annotated[int | None, Option(metavar="N", help="By default, the bot's own.")] = None,
    break_at: Annotated[
        int | None, Option(metavar="TURN", help="Stop there, for a debugger.")
    ] = None,
    in_file: GameInFile = None,
    tournament: MaybeTournament = None,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Show BOT a stored game's positions. A Python bot runs in this process, for breakpoints."""
    if os.environ.get("PYTHONHASHSEED") != "0":
        # Restart with the sandbox's hash seed, so that sets iterate in the same order.
        command = [sys.executable, "-P", "-m", "referee", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONHASHSEED": "0"})
    from referee.cli import context, debugged_bots, output, show_workbench
    from referee.limits import MAX_LIMITS
    from referee.text import plural
    from referee.workbench import debug as debugging
    from referee.workbench.participants import find_participant

    replay = context.open_replay(game, in_file, tournament)
    participant = find_participant(bot, MAX_LIMITS, lambda spec: context.service().source(spec))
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
    if as_json:
        return output.print_json(report)
    decisions = plural(len(report.decisions), "decision")
    return output.say(f"It plays differently in {report.differences} of {decisions}.", "bold")


def _play_setup(
    specs: list[str], table: Table, seed: str | None, jobs: int | None, sandbox: str | None
) -> PlaySetup:
    from referee.cli import context, output
    from referee.workbench.participants import find_participants
    from referee.workbench.series import PlaySetup

    rules, seats, limits = table
    rules.check_seats(seats)
    participants = find_participants(specs, limits, lambda spec: context.service().source(spec))
    provider = context.provider_for(participants, sandbox)
    seed = str(random.randrange(10**6)) if seed is None else seed
    return PlaySetup(participants, rules, limits, provider, seed, jobs, output.warn)
