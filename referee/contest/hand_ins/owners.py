"""Whose each hand-in is. It never chooses between two people."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from referee.common.text import some_names
from referee.contest.course_systems.hand_in import Author, HandIn
from referee.contest.course_systems.students import Student, Students, letters_of
from referee.contest.people.reports import UserReport
from referee.contest.person import Person


class Match(NamedTuple):
    hand_in: HandIn
    # The authors who are known for sure. Several are partners.
    owners: list[Student]
    # For each other author, why they are not known.
    doubts: list[str]


def students_of(users: Sequence[UserReport]) -> Students:
    return Students([Student(user.name, user.team, user.person or Person()) for user in users])


def match_owners(hand_ins: Sequence[HandIn]) -> list[Match]:
    # The course system's ids under which each person's name appears. Empty for a sure match.
    ids = defaultdict[Student, set[str]](set)
    for hand_in in hand_ins:
        for author in hand_in.authors:
            if len(author.candidates) == 1 and not _is_team(author):
                ids[author.candidates[0]].add(author.unknown_id)

    matches = []
    for hand_in in hand_ins:
        match = Match(hand_in, [], [])
        for author in hand_in.authors:
            if doubt := _doubt_about(author, ids):
                has_partners = len(hand_in.authors) > 1
                match.doubts.append(f"Of {author.label:.64}: {doubt}" if has_partners else doubt)
            elif author.candidates[0] not in match.owners:
                match.owners.append(author.candidates[0])
        matches.append(match)
    return matches


def _doubt_about(author: Author, ids: Mapping[Student, set[str]]) -> str | None:
    """Say why it is not known who this is, or give None if it is."""
    names = [student.name for student in author.candidates]
    if not names:
        return "No user has its name or id."
    if len(names) > 1:
        return f"It could be from {some_names(names, separator=' or ')}."
    if author.is_ending_only:
        return f"It could be from {names[0]}, or from someone whose name ends in the same way."
    if author.unknown_id and not _is_team(author) and len(ids[author.candidates[0]]) > 1:
        return f"It could be from {names[0]}, or from a namesake who is in no roster."
    return None


def _is_team(author: Author) -> bool:
    """Say whether the download names a team here, for which the one candidate only stands."""
    team = author.candidates[0].team
    return team is not None and letters_of(team) == letters_of(author.label)
