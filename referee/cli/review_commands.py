"""`arena review`."""

from __future__ import annotations

import os
import shlex
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from referee.cli import context, output, progress, show_review, show_workbench
from referee.cli.options import Jobs, Json, Replays, RulesSpec, Sandbox, Seats, Seed, Set, group
from referee.common.errors import ArenaError, InputError, NotFound
from referee.common.limits import DEFAULT_REVIEW_GAMES
from referee.common.settings import DEFAULT_TOURNAMENT

if TYPE_CHECKING:
    from referee.play.review.reports import StoredReview
    from referee.play.workbench.review import ReviewReport

app = group()


@app.command()
def review(
    bot: Annotated[
        str, Argument(help="A path, an example, a submitted NAME@VERSION, or an entry's name.")
    ],
    rules: RulesSpec = None,
    seats: Seats = None,
    games: Annotated[int, Option(metavar="N", help="How many to judge.")] = DEFAULT_REVIEW_GAMES,
    settings: Set = None,
    stored: Annotated[
        bool, Option("--stored", help="Judge the entry's stored games, and play none.")
    ] = False,
    seed: Seed = None,
    replays: Replays = None,
    jobs: Jobs = None,
    tournament: Annotated[
        str | None,
        Option("--tournament", "-t", metavar="NAME", help="Use this one's table, or its games."),
    ] = None,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Why does BOT lose? Plays it against the reference player, and shows what its moves cost."""
    from referee.play.bundle.examples import EXAMPLES
    from referee.play.workbench.attributes import parse_settings
    from referee.play.workbench.participants import BotSpec
    from referee.play.workbench.played_games import saving_to
    from referee.play.workbench.review import review as review_bot

    for_playing = {"--rules": rules, "--seats": seats, "--set": settings, "--seed": seed}
    given = [flag for flag, value in (for_playing | {"--replays": replays}).items() if value]
    if stored and given:
        raise InputError(
            f"--stored judges games that were played already, so {given[0]} cannot apply."
        )
    is_only_a_name = not (
        os.path.exists(bot) or bot.casefold() in (*EXAMPLES, "me") or set(bot) & set("/@~")
    )
    if stored or (is_only_a_name and not given):
        return _review_stored(bot, tournament or DEFAULT_TOURNAMENT, games, stored, as_json)
    table = context.workbench.table(rules, tournament, seats)
    setup = context.workbench.setup(
        [BotSpec(bot, parse_settings(settings))], table, seed, jobs, sandbox
    )
    with closing(setup), saving_to(replays) as save, progress.progress_bar() as show:
        report = review_bot(setup, table.seats, games, save, show, replays, rules)
    report.stored = _own_entry_on_server(report.name, tournament or DEFAULT_TOURNAMENT)
    return output.print_report(report, as_json, _print_played)


def _print_played(report: ReviewReport) -> None:
    show_review.print_review(report, f"against the reference player, with --seed {report.seed}")
    if report.stored:
        words = ["arena", "review", report.name, "--stored", "-t", report.stored.tournament]
        output.say(f"\nIn its stored games, {show_review.headline(report.stored)}")
        output.say(f"  {shlex.join(words)}", "dim")
    if report.bot.faults:
        show_workbench.print_trouble(report.bot)


def _review_stored(bot: str, tournament: str, games: int, was_asked: bool, as_json: bool) -> None:
    try:
        report = context.service().review(tournament, bot, games)
    except NotFound as error:
        if was_asked:
            raise
        raise NotFound.caused_by(
            error, f"{bot!r:.80} is not a folder, a file or an example. {error}"
        ) from None
    output.print_report(
        report,
        as_json,
        lambda _: show_review.print_review(report, f"stored in {report.tournament}"),
    )


def _own_entry_on_server(name: str, tournament: str) -> StoredReview | None:
    """The review that was asked for does not depend on it, so a failure only leaves it out."""
    from referee.service.login import saved_login

    with suppress(ArenaError):
        if saved_login():
            return context.service().review(tournament, name, DEFAULT_REVIEW_GAMES)
    return None
