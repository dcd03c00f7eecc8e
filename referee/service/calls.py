"""How a method of the service finds its operation, without importing it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast

from referee.contest.core.route import Route

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Call:
    # The service's method, which has the operation's name and signature.
    stub: Callable[..., Any]
    # Where the operation is declared.
    module: str
    route: Route | None


class Performer:
    """The base of the local and the remote service, which each perform a call in their own way."""

    def perform(self, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError


def calls(module: str, route: Route | None = None) -> Callable[[Method], Method]:
    """Make an empty method perform the operation of its name."""

    def fill(stub: Method) -> Method:
        call = Call(stub, module, route)

        @wraps(stub)
        def method(self: Performer, /, *args: Any, **kwargs: Any) -> Any:
            return self.perform(call, *args, **kwargs)

        method.__dict__["route"] = route
        return cast(Method, method)

    return fill


def route_of(method: Callable[..., Any]) -> Route:
    """Give the route of one of the service's methods."""
    return cast(Route, method.__dict__["route"])
