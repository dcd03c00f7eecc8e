"""The service, straight from the database. The site uses it too, on behalf of each caller."""

import atexit
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Self

from referee.common import settings
from referee.common.text import Notify
from referee.contest.core.access import ANONYMOUS, LOCAL_ORGANISER, Caller
from referee.contest.core.arena import Arena
from referee.play.sandbox.providers import Isolation
from referee.service.calls import Call
from referee.service.interface import Service


@dataclass(frozen=True)
class LocalService(Service):
    arena: Arena
    caller: Caller = LOCAL_ORGANISER

    @classmethod
    def open(cls, isolation: Isolation, notify: Notify) -> Self:
        """Open this machine's arena for a whole command. It is closed when the process exits."""
        arena = Arena(settings.database_url(), isolation, notify)
        atexit.register(arena.database.close)
        if not arena.database.exists():
            notify(f"There is no arena at {arena.database.location} yet.")
        return cls(arena)

    def for_token(self, token: str | None) -> Self:
        """Give the same arena to a token's holder, or to an anonymous visitor."""
        from referee.contest.people.users import authenticate

        return replace(self, caller=ANONYMOUS if token is None else authenticate(self.arena, token))

    def allowing_lag(self, may_lag: bool) -> Self:
        """Choose whether ratings that are seconds old will do, to save waiting for a fit."""
        return replace(self, caller=replace(self.caller, may_lag=may_lag))

    def perform(self, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        """Call the operation. Only its own module is imported, so that a command starts quickly."""
        function = getattr(import_module(call.module), call.stub.__name__)
        return function(self.arena, self.caller, *args, **kwargs)
