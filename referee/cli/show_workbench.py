"""What the author's tools found, in the terminal."""

import shlex
import textwrap
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from referee.cli.output import print_table, say, show_faults
from referee.cli.remedies import model_fit_command
from referee.cli.show_games import print_note, quoted
from referee.common.limits import MB, Limits
from referee.common.text import duration, excerpt, plural
from referee.play.workbench.compare import CompareReport
from referee.play.workbench.debug import Decision
from referee.play.workbench.model_fit import ModelReport
from referee.play.workbench.play import PlayedBot, PlayReport
from referee.play.workbench.series import ParticipantReport


def print_play(
    report: PlayReport, limits: Limits, arguments: Sequence[Sequence[str]], replays: Path | None
) -> None:
    """Print the result of `arena play`. `arguments` are those that named each bot."""
    games = plural(report.games, "game")
    table = f"{report.rules} at {report.seats} seats"
    say(f"{games} of {table} in {report.seconds:.1f} s, with --seed {report.seed}", "bold")
    print_table(
        ["Bot", ">Wins", ">Share", "95% interval", "Faults"],
        (
            [
                bot.name,
                f"{bot.wins:,}",
                f"{bot.wins / report.games:.1%}",
                f"{bot.share_low:.1%} to {bot.share_high:.1%}",
                show_faults(bot.faults) or "none",
            ]
            for bot in report.bots
        ),
    )
    if started := [bot for bot in report.bots if bot.startup_seconds]:
        _print_usage(started, limits)
    for bot, named in zip(report.bots, arguments, strict=True):
        print_trouble(bot)
        if fault := bot.first_fault:
            words = ["arena", "debug", str(replays or "FILE"), *named, "--game", str(fault.game)]
            again = "" if replays else f"play again with --seed {report.seed} --replays FILE, then "
            say(
                f"  To step through it: {again}{shlex.join(words)} --seat {fault.seat}", stderr=True
            )


def _print_usage(bots: Sequence[PlayedBot], limits: Limits) -> None:
    from referee.play.match.clock import describe_pace

    rows = [
        [
            bot.name,
            _milliseconds(bot.own_cpu_seconds, bot.decisions),
            _milliseconds(bot.cpu_seconds, bot.decisions),
            _milliseconds(bot.slowest.cpu_seconds if bot.slowest else None),
            f"{bot.clock_share:.1%}",
            f"{bot.startup_seconds:.1f} s",
            f"{bot.peak_memory / MB:,.0f} MB" if bot.peak_memory else "-",
        ]
        for bot in bots
    ]
    times = (f"{1000 * each:,g} ms" for each in (limits.clock_increment, limits.decision_time))
    allowed = [*times, "100%", f"{limits.startup_time:g} s", f"{limits.memory_size // MB:,} MB"]
    say()
    print_table(
        ["Bot", ">Own CPU", ">Charged", ">Slowest", ">Clock used", ">Start-up", ">Peak memory"],
        [*rows, [Text(cell, "dim") for cell in ("Limit", "", *allowed)]],
    )
    say("Own CPU is a mean decision's. Charged adds its other processes, and the protocol.", "dim")
    for bot in bots:
        if bot.clock_share > 1 and bot.decisions:
            pace = describe_pace(bot.cpu_seconds, bot.earned_seconds, bot.decisions)
            say(
                f"{bot.name} used {pace}. Its check will refuse it, unless it was warming up or "
                "thinks less as time_left() falls.",
                "yellow",
            )
        if (slow := bot.slowest) and slow.cpu_seconds > limits.decision_time / 10:
            say(f"{bot.name} was slowest in game {slow.game}, at turn {slow.turn}.", "dim")


def _milliseconds(seconds: float | None, decisions: int = 1) -> str:
    if seconds is None or not decisions:
        return "-"
    each = 1000 * seconds / decisions
    return f"{each:,.{3 if each < 1 else 1}f} ms"


def print_compare(report: CompareReport, rules_spec: str | None) -> None:
    new, old, *_ = (bot.name for bot in report.bots)
    verdicts = {
        "better": f"{new} is better than {old}.",
        "worse": f"{new} is worse than {old}.",
        "equal": f"{new} and {old} are equal, within 10 Elo.",
        "undecided": "It is undecided. More games may tell.",
    }
    say(verdicts[report.verdict], "bold")
    games = plural(report.games, "game")
    interval = f"95% interval {report.low:+.0f} to {report.high:+.0f}"
    say(f"{report.elo:+.0f} Elo ({interval}) after {games}, with --seed {report.seed}")
    say(f"They played {report.rules} at {report.seats} seats{_company(report)}.")
    scored = f"{new} scored {report.score:.1%} ± {report.score_error:.1%}"
    if report.old_score is not None:
        scored += f", and {old} {report.old_score:.1%}"
    elif report.seats > 2:
        scored += f", where an equal bot would score {1 / report.seats:.1%}"
    say(f"{scored}.")
    if report.luck_removed:
        say(
            f"Without luck, {new} scored {report.adjusted_score:.1%} ± {report.adjusted_error:.1%}."
        )
    else:
        command = model_fit_command(rules_spec or report.rules, report.seats)
        say(f"This uses raw wins. To take luck out, and need fewer games: {command}")
    for bot in report.bots:
        if bot.faults:
            print_trouble(bot)


def _company(report: CompareReport) -> str:
    if report.field:
        return f", {'each against' if report.seats == 2 else 'with'} {', '.join(report.field)}"
    return f", with {report.bots[1].name} in all but one" if report.seats > 2 else ""


def print_model_fit(report: ModelReport) -> None:
    table = f"{report.rules} at {report.seats} seats"
    sources = {
        "shipped": f"The models for {table} come with Arena 99, so nothing was fitted.",
        "kept": f"The models for {table} were fitted before. To fit them again: --effort 1",
        "fitted": f"Fitted the models for {table} in {duration(report.seconds)}.",
    }
    say(sources[report.source], "bold")
    say(
        f"In {plural(report.games, 'fresh game')}, taking luck out needed {report.gain:.1f} times "
        "fewer games for the same interval."
    )
    say(
        f"The reference player won {report.reference_wins:.1%} of them against hoarder, "
        f"where an equal bot would win {1 / report.seats:.1%}."
    )
    say("`compare`, `review` and new tournaments at this table use them.", "dim")


def print_decision(decision: Decision) -> None:
    position = f"{decision.turn:>4}  at {decision.count:>3}  {' '.join(decision.hand):<12}"
    now = decision.now or "fails"
    if decision.differs:
        say(f"{position}  {now}   ← differs, was {decision.then}", "yellow")
    else:
        say(f"{position}  {now}")
    print_note(decision.note, 6)
    if decision.note_then != decision.note:
        print_note(decision.note_then, 6, "noted then")
    if decision.error:
        say(textwrap.indent(decision.error, "      "), "red")


def print_trouble(bot: ParticipantReport) -> None:
    if bot.log.strip():
        say(f"{bot.name} printed:", stderr=True)
        say(quoted(excerpt(bot.log)), stderr=True)
    if fault := bot.first_fault:
        forfeits = f"{bot.name} forfeited {plural(sum(bot.faults.values()), 'game')}."
        say(f"{forfeits} The first was game {fault.game}: {fault.reason}.", "red", stderr=True)
        say(quoted(fault.message), stderr=True)
