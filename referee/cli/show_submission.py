"""What became of a submission, in the same words wherever it was checked."""

import shlex
import textwrap

from referee.cli.output import print_table, say, warn
from referee.cli.remedies import WORDS
from referee.cli.show_games import quoted
from referee.common.errors import Remedy
from referee.contest.results.reports import BotReport
from referee.contest.submissions.reports import SubmissionReport
from referee.contest.tournaments.reports import hidden_notice


def print_entered(report: SubmissionReport, stderr: bool = False) -> None:
    for warning in report.warnings:
        warn(warning)
    entry = f"{report.name}@{report.version}"
    if report.state == "unchanged" and report.note is not None:
        say(f"{entry} is already entered in {report.tournament}. Only its note is new.", "", stderr)
    elif report.state == "unchanged":
        say(f"Nothing has changed: {entry} is already entered in {report.tournament}.", "", stderr)
    else:
        say(f"{entry} is entered in {report.tournament}.", "green", stderr)


def print_refusal(report: SubmissionReport, path: str) -> None:
    summary, _, detail = (report.reason or "").partition("\n")
    verdict = "could not be checked yet" if report.set_aside else "was not entered"
    say(f"{report.name} {verdict}: {summary}", "red", stderr=True)
    lines = [textwrap.indent(detail, "  ")]
    if report.log:
        lines += ["  It printed:", quoted(report.log)]
    if report.reproduce:
        lines.append(f"  To see it again: {shlex.join(['arena', 'play', path, *report.reproduce])}")
    if language := report.missing_language:
        lines.append(f"  {WORDS[Remedy.ADD_LANGUAGE].format(language=language)}")
    if report.set_aside:
        lines.append(
            "  That is the platform's failure, and not the bot's. The upload waits, and keeps the "
            "time at which it was sent."
        )
    elif report.state == "failed":
        lines.append("  That is the platform's failure, and not the bot's. Please submit it again.")
    if report.version:
        lines.append(f"Version {report.version} is still your entry.")
    for line in filter(None, lines):
        say(line, stderr=True)


def print_versions(bot: BotReport) -> None:
    print_table(
        ["Version", "", "Submitted", ">Elo", "95% interval", ">Games", "Note"],
        (
            [
                f"{bot.name}@{each.version}",
                "entry" * each.active,
                f"{each.submitted.astimezone():%Y-%m-%d %H:%M}",
                "-" if each.elo is None else f"{each.elo:.0f}",
                "" if each.elo is None else f"{each.low:.0f} to {each.high:.0f}",
                "" if bot.withheld else f"{each.games:,}",
                each.note or "",
            ]
            for each in bot.versions
        ),
    )
    if bot.withheld:
        say(hidden_notice(bot.tournament))
    if replaced := [each for each in bot.versions if not each.active]:
        say("A replaced version has the rating that it last had, among the entries of then.", "dim")
        if bot.yours:
            words = [
                "arena",
                "rollback",
                f"{bot.name}@{replaced[-1].version}",
                "-t",
                bot.tournament,
            ]
            say(f"To go back: {shlex.join(words)}", "dim")
