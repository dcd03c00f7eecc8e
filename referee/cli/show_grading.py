"""Hand-ins, the record, grades and findings in the terminal."""

import shlex

from referee.cli.output import local_time, notify, print_filled_columns, say, warn
from referee.common.text import plural, some_names, some_people
from referee.contest.core.reports import Actions
from referee.contest.grades.reports import Grade, Grades
from referee.contest.hand_ins.reports import HandIns
from referee.contest.integrity.reports import Finding, Integrity
from referee.contest.results.reports import Precision
from referee.contest.submissions.reports import Attempt, Attempts, Regraded, WrittenSources
from referee.contest.tournaments.reports import TournamentReport

_HAS_EARLIER = "There are earlier ones. To see them, raise --limit."


def print_hand_ins(report: HandIns) -> None:
    groups = {"entered": report.entered, "rejected": report.rejected, "unmatched": report.unmatched}
    if report.system:
        say(f"Read as a download from {report.system}.")
    print_filled_columns(
        [
            {
                "Outcome": f"{outcome} before" if each.repeated else outcome,
                "Student": each.user or "",
                "Team": each.team or "",
                "Bot": each.bot or "",
                "Late": "late" if each.late else "",
                "Hand-in": each.path,
                "Why": _first_line(each.reason),
            }
            for outcome, hand_ins in groups.items()
            for each in hand_ins
        ]
    )
    say(", ".join(f"{len(each):,} {outcome}" for outcome, each in groups.items()) + ".", "bold")
    if report.passed_over:
        say(f"Passed over {plural(len(report.passed_over), 'other attempt')} of these students.")
    if report.teams_made:
        say(f"Partners are now in these teams: {some_people(report.teams_made)}.")
    if report.zones:
        say(f"Its times were read in {' and '.join(report.zones)}. For another zone, add --zone.")
    if report.rejected:
        say("For the whole of a reason: arena submissions --user NAME")
    if report.unmatched:
        say("To match one, move it into a folder named by the student's login, id or email.")
    if report.missing:
        say(f"No hand-in was matched to: {some_people(report.missing, 50)}.")
    for warning in report.warnings:
        warn(warning)


def print_regraded(report: Regraded) -> None:
    print_filled_columns(
        [
            {
                ">#": str(each.id),
                "Bot": each.name,
                "Outcome": each.state.replace("_", " "),
                "Why": _first_line(each.reason),
            }
            for each in report.submissions
        ]
    )
    entered = sum(each.is_entered for each in report.submissions)
    checked = plural(len(report.submissions), "rejected upload")
    say(f"Checked {checked} again, and entered {entered:,}.", "bold")
    if report.must_send_again:
        names = some_people(report.must_send_again, 50)
        say(f"No check can help these, so they must send their bots again: {names}.")


def print_attempts(report: Attempts, whole_reasons: bool) -> None:
    if not report.submissions:
        say("No attempt is on record.")
        return
    is_mixed = len({each.tournament for each in report.submissions}) > 1
    print_filled_columns(
        [
            {
                ">#": str(each.id),
                "Time": local_time(each.time, with_seconds=True),
                "Handed in": local_time(each.handed_in, with_seconds=True)
                if each.handed_in
                else "",
                "Tournament": each.tournament * is_mixed,
                "User": each.user or "",
                "Bot": each.name + f"@{each.version}" * each.is_entered,
                "Outcome": each.state.replace("_", " "),
                "Late": "late" if each.late else "in extension" * each.in_extension,
                "Sent by": _sent_by(each),
                "Why": (each.reason or "") if whole_reasons else _first_line(each.reason),
            }
            for each in report.submissions
        ]
    )
    if report.has_earlier:
        notify(_HAS_EARLIER)


def _sent_by(attempt: Attempt) -> str:
    if not (attempt.by_organiser and attempt.user) or attempt.sender == attempt.user:
        return ""
    return (attempt.sender or "an organiser") + ", as a hand-in" * bool(attempt.hand_in)


def print_actions(report: Actions) -> None:
    if not report.actions:
        say("No action is on record.")
        return
    print_filled_columns(
        [
            {
                "Time": local_time(each.time, with_seconds=True),
                "Who": each.organiser or "(local)",
                "Tournament": each.tournament or "",
                "Action": each.action,
            }
            for each in report.actions
        ]
    )
    if report.has_earlier:
        notify(_HAS_EARLIER)


def print_after_final(final: TournamentReport, precision: Precision | None) -> None:
    say(f"\n{final.name} is played and verified.", "bold")
    if precision and not precision.reached:
        say(f"It stopped at its cap, with these not yet within ±{precision.elo:g} Elo:")
        say(f"  {some_names(precision.too_wide)}")
    name = shlex.quote(final.name)
    steps = {
        f"arena integrity -t {name}": "look for copies and thrown games",
        f"arena grades -t {name} --csv > grades.csv": "write the grades",
        f"arena export -t {name} > final.jsonl": "save the games, for anyone to check",
    }
    if final.hidden:
        steps[f"arena tournament reveal {name}"] = "show everyone the results"
    say("Next:")
    for command, purpose in steps.items():
        say(f"  {command:<{max(map(len, steps))}}    {purpose}")


def print_grades(report: Grades) -> None:
    print_filled_columns([_grade_cells(student) for student in report.students])


def _grade_cells(grade: Grade) -> dict[str, str]:
    is_rated = grade.elo is not None
    return {
        "Student": grade.user,
        "Team": grade.team or "",
        "Bot": grade.bot or f"({grade.status})",
        ">Attempts": str(grade.attempts),
        ">Elo": f"{grade.elo:.0f}" if is_rated else "",
        "95% interval": f"{grade.low:.0f} to {grade.high:.0f}" if is_rated else "",
        ">Rank": str(grade.rank or ""),
        "Late": "late" * grade.late,
        ">Faults": f"{grade.faults:,}" if grade.faults else "",
        **{f"Beats {name}": verdict * bool(grade.bot) for name, verdict in grade.beats.items()},
    }


def print_integrity(report: Integrity) -> None:
    for finding in report.findings:
        _print_finding(finding)
    count = sum(not finding.common for finding in report.findings)
    entries = plural(report.entries, "entry", "entries")
    say(f"{plural(count, 'finding')} to look into, among {entries}.", "bold")
    if count:
        say("A finding is evidence to weigh, and no proof. It changes no rating.")
        say("For the code: arena sources DIR. For the games: arena games --bot A --against B")
    for gap in report.not_checked:
        say(f"Not checked: {gap}")


def _print_finding(finding: Finding) -> None:
    named = [
        f"{bot} ({owner})" if owner and not finding.common else bot
        for bot, owner in zip(finding.bots, finding.owners, strict=True)
    ]
    kind = finding.kind + ", as is common" * finding.common
    say(f"{kind}: {some_names(named)}", "dim" if finding.common else "bold")
    say(f"  {finding.evidence}\n")


def _first_line(reason: str | None) -> str:
    return (reason or "").partition("\n")[0]


def print_sources(report: WrittenSources) -> None:
    print_filled_columns(
        [
            {"Folder": each.folder, ">Version": str(each.version), "Owner": each.owner or ""}
            for each in report.sources
        ]
    )
    notify(f"Wrote {plural(len(report.sources), 'folder')}.")
