"""Play recorded games again on the vector engine. They are trusted to obey the rules."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine import CARDS, codes
from arena_sdk._engine.vector import Bools, Ints, Recorder, VectorEngine
from referee.play.replay.replay import Replay


class _RecordedChance:
    """A shuffler that orders each stock so that the cards come off it as they did."""

    def __init__(self, events: Ints, starts: Ints, seats: int) -> None:
        kind = codes.kind_of(events)
        # By event: the shuffle that its card is from, counted through all the games.
        shuffle = ((kind == codes.ROUND) | (kind == codes.SHUFFLE)).cumsum() - 1
        taken = np.flatnonzero((kind == codes.DEAL) | (kind == codes.DRAW))
        self._next = shuffle[starts]
        self._keys = np.full((shuffle[-1] + 1, len(CARDS)), len(events), np.uint64)
        self._keys[shuffle[taken], codes.card_of(events[taken])] = taken
        self._takes_cards = np.zeros((shuffle[-1] + 1, seats), bool)
        self._takes_cards[shuffle[taken], codes.seat_of(events[taken])] = True

    def shuffle_keys(self, games: Ints) -> NDArray[np.uint64]:
        self._next[games] += 1
        keys: NDArray[np.uint64] = self._keys[self._next[games] - 1]
        return keys

    def slips(self, games: Ints, probability: float) -> Bools:
        is_dealt_in: Bools = self._takes_cards[self._next[games]]
        return is_dealt_in


class RecordedGames:
    """Games to play again, all with the same rules and seat count, known by index in `replays`."""

    def __init__(self, replays: Sequence[Replay], recorder: Recorder) -> None:
        lengths, seats = np.array([len(r.events) for r in replays]), len(replays[0].seats)
        self._events = np.concatenate([np.asarray(r.events, np.int64) for r in replays])
        self._starts = lengths.cumsum() - lengths
        chance = _RecordedChance(self._events, self._starts, seats)
        self.engine = VectorEngine(replays[0].rules, seats, len(replays), chance, recorder)

    def turns(self) -> Iterator[tuple[Ints, Ints, Bools]]:
        """Step through the turns, yielding the games left, their moves, and which forget to draw.

        The move is 0 for a forfeit. While the caller has them, the engine is just before the moves.
        """
        engine, events = self.engine, self._events
        kind = codes.kind_of(events)
        actions = np.flatnonzero((kind == codes.PLAY) | (kind == codes.FORFEIT))
        upcoming = np.searchsorted(actions, self._starts)
        is_forgetful = np.append(kind[1:] == codes.FORGET, False)
        engine.deal(np.arange(len(self._starts)), codes.seat_of(events[self._starts]))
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
