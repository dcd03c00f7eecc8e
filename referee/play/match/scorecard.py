"""One bot's part in one match: its faults, its notes, and whether it has lost the games left."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from arena_sdk._engine import CARDS, FaultReason, move_from_code, pretty
from arena_sdk._engine.arrays import NO_CARD
from referee.play.match.games import GamesInPlay, LiveMatch
from referee.play.match.notes import NoteCollector
from referee.play.match.spec import Fault
from referee.play.replay.narrate import show_cards
from referee.play.sandbox.base import BotFailure

MAX_DETAILED_FAULTS = 20


class Scorecard:
    def __init__(self, games: GamesInPlay, match: LiveMatch, position: int) -> None:
        self.result = match.results[position]
        end = match.spec.first + match.spec.games
        self.notes, self.printed = NoteCollector(end), NoteCollector(end)
        self.result.notes, self.result.printed = self.notes.notes, self.printed.notes
        # Set when the bot has lost all the games that are left in this match.
        self.verdict: BotFailure | None = None
        self._games = games
        self._crashes = 0

    def count_crash(self, failure: BotFailure) -> None:
        """Count a crash or a stall. Past the limit, the games that are left are lost."""
        self._crashes += 1
        if self._crashes > self._games.table.limits.crashes and not self.verdict:
            count = f" That makes {self._crashes} crashes and stalls in this match."
            summary, _, detail = str(failure).partition("\n")
            summary += count if self._crashes > 1 else ""
            self.verdict = BotFailure(failure.reason, summary).with_detail(detail)

    def add_fault(self, game: int, failure: BotFailure) -> None:
        """Record a fault in a game that is about to be forfeited."""
        counts = self.result.fault_counts
        counts[failure.reason] = counts.get(failure.reason, 0) + 1
        if len(self.result.faults) < MAX_DETAILED_FAULTS:
            self.result.faults.append(self._describe(game, failure))

    def _describe(self, game: int, failure: BotFailure) -> Fault:
        engine, message = self._games.engine, str(failure)
        seat = int(engine.turn[game])
        # A failure that ends the whole match is not about this position.
        if failure is not self.verdict:
            summary, _, detail = message.partition("\n")
            hand = show_cards(CARDS[card] for card in engine.hands[game, seat] if card != NO_CARD)
            moves = map(move_from_code, filter(None, engine.moves[game].tolist()))
            legal = ", ".join(f"{pretty(move.card)} → {move.count}" for move in moves)
            position = f"Hand {hand} at count {engine.count[game]}. Legal: {legal}."
            message = f"{summary}\n{position}\n{detail}".strip()
        (turn,) = self._games.turn_numbers(np.array([game])).tolist()
        return Fault(int(self._games.numbers[game]), seat, turn, failure.reason, message)


def forfeit(
    games: GamesInPlay, cards: Mapping[LiveMatch, Scorecard], failures: Mapping[int, BotFailure]
) -> None:
    """Forfeit one bot's turn in each game of `failures`. One that is already over costs nothing."""
    by_reason = defaultdict[FaultReason, list[int]](list)
    for game, failure in failures.items():
        if not games.engine.is_over[game]:
            cards[games.match_of(game)].add_fault(game, failure)
            by_reason[failure.reason].append(game)
    for reason, lost in by_reason.items():
        games.forfeit(np.array(lost), reason)
