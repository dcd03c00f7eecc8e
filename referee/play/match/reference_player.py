"""The reference player in a match. It runs in the match host, and has no clock."""

import numpy as np

from referee.common.ticks import Tick
from referee.play.match.games import MatchGames
from referee.play.match.spec import BotResult
from referee.play.models.network import Network
from referee.play.models.reference import Positions, move_chances


class ReferencePlayer:
    def __init__(self, network: bytes) -> None:
        self._network = Network.from_bytes(network)

    def take_turns(self, games: MatchGames, position: int, tick: Tick) -> None:
        engine, waiting = games.engine, games.waiting(position)
        games.dequeue(position, len(waiting))
        if (waiting := waiting[~engine.is_over[waiting]]).size:
            assert games.public_history
            positions = Positions.of(games.public_history, waiting)
            chances = move_chances(self._network, engine.rules, positions)
            games.play(waiting, engine.moves[waiting, np.argmax(chances, axis=1)])

    def finish(self) -> BotResult:
        return BotResult(started=True)

    def close(self) -> None:
        """Do nothing, since the reference player has nothing to release."""
