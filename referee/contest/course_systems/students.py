"""Finding who is meant by what a download says. Each search gives all whom it could mean."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from referee.contest.person import Directory, Person, identifier_key, name_words


@dataclass(frozen=True, eq=False)
class Student:
    # Their name in the arena.
    name: str
    team: str | None
    person: Person

    @property
    def name_if_no_login(self) -> str:
        """The words of a name may come in any order, but li.bo and bo.li are two logins."""
        return "" if identifier_key(self.name) in self.person.identifiers().values() else self.name

    def cell(self, heading: str) -> str:
        """Give what their roster has in a column."""
        return self.person.columns.get(heading, "")


class Students:
    def __init__(self, students: Sequence[Student]) -> None:
        """A team's hand-in is entered under the first of its members in `students`."""
        self.all = students
        self._directory = Directory((each, each.name_if_no_login, each.person) for each in students)
        self._teams = self.index(lambda each: [" ".join(name_words(each.team or ""))])

    def index(self, keys_of: Callable[[Student], Iterable[str]]) -> dict[str, list[Student]]:
        """List the students by keys of a course system's own. An empty key finds nobody."""
        found = defaultdict(list)
        for student in self.all:
            for key in set(keys_of(student)) - {""}:
                found[key].append(student)
        return dict(found)

    def with_identifier(self, text: str, *kinds: str) -> list[Student]:
        """Find by login, email or id, or only by those `kinds`, which are fields of `Person`."""
        found, key = self._directory.with_identifier(text), identifier_key(text)
        if not kinds:
            return found
        return [each for each in found if key in map(each.person.identifiers().get, kinds)]

    def with_name(self, text: str) -> list[Student]:
        return self._directory.with_name(text)

    def team_named(self, text: str) -> list[Student]:
        """Find a team, as its first member. Teams whose names look alike give one each."""
        members = self._teams.get(" ".join(name_words(text)), [])
        return list({member.team: member for member in reversed(members)}.values())

    def person_or_team(self, text: str) -> list[Student]:
        """Find by the name of a person or of a team."""
        return self.add_teams_named(text, self.with_name(text))

    def add_teams_named(self, text: str, people: list[Student]) -> list[Student]:
        """Add the teams of this name to the people found by it. Their own teams are not added."""
        their_teams = {person.team for person in people}
        return people + [each for each in self.team_named(text) if each.team not in their_teams]


def letters_of(name: str) -> str:
    """Sort a name's letters, which are then the same however its words are ordered or joined."""
    return "".join(sorted("".join(name_words(name))))
