"""Creating a tournament, and choosing its precision. Both size its next round from its ratings."""

from collections.abc import Mapping
from typing import Any

from referee.common.limits import check_games, check_precision
from referee.contest.core import scoping
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.dispatch import rounds
from referee.contest.results.standings import ranking
from referee.contest.store.tables import Tournament
from referee.contest.tournaments import creation
from referee.contest.tournaments.lifecycle import open_tournament, report_of
from referee.contest.tournaments.options import TournamentOptions
from referee.contest.tournaments.reports import TournamentReport


def _new_course(arena: Arena, caller: Caller, who: Role, arguments: Mapping[str, Any]) -> Caller:
    """Scope a new tournament by the course that is named, or else by the one that it copies."""
    options = arguments["options"]
    chosen = {"course": options.course} if options.course else {"tournament": options.copy_of}
    return scoping.named(arena, caller, who, chosen)


@operation("POST", "/tournaments", who=Role.ORGANISER, scope=_new_course, status=201)
def create_tournament(arena: Arena, caller: Caller, options: TournamentOptions) -> TournamentReport:
    """Create a tournament, or copy another's entries into a new one."""
    return report_with_next_round(arena, caller, creation.create(arena, caller, options, ranking))


@operation("PUT", "/tournaments/{tournament}/precision", who=Role.ORGANISER)
def set_precision(
    arena: Arena, caller: Caller, tournament: str, elo: float, cap: int | None = None
) -> TournamentReport:
    """Play in rounds until every 95% interval is within ± `elo`, or to `cap` games a lineup.

    It has ended when the progress is no longer `settling`.
    """
    check_precision(elo)
    if cap is not None:
        check_games(cap)
    id = open_tournament(arena, caller, tournament).id
    with arena.database.write() as session:
        found = session.get_one(Tournament, id)
        if (found.precision, found.games_cap) != (elo, cap):
            record_action(session, caller, f"Set its precision to ±{elo:g} Elo.", found)
        found.precision, found.games_cap = elo, cap
        found.revision += 1
    return report_with_next_round(arena, caller, id)


def report_with_next_round(arena: Arena, caller: Caller, tournament_id: int) -> TournamentReport:
    """Describe a tournament, with the games per lineup that its precision now calls for."""
    rounds.size_next_round(arena, tournament_id)
    return report_of(arena, caller, tournament_id)
