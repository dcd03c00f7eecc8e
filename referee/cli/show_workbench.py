"""What the author's tools found, in the terminal."""

import shlex
import textwrap
from collections.abc import Sequence
from pathlib import Path

from referee.cli.output import print_table, say, show_faults
from referee.cli.show_games import quoted
from referee.cli.show_setup import model_fit_command
from referee.limits import MB, Limits
from referee.text import duration, excerpt, plural
from referee.workbench.compare import CompareReport
from referee.workbench.debug import Decision
from referee.workbench.model_fit import ModelReport
from referee.workbench.play import PlayReport
from referee.workbench.series import ParticipantReport


def print_play(
    report: PlayReport, limits: Limits, specs: Sequence[str], replays: Path | None
) -> None:
    games = plural(report.games, "game")
    table = f"{report.rules} at {report.seats} seats"
    say(f"{games} of {table} in {report.seconds:.1f} s, with --seed {report.seed}", "bold")
    print_table(
        ["Bot", ">Wins", ">Share", "95% interval", ">Time a decision", ">Peak memory", "Faults"],
        (
            [
                bot.name,
                f"{bot.wins:,}",
                f"{bot.wins / report.games:.1%}",
                f"{bot.share_low:.1%} to {bot.share_high:.1%}",
                f"{1000 * bot.seconds / bot.decisions:.3f} ms" if bot.decisions else "-",
                f"{bot.peak_memory / MB:,.0f} MB" if bot.peak_memory else "-",
                show_faults(bot.faults) or "none",
            ]
            for bot in report.bots
        ),
    )
    say(
        f"Limits: {1000 * limits.clock_increment:g} ms a decision on average, "
        f"{limits.decision_time:g} s for any one, and {limits.memory_size // MB:,} MB.",
        "dim",
    )
    for bot, spec in zip(report.bots, specs, strict=True):
        _print_trouble(bot)
        if fault := bot.first_fault:
            words = ["arena", "debug", str(replays or "FILE"), spec, "--game", str(fault.game)]
            again = "" if replays else f"play again with --seed {report.seed} --replays FILE, then "
            say(
                f"  To step through it: {again}{shlex.join(words)} --seat {fault.seat}", stderr=True
            )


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
            _print_trouble(bot)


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
    say("`compare` and new tournaments at this table use them.", "dim")


def print_decision(decision: Decision) -> None:
    position = f"{decision.turn:>4}  at {decision.count:>3}  {' '.join(decision.hand):<12}"
    now = decision.now or "fails"
    if decision.differs:
        say(f"{position}  {now}   ← differs, was {decision.then}", "yellow")
    else:
        say(f"{position}  {now}")
    if decision.error:
        say(textwrap.indent(decision.error, "      "), "red")


def _print_trouble(bot: ParticipantReport) -> None:
    if bot.log.strip():
        say(f"{bot.name} printed:", stderr=True)
        say(quoted(excerpt(bot.log)), stderr=True)
    if fault := bot.first_fault:
        forfeits = f"{bot.name} forfeited {plural(sum(bot.faults.values()), 'game')}."
        say(f"{forfeits} The first was game {fault.game}: {fault.reason}.", "red", stderr=True)
        say(quoted(fault.message), stderr=True)
