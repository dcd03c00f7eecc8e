"""Whether a tournament's grades are fit to be handed out."""

from collections import defaultdict
from collections.abc import Sequence

from sqlmodel import Session

from referee.common.text import plural, some_people
from referee.contest.grades.reports import Grade
from referee.contest.store import teams, tournaments, users
from referee.contest.store.tables import Tournament
from referee.contest.store.teams import Group
from referee.contest.tournaments.outstanding import describe_uploads, unchecked_uploads
from referee.contest.tournaments.reports import Progress


def why_provisional(
    session: Session, tournament: Tournament, progress: Progress, students: Sequence[Grade]
) -> list[str]:
    """List, as sentences, the reasons why the grades may still change or owe something to luck."""
    reasons = []
    if uploads := unchecked_uploads(session, tournament):
        described = some_people(describe_uploads(session, uploads))
        reasons.append(f"It has {plural(len(uploads), 'upload')} still to check: {described}.")
    if progress.unplayed:
        reasons.append(f"It has {plural(progress.unplayed, 'match', 'matches')} still to play.")
    elif progress.settling:
        reasons.append("It may need another round to reach its precision.")
    elif any(student.bot and student.elo is None for student in students):
        reasons.append("It has too few entries or games to rate every student's bot.")
    if lucky := _several_versions_rated(session, tournament) & {each.user for each in students}:
        reasons.append(
            "These have had several versions rated in it, and could have kept the luckiest: "
            f"{some_people(sorted(lucky))}."
        )
    return reasons


def _several_versions_rated(session: Session, tournament: Tournament) -> set[str]:
    """The users who have had more than one version rated, not all of which are entries now."""
    its_teams, rated_ids = teams.of(session, tournament), tournaments.rated_ids(session, tournament)
    rated = defaultdict[Group, set[int]](set)
    for version in tournaments.entries(session, tournament, past=True):
        if version.id in rated_ids:
            rated[its_teams.group_of(its_teams.owner_of(version))].add(version.id)
    entered = tournaments.entered_ids(session, tournament)
    groups = {group for group, ids in rated.items() if len(ids) > 1 and not ids <= entered}
    everyone = users.list_all(session, tournament.course_id)
    return {user.name for user in everyone if its_teams.group_of(user.id) in groups}
