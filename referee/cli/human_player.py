"""A person at the table, who sees only their own hand and has no clock."""

import re
import sys
from collections.abc import Sequence

import numpy as np

from arena_sdk import Move
from arena_sdk._engine import CARDS, SUIT_LETTERS, decode_events, move_code, move_from_code, pretty
from referee.cli.output import say
from referee.cli.show_games import print_lines
from referee.errors import InputError
from referee.match.games import MatchGames
from referee.match.seating import seating
from referee.match.spec import BotResult
from referee.replay.narrate import Narrator, show_cards
from referee.ticks import Tick

_TYPED = re.compile(r"(10|[2-9AJQK])([CDHS])?(?:(?:[\s,→]|->)+(-?\d{1,6}))?")


class HumanPlayer:
    """Plays one game. `names` go by position in the lineup."""

    def __init__(self, names: Sequence[str], stderr: bool) -> None:
        self._names = names
        self._stderr = stderr
        self._narrator: Narrator | None = None
        self._result = BotResult(started=True)

    def take_turns(self, games: MatchGames, position: int, tick: Tick) -> None:
        turn, rules = games.tell(position, most=1), games.engine.rules
        games.dequeue(position, 1)
        names = [self._names[each] for each in seating(len(self._names), games.first)]
        self._narrator = self._narrator or Narrator(rules, names)
        print_lines(self._narrator.tell(decode_events(turn.events.tolist())), self._stderr)
        if not turn.moves.size:
            (winner,) = games.engine.winner
            self._say(f"{'Nobody' if winner < 0 else names[winner]} wins.\n", "bold")
            return
        lives = ", ".join(f"{name} {left}" for name, left in zip(names, turn.lives[0], strict=True))
        hand = show_cards(CARDS[card] for card in turn.hands)
        self._say(f"The count is {turn.counts[0]}. You hold {hand}. Lives: {lives}.", "bold")
        move = self._ask(list(map(move_from_code, turn.moves.tolist())), rules.manual_draw)
        games.play(turn.games, np.array([move_code(move)]), np.array([not move.draws]))
        self._result.decisions += 1

    def finish(self) -> BotResult:
        return self._result

    def close(self) -> None:
        self._narrator = None

    def _ask(self, moves: list[Move], may_forget: bool) -> Move:
        while True:
            self._say("You can play: " + ", ".join(f"{pretty(m.card)} → {m.count}" for m in moves))
            print(
                "Your card: ", end="", file=sys.stderr if self._stderr else sys.stdout, flush=True
            )
            if not (line := sys.stdin.readline(200)):
                raise InputError("The input ended before the game did.")
            if line.strip().lower() in ("quit", "exit"):
                raise KeyboardInterrupt
            try:
                return read_move(line, moves, may_forget)
            except InputError as error:
                self._say(str(error), "red")

    def _say(self, text: str, style: str = "") -> None:
        say(text, style, self._stderr)


def read_move(text: str, moves: Sequence[Move], may_forget: bool) -> Move:
    """A rank, perhaps its suit, perhaps the count after it, and perhaps the word "forget"."""
    text = text.strip().upper().translate(SUIT_LETTERS)
    forgets = may_forget and text.endswith("FORGET")
    typed = _TYPED.fullmatch(text.removesuffix("FORGET" * forgets).strip())
    example = f"{moves[0].card.rank} or {moves[0].card}"
    if not typed:
        or_forget = ' Add "forget" to leave out your draw.' * may_forget
        raise InputError(f"Type a card, such as {example}, or quit.{or_forget}")
    rank, suit, count = typed.groups()
    fitting = [
        move
        for move in moves
        if move.card.rank == rank
        and suit in (None, move.card.suit)
        and count in (None, str(move.count))
    ]
    if not fitting:
        raise InputError("That is not one of your moves.")
    if len({move.count for move in fitting}) > 1:
        raise InputError(f"Say which count too, as in: {fitting[0].card} {fitting[0].count}")
    return fitting[0].without_draw() if forgets else fitting[0]
