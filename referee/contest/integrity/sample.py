"""A sample of a tournament's games that has about as many of each entry, against many others."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

from arena_sdk import Rules
from referee.contest.core.arena import Arena
from referee.contest.store import results
from referee.contest.store.bots import BotVersion
from referee.contest.store.results import PlayedMatch
from referee.play.replay.record import decode_games
from referee.play.replay.replay import Replay

GAMES_EACH = 400
_OPPONENTS = 8
# Where games are very long, an entry's sample ends here.
_EVENTS_EACH = 200_000


def sample_games(
    arena: Arena, rules: Rules, entries: Sequence[BotVersion], played: Sequence[PlayedMatch]
) -> Iterator[list[Replay]]:
    """Yield a sample of games, a match at a time. The same games always give the same sample."""
    versions = {entry.id: (entry.name, entry.number) for entry in entries}
    shuffled = list(played)
    random.Random(0).shuffle(shuffled)
    matches_each = Counter(id for match in played for id in match.lineup)
    games, events = Counter[int](), Counter[int]()
    for match in shuffled:
        lacking = [
            id for id in match.lineup if games[id] < GAMES_EACH and events[id] < _EVENTS_EACH
        ]
        if lacking:
            most = GAMES_EACH // min(_OPPONENTS, *(matches_each[id] for id in lacking))
            with arena.database.read() as session:
                taken = decode_games(results.record(session, match.id))[:most]
            games.update(dict.fromkeys(match.lineup, len(taken)))
            events.update(dict.fromkeys(match.lineup, sum(len(game.events) for game in taken)))
            lineup = [versions[id] for id in match.lineup]
            yield [Replay.of(game, match.id, rules, lineup) for game in taken]
