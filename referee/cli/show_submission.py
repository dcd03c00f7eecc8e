"""What became of a submission, in the same words wherever it was checked."""

import shlex
import textwrap

from referee.cli.output import say, warn
from referee.cli.show_games import quoted
from referee.submissions.reports import SubmissionReport


def print_entered(report: SubmissionReport, stderr: bool = False) -> None:
    for warning in report.warnings:
        warn(warning)
    entry = f"{report.name}@{report.version}"
    if report.state == "unchanged":
        say(f"Nothing has changed: {entry} is already entered in {report.tournament}.", "", stderr)
    else:
        say(f"{entry} is entered in {report.tournament}.", "green", stderr)


def print_refusal(report: SubmissionReport, path: str) -> None:
    summary, _, detail = (report.reason or "").partition("\n")
    say(f"{report.name} was not entered: {summary}", "red", stderr=True)
    lines = [textwrap.indent(detail, "  ")]
    if report.log:
        lines += ["  It printed:", quoted(report.log)]
    if report.reproduce:
        lines.append(f"  To see it again: {shlex.join(['arena', 'play', path, *report.reproduce])}")
    if report.state == "failed":
        lines.append("  That is the platform's failure, and not the bot's. Please submit it again.")
    if report.version:
        lines.append(f"Version {report.version} is still your entry.")
    for line in filter(None, lines):
        say(line, stderr=True)
