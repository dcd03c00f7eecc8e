"""Partners who handed in one bot together. They become a team, so that it grades each of them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from referee.common.text import as_name, name_key, some_people
from referee.contest.course_systems.students import Students
from referee.contest.hand_ins.owners import Match


class Partnering(NamedTuple):
    # As they were given, but with no owners where partners cannot become a team.
    matches: list[Match]
    # By team, the users who are to join it.
    joining: dict[str, list[str]]
    warnings: list[str]


def plan_teams(matches: Sequence[Match], students: Students) -> Partnering:
    """Work out which partners must join which team. Nobody is taken out of a team."""
    plan = Partnering([], {}, [])
    team_of = {student.name: student.team for student in students.all if student.team}
    members = defaultdict[str, list[str]](list)
    for name, team in team_of.items():
        members[name_key(team)].append(name)
    for match in matches:
        names = [owner.name for owner in match.owners]
        teams = sorted({team_of[name] for name in names if name in team_of})
        if len(teams) > 1:
            doubt = f"Its partners are in different teams: {some_people(teams)}."
            plan.matches.append(Match(match.hand_in, [], [*match.doubts, doubt]))
            continue
        plan.matches.append(match)
        if len(names) > 1 and (new := [name for name in names if name not in team_of]):
            team = teams[0] if teams else as_name(" & ".join(names))
            if not teams and name_key(team) in members:
                team = as_name(f"{match.hand_in.path} {team}")
            plan.joining.setdefault(team, []).extend(new)
            members[name_key(team)] += new
            team_of |= dict.fromkeys(new, team)
        if teams and match.hand_in.names_all_authors:
            others = [name for name in members[name_key(teams[0])] if name not in names]
            if others:
                plan.warnings.append(
                    f"{match.hand_in.path} also grades {some_people(others)}, whom it does not "
                    f"name, because they are in the team {teams[0]}."
                )
    return plan
