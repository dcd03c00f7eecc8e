"""From the arguments of a command, or of a function in `arena99`, to games that can be played."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from arena_sdk import Rules, load_rules
from referee.common import settings
from referee.common.limits import Limits
from referee.common.text import Notify
from referee.play.replay.replay import parse_rules
from referee.play.sandbox.providers import Providers, isolation_for
from referee.play.workbench.lending import Lender, Source

if TYPE_CHECKING:
    from referee.play.sandbox.base import SandboxProvider
    from referee.play.workbench.participants import BotSpec, Participant
    from referee.play.workbench.series import PlaySetup


class Table(NamedTuple):
    rules: Rules
    seats: int
    limits: Limits
    # The tournament that lent it. Submitted bots are then looked for in that one's course.
    tournament: str | None = None


@dataclass(frozen=True)
class Workbench:
    # It is opened only if something is borrowed.
    lender: Callable[[], AbstractContextManager[Lender]]
    is_organisers_machine: Callable[[], bool]
    notify: Notify
    warn: Notify

    def table(
        self,
        rules: str | os.PathLike[str] | Rules | None,
        tournament: str | None,
        seats: int | None = None,
    ) -> Table:
        """Choose the table: the tournament's, or the default. `rules` and `seats` override it."""
        if tournament is None:
            table = Table(load_rules("classic"), 2, Limits())
        else:
            with self.lender() as lender:
                lent = lender.show_tournament(tournament)
            table = Table(
                parse_rules(lent.rules), lent.seats, Limits().override(lent.limits), tournament
            )
        if rules is not None and (rules or tournament is None):
            table = table._replace(rules=rules if isinstance(rules, Rules) else load_rules(rules))
        return table if seats is None else table._replace(seats=seats)

    def participants(
        self, specs: Sequence[BotSpec], limits: Limits, tournament: str | None
    ) -> list[Participant]:
        from referee.play.workbench.participants import find_participants

        def fetch(spec: str) -> Source:
            with self.lender() as lender:
                return lender.source(spec, tournament)

        return find_participants(specs, limits, fetch)

    def may_be_users_code(self, participants: Sequence[Participant]) -> bool:
        """Say whether a bot may be a user's. On an organiser's machine, any from disk may be."""
        if any(each.owner for each in participants):
            return True
        is_from_disk = any(each.kind in ("own", "zip") for each in participants)
        return is_from_disk and self.is_organisers_machine()

    def provider(
        self, participants: Sequence[Participant], sandbox: str | None, obeys_flag: bool = False
    ) -> SandboxProvider:
        """Choose the sandbox. For what may be a user's code, ARENA_SANDBOX does not count.

        Only with `obeys_flag` does `sandbox` take a bot that is known to be a user's out of Docker.
        """
        from referee.play.workbench.participants import default_sandbox

        kind = sandbox or settings.sandbox() or default_sandbox(participants)
        if not sandbox and kind == "process" and self.may_be_users_code(participants):
            self.notify("A bot here may be a user's, so the games run in Docker.")
            kind = "docker"
        providers = Providers(isolation_for(kind, obeys_flag and bool(sandbox)), self.notify)
        return providers.choose({each.name: each.owner for each in participants})

    def setup(
        self,
        specs: Sequence[BotSpec],
        table: Table,
        seed: int | str | None,
        jobs: int | None,
        sandbox: str | None,
    ) -> PlaySetup:
        from referee.play.workbench.series import PlaySetup

        table.rules.check_seats(table.seats)
        participants = self.participants(specs, table.limits, table.tournament)
        provider = self.provider(participants, sandbox)
        seed = str(random.SystemRandom().randrange(10**6) if seed is None else seed)
        return PlaySetup(participants, table.rules, table.limits, provider, seed, jobs, self.warn)
