"""Entering a course system's download, through either form of the service."""

from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path

from referee.common.errors import InputError, Remedy
from referee.common.text import ProgressCallback, some_names, some_people
from referee.contest.hand_ins.clock import instant_of, require_right_zone, zone_of_deadline
from referee.contest.hand_ins.download import open_download
from referee.contest.hand_ins.finding import find_hand_ins
from referee.contest.hand_ins.owners import Match, match_owners, students_of
from referee.contest.hand_ins.partners import plan_teams
from referee.contest.hand_ins.reports import HandIns
from referee.contest.people.reports import UserReport
from referee.contest.tournaments.reports import TournamentReport
from referee.service.hand_in_batch import HandInBatch, require_open
from referee.service.interface import Service


def submit_all(
    service: Service,
    tournament: str,
    path: Path,
    retry: bool,
    show: ProgressCallback,
    zone: tzinfo | None = None,
) -> HandIns:
    """Enter each student's hand-in, unless an earlier run has dealt with it and with none since.

    With `retry`, those that were rejected are checked again. Times that name no zone are read in
    `zone`, and by default in the zone of the deadline.
    """
    chosen = service.show_tournament(tournament)
    if not (users := service.list_users(None, chosen.course).users):
        raise InputError("There are no users to match it to.", Remedy.IMPORT_ROSTER)
    students = students_of(users)
    with open_download(path) as files:
        system, hand_ins = find_hand_ins(files, students)
        if not hand_ins:
            raise InputError(f"{path} has no hand-ins in it.")
        if zone is None:
            zone = zone_of_deadline(chosen)
            if chosen.deadline:
                require_right_zone(hand_ins, zone, chosen.deadline)
        matches, joining, warnings = plan_teams(match_owners(hand_ins), students)
        if joining:
            require_open(chosen)
            for team, names in joining.items():
                service.change_team(team, names, tournament=chosen.name)
            users = service.list_users(None, chosen.course).users
        report = HandInBatch(service, chosen, users, zone, retry=retry).enter(matches, show)
    report.system, report.teams_made = system, list(joining)
    report.warnings = warnings + _teams_with_two_bots(report, users, chosen)
    if chosen.deadline:
        on_the_clock = (each for each in hand_ins if each.time and not each.time.tzinfo)
        report.zones = sorted({f"{instant_of(each, zone):%Z}" for each in on_the_clock})
        report.warnings += _unreadable_times(matches)
    return report


def _teams_with_two_bots(
    report: HandIns, users: Sequence[UserReport], tournament: TournamentReport
) -> list[str]:
    """Warn of partners who had each entered a bot before they became a team."""
    entered, made = {entry.name for entry in tournament.entries}, set(report.teams_made)
    teams = {
        user.team
        for user in users
        if user.team and user.team in made and len(entered.intersection(user.bots)) > 1
    }
    if not teams:
        return []
    return [f"These teams have several entries, and the best counts: {some_people(sorted(teams))}."]


def _unreadable_times(matches: Sequence[Match]) -> list[str]:
    paths = [each.hand_in.path for each in matches if each.hand_in.has_unreadable_time]
    if not paths:
        return []
    return [f"These have a time that cannot be read, so none is late: {some_names(paths, 5)}."]
