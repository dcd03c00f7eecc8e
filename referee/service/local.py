"""The service, straight from the database. The site uses it too, on behalf of each caller."""

import atexit
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Self

from referee.common import settings
from referee.common.text import Notify
from referee.contest.core.access import ANONYMOUS, LOCAL_ORGANISER, Caller, Role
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
        from referee.contest.sign_in.callers import by_token

        return replace(self, caller=ANONYMOUS if token is None else by_token(self.arena, token))

    def for_session(self, secret: str | None) -> Self:
        """Give the same arena to whoever has a browser's session, or to an anonymous visitor."""
        from referee.contest.sign_in.callers import by_session

        return replace(self, caller=by_session(self.arena, secret) if secret else ANONYMOUS)

    def within(self, *, tournament: str | None = None, course: str | None = None) -> Self:
        """Give the caller the rights that they have in a course, or in a tournament's."""
        from referee.contest.core.scoping import named

        arguments = {"tournament": tournament, "course": course}
        return replace(self, caller=named(self.arena, self.caller, Role.ANYONE, arguments))

    def allowing_lag(self, may_lag: bool) -> Self:
        """Choose whether ratings that are seconds old will do, to save waiting for a fit."""
        return replace(self, caller=replace(self.caller, may_lag=may_lag))

    def perform(self, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        """Call the operation. Only its own module is imported, so that a command starts quickly."""
        function = getattr(import_module(call.module), call.stub.__name__)
        return function(self.arena, self.caller, *args, **kwargs)
