"""Play recorded games again, many at a time. They are trusted to obey the rules."""

from collections.abc import Iterator, Sequence

import numpy as np

from arena_sdk._engine import codes
from arena_sdk._engine.arrays import Bools, Ints
from arena_sdk._engine.core.batch import GameBatch
from referee.play.replay.reenact import RecordedChance
from referee.play.replay.replay import Replay


class RecordedGames:
    """Games to play again, all with the same rules and seat count, known by index in `replays`."""

    def __init__(self, replays: Sequence[Replay]) -> None:
        lengths, seats = np.array([len(r.events) for r in replays]), len(replays[0].seats)
        self._events = np.concatenate([np.asarray(r.events, np.int64) for r in replays])
        self._starts = lengths.cumsum() - lengths
        chances = [RecordedChance(replay.events) for replay in replays]
        dealers = codes.seat_of(self._events[self._starts]).tolist()
        self.engine = GameBatch(replays[0].rules, seats, len(replays))
        self.engine.deal(np.arange(len(replays)), chances, dealers)

    def turns(self) -> Iterator[tuple[Ints, Ints, Bools]]:
        """Step through the turns, yielding the games left, their moves, and which forget to draw.

        The move is 0 for a forfeit. While the caller has them, the engine is just before the moves.
        """
        engine, events = self.engine, self._events
        kind = codes.kind_of(events)
        actions = np.flatnonzero((kind == codes.PLAY) | (kind == codes.FORFEIT))
        upcoming = np.searchsorted(actions, self._starts)
        is_forgetful = np.append(kind[1:] == codes.FORGET, False)
        while (games := np.flatnonzero(~engine.is_over)).size:
            at = actions[upcoming[games]]
            is_play = kind[at] == codes.PLAY
            moves = codes.move_of(events[at]) * is_play
            yield games, moves, is_forgetful[at]
            if is_play.any():
                engine.play(games[is_play], moves[is_play], is_forgetful[at[is_play]])
            if not is_play.all():
                engine.forfeit(games[~is_play], "error")
            upcoming[games] += 1
