"""A sample of a tournament's games that has about as many of each entry, against many others."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

from referee.core.arena import Arena
from referee.core.lookup import rules_of
from referee.replay.record import decode_games
from referee.replay.replay import Replay
from referee.store import matches, results
from referee.store.bots import BotVersion
from referee.store.tables import DONE, Tournament

GAMES_EACH = 400
_OPPONENTS = 8
# Where games are very long, an entry's sample ends here.
_EVENTS_EACH = 200_000


def sample_games(
    arena: Arena, tournament: Tournament, entries: Sequence[BotVersion]
) -> Iterator[list[Replay]]:
    """Some of one match's games at a time. The same games always give the same sample."""
    versions = {entry.id: (entry.name, entry.number) for entry in entries}
    with arena.database.read() as session:
        done = matches.active(session, tournament, DONE)
    played = [(id, match) for id, match in done.items() if versions.keys() >= set(match.lineup)]
    random.Random(0).shuffle(played)
    matches_each = Counter(id for _, match in played for id in match.lineup)
    games, events, rules = Counter[int](), Counter[int](), rules_of(tournament)
    for match_id, match in played:
        lacking = [
            id for id in match.lineup if games[id] < GAMES_EACH and events[id] < _EVENTS_EACH
        ]
        if lacking:
            most = GAMES_EACH // min(_OPPONENTS, *(matches_each[id] for id in lacking))
            with arena.database.read() as session:
                taken = decode_games(results.record(session, match_id))[:most]
            games.update(dict.fromkeys(match.lineup, len(taken)))
            events.update(dict.fromkeys(match.lineup, sum(len(game.events) for game in taken)))
            lineup = [versions[id] for id in match.lineup]
            yield [Replay.of(game, match_id, rules, lineup) for game in taken]
