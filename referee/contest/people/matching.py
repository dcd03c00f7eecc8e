"""Which user each person in a roster already is."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.common.errors import InputError, Remedy
from referee.common.text import as_name, name_key, some_names
from referee.contest.people.roster import Listing, Roster
from referee.contest.person import IDENTIFIERS, Directory, Person, identifier_key, name_words

# A login may be an email address.
_COMPARED_AS = {"login": "email"}


@dataclass(eq=False)
class Account:
    """A user, or someone who is about to be one."""

    id: int | None
    name: str
    person: Person | None = None
    team: str | None = None

    @property
    def identifiers(self) -> dict[str, str]:
        return self.person.identifiers() if self.person else {}


def match(
    roster: Roster, accounts: Sequence[Account], encoding: str | None
) -> dict[Listing, Account]:
    """Match a roster's people to users: by id, login or email, or by name if one side has none.

    `encoding` is one that the organiser gave, so an earlier import may have misread the names.
    """
    matches = _Matches(roster)
    by_key = {key: account for account in accounts for key in _keys(account.identifiers)}
    for listing in roster.listings:
        found = [by_key[key] for key in _keys(listing.person.identifiers()) if key in by_key]
        if account := matches.add(listing, found):
            _require_same_person(account, listing, roster)

    others = [account for account in accounts if account not in matches.lines]
    by_user_name = {name_key(account.name): account for account in others}
    directory = Directory((account, account.name, account.person) for account in others)
    rest = [listing for listing in roster.listings if listing not in matches.accounts]
    # Exact names first, so that Zoe is not taken for Zoé while both are in the roster.
    for listing in rest:
        named = (by_user_name.get(name_key(each)) for each in _spellings(listing, encoding))
        matches.add(listing, [each for each in named if each and _may_be(each, listing)][:1])
    exact = set(matches.lines)
    for listing in (each for each in rest if each not in matches.accounts):
        alike = (each for name in listing.person.names for each in directory.with_name(name))
        matches.add(listing, [a for a in alike if a not in exact and _may_be(a, listing)])
    return matches.accounts


def misreadings(name: str, encoding: str) -> list[str]:
    """List what a name in that encoding becomes, if the encoding is left to be guessed."""
    saved = name.encode(encoding, errors="replace")
    return [as_name(saved.decode(guess, errors="replace")) for guess in ("cp1252", "latin-1")]


class _Matches:
    """The matches found so far, with one user for a listing, and one listing for a user."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self.accounts: dict[Listing, Account] = {}
        self.lines: dict[Account, int] = {}

    def add(self, listing: Listing, candidates: list[Account]) -> Account | None:
        where, names = self._roster.where(listing.line), sorted({c.name for c in candidates})
        if len(names) > 1:
            raise InputError(
                f"{where} could be the user {some_names(names, separator=' or ')}. Give the row an "
                "id that only one of them has, or if they are one person, remove one user.",
                Remedy.REMOVE_USER,
            )
        for account in candidates[:1]:
            if account in self.lines:
                advice = (
                    "Correct one of the rows."
                    if account.identifiers
                    else "To say which, first rename the user to that row's login, id or email."
                )
                raise InputError(
                    f"{where} and line {self.lines[account]} could each be the user "
                    f"{account.name}. {advice}",
                    *([] if account.identifiers else [Remedy.RENAME_USER]),
                )
            self.accounts[listing], self.lines[account] = account, listing.line
        return self.accounts.get(listing)


def _keys(identifiers: dict[str, str]) -> list[tuple[str, str]]:
    return [(_COMPARED_AS.get(kind, kind), key) for kind, key in identifiers.items()]


def _spellings(listing: Listing, encoding: str | None) -> list[str]:
    """What an earlier import, or the organiser, may have called this person."""
    person = listing.person
    names = [*(getattr(person, kind) for kind in IDENTIFIERS), listing.user_name, *person.names]
    names += misreadings(listing.user_name, encoding) if encoding else []
    return list(filter(None, map(as_name, names)))


def _may_be(account: Account, listing: Listing) -> bool:
    """For two of one name. With ids on both sides it takes a sign, such as ada and ada@uni."""
    old, new = account.identifiers, listing.person.identifiers()
    if not (old and new):
        return True
    before, after = ({identifier_key(k.partition("@")[0]) for k in i.values()} for i in (old, new))
    return not old.keys() & new.keys() and bool(before & after)


def _require_same_person(account: Account, listing: Listing, roster: Roster) -> None:
    """They share one id. If another differs, the name must show that it is a correction."""
    old, new = account.identifiers, listing.person.identifiers()
    changed = [kind for kind in new if old.get(kind, new[kind]) != new[kind]]
    words = set(name_words(listing.person.name))
    if not (changed and words and account.person and account.person.name):
        return
    known = [set(name_words(name)) for name in (*account.person.names, account.name)]
    is_new_id = bool({"student_id", "canvas_id"} & set(changed))
    if not any(words == each or (words & each and not is_new_id) for each in known):
        raise InputError(
            f"{roster.where(listing.line)} has {listing.person.name}, who shares an id, login or "
            f"email with the user {account.name}, but has another name and another "
            f"{IDENTIFIERS[changed[0]]}. If they are one person, first give the user the new name.",
            Remedy.RENAME_USER,
        )
