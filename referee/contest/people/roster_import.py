"""Importing a roster: it adds the people who are new, and updates those who are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlmodel import Session

from referee.common.errors import InputError
from referee.common.text import as_name, name_key, plural, some_names, some_people
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.membership import UserRole
from referee.contest.people import matching, naming
from referee.contest.people.matching import Account
from referee.contest.people.reports import ImportedUser, RosterReport
from referee.contest.people.roster import Roster, read_roster
from referee.contest.people.roster_file import RosterFile
from referee.contest.people.token_changes import require_unused_tokens
from referee.contest.person import IDENTIFIERS, Directory, Person
from referee.contest.store import actions, users


@dataclass(frozen=True)
class _Plan:
    report: RosterReport
    added: list[Account]
    updated: list[Account]


@operation("POST", "/roster", who=Role.ORGANISER)
def import_roster(
    arena: Arena, caller: Caller, file: RosterFile, course: str | None = None
) -> RosterReport:
    """Add a roster's new people, and update those who are known.

    Send it first without `token_hashes`, as a dry run. Then give one for each user that it adds.
    """
    roster, token_hashes = read_roster(file), file.token_hashes
    while True:
        with arena.database.read() as session:
            users_revision = actions.users_revision(session, caller.course.id)
            accounts = [
                Account(user.id, user.name, users.person_of(user), user.team)
                for user in users.list_all(session, caller.course.id)
            ]
        plan = _plan(roster, accounts, file.encoding)
        if token_hashes is None:
            return plan.report
        if token_hashes.keys() != {account.name for account in plan.added}:
            raise InputError("The tokens are not for the users that it adds. Import it again.")
        if not (plan.added or plan.updated) or _store(
            arena, caller, plan, token_hashes, users_revision
        ):
            return plan.report.model_copy(update={"dry_run": False})


def _plan(roster: Roster, accounts: list[Account], encoding: str | None) -> _Plan:
    matches = matching.match(roster, accounts, encoding)
    before = {account.id: replace(account) for account in accounts}
    teams = {name_key(account.team): account.team for account in accounts if account.team}
    wishes, listed = dict[Account, str](), list[Account]()
    for listing in roster.listings:
        account = matches.get(listing) or Account(None, "")
        person = (account.person or Person()).updated_by(listing.person)
        if account.id is None or (encoding and _is_misread(account, listing.user_name, encoding)):
            wishes[account] = as_name(listing.user_name)
        elif name := naming.name_after_update(account, person):
            wishes[account] = name
        account.person = person
        if listing.team is not None:
            team = as_name(listing.team)
            account.team = teams.setdefault(name_key(team), team) or None
        listed.append(account)
    added = [account for account in listed if account.id is None]
    for account, name in naming.choose_names([*accounts, *added], wishes).items():
        account.name = name

    changes = {account: _changes(before[account.id], account) for account in accounts}
    updated = [account for account in accounts if changes[account]]
    absent = set(accounts) - set(listed)
    report = RosterReport(
        **roster.reading.model_dump(),
        dry_run=True,
        added=[_imported(account, []) for account in added],
        updated=[_imported(account, changes[account]) for account in updated],
        unchanged=[each.name for each in listed if each.id is not None and not changes[each]],
        absent=[each.name for each in accounts if each in absent and each.person],
        teams=sorted({account.team for account in listed if account.team}),
    )
    report.warnings += _warnings(added, absent)
    return _Plan(report, added, updated)


def _is_misread(account: Account, name: str, encoding: str) -> bool:
    return account.name != name and account.name in matching.misreadings(name, encoding)


def _changes(old: Account, new: Account) -> list[str]:
    changes = [f"was {old.name}"] * (old.name != new.name)
    if old.team != new.team:
        changes.append(f"joins {new.team}" if new.team else f"leaves {old.team}")
    if not new.person or old.person == new.person:
        return changes
    if not old.person:
        return [*changes, "matched by name"]
    for field, word in ({"name": "name"} | IDENTIFIERS).items():
        value = getattr(new.person, field)
        if getattr(old.person, field) != value and value != new.name:
            changes.append(f"{word} {value}")
    columns = [h for h, cell in new.person.columns.items() if old.person.columns.get(h) != cell]
    return changes or [f"new values in {some_names(columns, 3)}" if columns else "another role"]


def _warnings(added: Sequence[Account], absent: set[Account]) -> list[str]:
    """Of new users who may be known ones, by ids of another kind."""
    directory = Directory((account, account.name, account.person) for account in absent)
    unclear = [
        new.name
        for new in added
        if new.person
        and any(
            not old.identifiers.keys() & new.identifiers.keys()
            for old in directory.with_name(new.person.name)
        )
    ]
    if not unclear:
        return []
    return [
        "These are new users, though each has the name of an earlier one. The two rosters have no "
        f"kind of id in common to tell by: {some_people(unclear)}."
    ]


def _imported(account: Account, changes: list[str]) -> ImportedUser:
    person = account.person or Person()
    return ImportedUser(
        name=account.name,
        login=person.login,
        email=person.email,
        team=account.team,
        changes=changes,
    )


def _store(
    arena: Arena, caller: Caller, plan: _Plan, token_hashes: Mapping[str, str], users_revision: int
) -> bool:
    """False if the users may have changed since the plan was made."""
    new = [users.NewUser(token_hash=token_hashes[a.name], **_columns(a)) for a in plan.added]
    changed = {account.id: _columns(account) for account in plan.updated if account.id}
    with arena.database.write() as session:
        if actions.users_revision(session, caller.course.id) != users_revision:
            return False
        require_unused_tokens(session, caller.course.id, list(token_hashes.values()))
        users.change(session, changed)
        users.add(session, caller.course.id, new, UserRole.STUDENT)
        _record(session, caller, plan)
    return True


def _columns(account: Account) -> dict[str, Any]:
    return {
        "name": account.name,
        "key": name_key(account.name),
        "team": account.team,
        **users.person_columns(account.person),
    }


def _record(session: Session, caller: Caller, plan: _Plan) -> None:
    added = plural(len(plan.added), "user")
    updated = some_people([account.name for account in plan.updated])
    text = f"Imported a roster, which added {added}" + f" and updated {updated}" * bool(updated)
    record_action(session, caller, f"{text}.")
