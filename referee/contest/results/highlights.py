"""The games between the best two bots that are most worth showing."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from referee.common.text import plural
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_entry
from referee.contest.core.operations import operation
from referee.contest.results.export import stored_replays
from referee.contest.results.reports import Highlight
from referee.contest.results.stored_games import within_judging_budget
from referee.contest.store import results
from referee.contest.tournaments.lifecycle import reading_results
from referee.play.models.catalogue import find_models
from referee.play.replay.replay import Replay
from referee.play.review.one_game import chances_after_each_turn

_MAX_GAMES = 2000
_MAX_MATCHES = 200
# A highlight starts so many turns before its moment, and a long game so many before its end.
_LEAD_IN, _ENDING = 4, 20
# A seat has the lead once its chance is this much above the other's.
_CLEAR_LEAD = 0.1


class _Story(NamedTuple):
    replay: Replay
    winner: str
    # The winner's lowest chance to win, and the turn after which it had it.
    low: float
    low_turn: int
    lead_changes: int
    turns: int


@operation(who=Role.ANYONE)
def highlights(
    arena: Arena, caller: Caller, tournament: str, one: str, other: str
) -> list[Highlight]:
    """Pick the most exciting of two bots' newest games together. They come with nobody's notes."""
    with reading_results(arena, caller, tournament) as (session, found):
        first, second = (find_entry(session, found, bot) for bot in (one, other))
        search = results.MatchSearch(first.id, opponents=[second.id])
        match_ids = results.search(session, found, search, _MAX_MATCHES)
    replays = (replay for id in match_ids for replay in stored_replays(arena, found, id))
    judged = itertools.islice(within_judging_budget(replays), _MAX_GAMES)
    return list(pick(judged, first.name, second.name))


def pick(replays: Iterable[Replay], one: str, other: str) -> Iterator[Highlight]:
    """Pick up to three different games to show, each won by one of the two with no forfeits."""
    stories = [
        _story_of(replay, one, other)
        for replay in replays
        if replay.winner is not None
        and replay.seats[replay.winner] in (one, other)
        and replay.plays
        and not replay.forfeits
    ]
    if not stories:
        return
    stories.remove(best := min(stories, key=lambda story: story.low))
    has_model = find_models(best.replay.rules, len(best.replay.seats))
    depth = f"a chance of {best.low:.1%}" if has_model else f"{best.low:.0%} of the lives left"
    text = f"{best.winner} is down to {depth}, and wins."
    yield Highlight("The greatest comeback", text, max(best.low_turn - _LEAD_IN, 0), best.replay)
    if stories and (best := max(stories, key=lambda story: story.lead_changes)).lead_changes:
        stories.remove(best)
        text = f"The lead changes {plural(best.lead_changes, 'time')}."
        yield Highlight("The closest fight", text, 0, best.replay)
    if stories:
        best = max(stories, key=lambda story: story.turns)
        text = f"The end of a game of {plural(best.turns, 'turn')}."
        yield Highlight("The long game", text, max(best.turns - _ENDING, 0), best.replay)


def _story_of(replay: Replay, one: str, other: str) -> _Story:
    has_model = find_models(replay.rules, len(replay.seats))
    chances = list(chances_after_each_turn(replay) if has_model else _shares_of_lives(replay))
    winner, loser = sorted(map(replay.seats.index, (one, other)), key=lambda s: s != replay.winner)
    low, low_turn = min((each[winner], turn) for turn, each in enumerate(chances, start=1))
    gaps = (each[winner] - each[loser] for each in chances)
    leads = list(itertools.groupby(gap > 0 for gap in gaps if abs(gap) > _CLEAR_LEAD))
    return _Story(replay, replay.seats[winner], low, low_turn, max(len(leads) - 1, 0), len(chances))


def _shares_of_lives(replay: Replay) -> Iterator[list[float]]:
    """After each turn. They stand in for the chances at a table that has no model."""
    for lives in itertools.islice(replay.lives_between_turns(), 1, None):
        yield [each / sum(lives) for each in lives]
