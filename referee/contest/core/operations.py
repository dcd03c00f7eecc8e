"""The table of operations: every use case, declared once, with who may call it."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

from referee import contest
from referee.contest.core import scoping
from referee.contest.core.access import Caller, Role, why_archived
from referee.contest.core.arena import Arena
from referee.contest.core.route import Route

P = ParamSpec("P")
T = TypeVar("T")
UseCase: TypeAlias = Callable[Concatenate[Arena, Caller, P], T]


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    who: Role
    # None if only the process that has the database can call it, as a page does.
    route: Route | None
    # Whether it acts within one course, and whether it is refused while that one is archived.
    has_course: bool
    changes: bool


_TABLE: dict[str, Operation] = {}


def operation(
    method: str = "",
    path: str = "",
    *,
    who: Role,
    scope: scoping.Scope = scoping.named,
    changes: bool | None = None,
    **options: Any,
) -> Callable[[UseCase[P, T]], UseCase[P, T]]:
    """Declare a use case, and refuse every caller who lacks the role in the course of its `scope`.

    One that `changes` a course is refused while that is archived. By default that is any whose
    method is not GET.

    With a method and a path it gets a route in the API, whose reference is its docstring. The
    `options` are those of `Route`. `make generate` then gives the service a method of its name.
    """
    has_course = scope is not scoping.whole_arena
    is_change = has_course and (method not in ("", "GET") if changes is None else changes)

    def declare(function: UseCase[P, T]) -> UseCase[P, T]:
        _, _, *names = inspect.signature(function).parameters

        @wraps(function)
        def checked(arena: Arena, caller: Caller, /, *args: P.args, **kwargs: P.kwargs) -> T:
            caller.require_somewhere(who)
            caller = scope(arena, caller, who, dict(zip(names, args, strict=False)) | kwargs)
            caller.require(who)
            if is_change and (error := why_archived(caller.course)):
                raise error
            return function(arena, caller, *args, **kwargs)

        if function.__name__ in _TABLE:
            raise ValueError(f"There is already an operation called {function.__name__}.")
        route = Route(method, path, **options) if method else None
        _TABLE[function.__name__] = Operation(checked, who, route, has_course, is_change)
        return checked

    return declare


def all_operations() -> dict[str, Operation]:
    """Import every module of the contest, and give the whole table in order of name."""
    for module in pkgutil.walk_packages(contest.__path__, f"{contest.__name__}."):
        importlib.import_module(module.name)
    return dict(sorted(_TABLE.items()))
