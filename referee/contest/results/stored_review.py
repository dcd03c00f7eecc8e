"""The review of a version's stored games."""

import itertools
import math

from referee.common.errors import NotFound
from referee.common.limits import check_range
from referee.contest.core.access import Caller
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_entry, rules_of
from referee.contest.results.export import stored_replays
from referee.contest.results.stored_games import MAX_JUDGED, within_judging_budget
from referee.contest.store import results
from referee.contest.tournaments.lifecycle import reading_results
from referee.play.models.catalogue import require_models
from referee.play.review.reports import StoredReview
from referee.play.review.summary import Summary

_MAX_MATCHES = 200


def review_stored(arena: Arena, caller: Caller, name: str, bot: str, games: int) -> StoredReview:
    """It takes equally many games from each of the newest matches, so as to meet many opponents."""
    caller.require_authenticated()
    check_range("games", games, 1, MAX_JUDGED, "The stored games to judge")
    with reading_results(arena, caller, name) as (session, tournament):
        version = find_entry(session, tournament, bot)
        caller.require_owner(version.name, version.owner_id)
        wanted = results.MatchSearch(version.id)
        match_ids = results.search(session, tournament, wanted, min(games, _MAX_MATCHES))
    if not match_ids:
        raise NotFound(f"{version.name}@{version.number} has no games in {tournament.name} yet.")
    rules, each = rules_of(tournament), math.ceil(games / len(match_ids))
    require_models(rules, tournament.seats)
    replays = (r for id in match_ids for r in stored_replays(arena, tournament, id)[:each])
    summary = Summary(version.name, rules, tournament.seats)
    summary.add(itertools.islice(within_judging_budget(replays), games))
    return StoredReview(
        **dict(summary.report()), tournament=tournament.name, version=version.number
    )
