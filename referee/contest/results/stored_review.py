"""The review of a version's stored games."""

import itertools
import math

from referee.common.errors import NotFound
from referee.common.limits import DEFAULT_REVIEW_GAMES, check_range
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_entry, rules_of
from referee.contest.core.operations import operation
from referee.contest.results.export import stored_replays
from referee.contest.results.stored_games import MAX_JUDGED, within_judging_budget
from referee.contest.store import results
from referee.contest.tournaments.lifecycle import reading_results
from referee.play.models.catalogue import require_models
from referee.play.review.reports import StoredReview
from referee.play.review.summary import Summary

_MAX_MATCHES = 200


@operation("GET", "/tournaments/{tournament}/bots/{bot}/review", who=Role.READER)
def review(
    arena: Arena, caller: Caller, tournament: str, bot: str, games: int = DEFAULT_REVIEW_GAMES
) -> StoredReview:
    """Say what the moves of NAME or NAME@VERSION cost in its stored games.

    It takes equally many games from each of the newest matches, so as to meet many opponents.
    """
    check_range("games", games, 1, MAX_JUDGED, "The stored games to judge")
    with reading_results(arena, caller, tournament) as (session, found):
        version = find_entry(session, found, bot)
        caller.require_reader(version.name, version.owner_id)
        wanted = results.MatchSearch(version.id)
        match_ids = results.search(session, found, wanted, min(games, _MAX_MATCHES))
    if not match_ids:
        raise NotFound(f"{version.name}@{version.number} has no games in {found.name} yet.")
    rules, each = rules_of(found), math.ceil(games / len(match_ids))
    require_models(rules, found.seats)
    replays = (r for id in match_ids for r in stored_replays(arena, found, id)[:each])
    summary = Summary(version.name, rules, found.seats)
    summary.add(itertools.islice(within_judging_budget(replays), games))
    return StoredReview(**dict(summary.report()), tournament=found.name, version=version.number)
