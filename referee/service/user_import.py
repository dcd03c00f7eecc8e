"""Adding a whole class, through either form of the service."""

from collections.abc import Callable, Iterable

from referee.accounts.tokens import hash_token, new_token
from referee.errors import ArenaError
from referee.service.interface import Service
from referee.text import name_key


def import_users(
    service: Service, names: Iterable[str], deliver: Callable[[dict[str, str]], None]
) -> int:
    """Add those who are not users yet, and say how many that was.

    A token cannot be shown again, so they are all delivered first. If that fails, nobody is added.
    """
    taken = {name_key(user.name) for user in service.users(None).users}
    tokens = {name: new_token() for name in names if name_key(name) not in taken}
    deliver(tokens)
    try:
        service.add_users({name: hash_token(token) for name, token in tokens.items()})
    except ArenaError as error:
        raise type(error)(
            f"{error}\nThe import did not finish, so the tokens that were written may not work. "
            "To see who is a user: arena users list"
        ) from None
    return len(tokens)
