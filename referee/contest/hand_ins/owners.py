"""Whose a hand-in is. It never chooses between namesakes."""

from collections.abc import Sequence

from referee.common.text import some_names
from referee.contest.hand_ins.finding import HandIn
from referee.contest.people.reports import UserReport
from referee.contest.person import Directory, identifier_key, name_words

# Moodle joins the name of a group and that of a student with a dash, which either may have too.
_MAX_DASHES = 10


class Unmatched(Exception):
    """A failure to match a hand-in to exactly one user. The message says why."""


class Owners:
    def __init__(self, users: Sequence[UserReport]) -> None:
        self._directory = Directory((user, user.name, user.person) for user in users)
        self._by_canvas_id: dict[str, UserReport] = {}
        # Those with no Canvas id, by the letters of their names in order of the alphabet.
        self._by_letters: dict[str, list[UserReport]] = {}
        for user in users:
            if user.person and user.person.canvas_id:
                self._by_canvas_id[identifier_key(user.person.canvas_id)] = user
            else:
                self._by_letters.setdefault(_letters(_words_of(user)), []).append(user)

    def is_user(self, text: str) -> bool:
        return bool(self._directory.find(text))

    def owner_of(self, hand_in: HandIn) -> UserReport:
        """Find the one user whom a hand-in is from, or raise `Unmatched`."""
        found = self._from_canvas(hand_in) if hand_in.canvas_id else self._from_others(hand_in)
        if len(found) > 1:
            names = some_names([user.name for user in found], separator=" or ")
            raise Unmatched(f"It could be from {names}.")
        if not found:
            raise Unmatched("No user has its name or id.")
        return found[0]

    def _from_canvas(self, hand_in: HandIn) -> list[UserReport]:
        """Canvas gives its own id, and the words of the name run together."""
        id, spelling = identifier_key(hand_in.canvas_id), "".join(name_words(hand_in.name))
        if id in self._by_canvas_id:
            return [self._by_canvas_id[id]]
        alike = self._by_letters.get(_letters([spelling]), [])
        named = [user for user in alike if all(word in spelling for word in _words_of(user))]
        # A roster may have Canvas's ids under a plain "ID", and that tells namesakes apart.
        with_id = [u for u in named if u.person and id in u.person.identifiers().values()]
        return with_id or named

    def _from_others(self, hand_in: HandIn) -> list[UserReport]:
        for identifier in filter(None, hand_in.identifiers):
            if found := self._directory.with_identifier(identifier):
                return found
        parts = hand_in.name.split("-", _MAX_DASHES)
        for start in range(len(parts)):
            group, name = name_words("-".join(parts[:start])), "-".join(parts[start:])
            named = self._directory.with_name(name)
            if found := [user for user in named if group in ((), name_words(user.team or ""))]:
                return found
        return []


def _words_of(user: UserReport) -> tuple[str, ...]:
    return name_words((user.person and user.person.name) or user.name)


def _letters(words: Sequence[str]) -> str:
    return "".join(sorted("".join(words)))
