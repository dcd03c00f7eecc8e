"""The reference player in a match. It runs in the match host, and has no clock."""

import numpy as np

from referee.play.match.games import GamesInPlay
from referee.play.models.network import Network
from referee.play.models.reference import Positions, move_chances


class ReferencePlayer:
    def __init__(self, network: bytes) -> None:
        self._network = Network.from_bytes(network)

    def take_turns(self, games: GamesInPlay, number: int) -> None:
        engine = games.engine
        if (waiting := games.games_to_play(number)).size:
            assert games.public_history
            positions = Positions.of(games.public_history, waiting)
            chances = move_chances(self._network, engine.rules, positions)
            games.play(waiting, engine.moves[waiting, np.argmax(chances, axis=1)])
