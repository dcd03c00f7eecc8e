"""A different name for each user, also where people share one."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from referee.common.text import MAX_NAME, as_name, name_key
from referee.contest.core.lookalikes import KnownNames
from referee.contest.people.matching import Account
from referee.contest.person import Person, full_name_key, identifier_key

_QUALIFIER = re.compile(r" \([^()]*\)$")
_MAX_QUALIFIER = 24


def name_after_update(account: Account, person: Person) -> str | None:
    """Give a user's new name if the roster value that they are named by has changed, else None."""
    for field in ("name", "login", "email") if account.person else ():
        old, new = as_name(getattr(account.person, field)), as_name(getattr(person, field))
        is_named_by_it = old in (account.name, _QUALIFIER.sub("", account.name))
        if old and is_named_by_it and old != new:
            return new
    return None


def choose_names(accounts: Sequence[Account], wishes: Mapping[Account, str]) -> dict[Account, str]:
    """Choose a different name for each user, as near to their wish as can be.

    Namesakes become "Wei Chen (wchen)": the earlier one too, so neither has the bare name.
    """
    crowd = Counter(
        full_name_key(wishes.get(account) or _QUALIFIER.sub("", account.name))
        for account in accounts
    )
    shared = {key for key in map(full_name_key, wishes.values()) if crowd[key] > 1}
    earlier = {a: a.name for a in accounts if a.identifiers and full_name_key(a.name) in shared}
    holders = {key: account for account in accounts for key in account.identifiers.values()}
    # Names that are given up stay taken, so that no two rows ever have one name.
    taken = {name_key(account.name): account for account in accounts if account.name}
    known = KnownNames((a.name for a in accounts if a.name and a not in wishes), trusts_ascii=True)
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: itertools.count(2))

    def is_free(name: str, account: Account) -> bool:
        holder = holders.get(identifier_key(name), account)
        is_own = taken.get(name_key(name), account) is account and holder is account
        return is_own and not known.lookalike_of(name)

    names = {}
    for account, wish in (earlier | dict(wishes)).items():
        is_shared = full_name_key(wish) in shared and bool(account.identifiers)
        options = _options(wish, account.person, is_shared, numbers[name_key(wish)])
        name = names[account] = next(each for each in options if is_free(each, account))
        taken[name_key(name)] = account
        known.add(name)
    return names


def _options(
    wish: str, person: Person | None, is_shared: bool, numbers: Iterator[int]
) -> Iterator[str]:
    """Classmates see these names, so a student's id is never part of one."""
    if not is_shared:
        yield wish
    logins = (each.partition("@")[0] for each in ((person.login, person.email) if person else ()))
    for qualifier in itertools.chain(filter(None, map(as_name, logins)), map(str, numbers)):
        suffix = f" ({qualifier[:_MAX_QUALIFIER]})"
        yield wish[: MAX_NAME - len(suffix)].rstrip() + suffix
