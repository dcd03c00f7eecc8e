"""Asking either form of the service for page after page, until a command has all that it wants."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from referee.contest.results.reports import GameFilter, Games, Logs

if TYPE_CHECKING:
    from referee.service.interface import Service


def collect_games(service: Service, tournament: str, wanted: GameFilter) -> Games:
    found = service.list_games(tournament, wanted)
    while found.next and (lacking := wanted.limit - len(found.games)):
        page = service.list_games(tournament, replace(wanted, limit=lacking, after=found.next))
        found.games += page.games
        found.next = page.next
    return found


def collect_logs(
    service: Service, tournament: str, bot: str, limit: int, after: int | None
) -> Logs:
    found = service.logs(tournament, bot, limit, after)
    while found.next and (lacking := limit - len(found.matches)):
        page = service.logs(tournament, f"{found.name}@{found.version}", lacking, found.next)
        found.matches += page.matches
        found.next = page.next
    return found
