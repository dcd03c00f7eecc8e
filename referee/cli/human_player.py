"""A person at the table, who sees only their own hand and has no clock."""

import re
import sys
from collections.abc import Sequence

from arena_sdk import Move
from arena_sdk._engine import CARDS, SUIT_LETTERS, decode_events, move_code, move_from_code, pretty
from referee.cli.output import say
from referee.cli.show_games import print_lines
from referee.errors import InputError
from referee.match.seating import seating
from referee.match.spec import BotResult
from referee.match.table import SeatState
from referee.replay.narrate import Narrator, show_cards
from referee.ticks import Tick

_TYPED = re.compile(r"(10|[2-9AJQK])([CDHS])?(?:(?:[\s,→]|->)+(-?\d{1,6}))?")


class HumanPlayer:
    """Plays one game. `names` go by position in the lineup."""

    def __init__(self, names: Sequence[str], stderr: bool) -> None:
        self.queue: list[SeatState] = []
        self._names = names
        self._stderr = stderr
        self._narrator: Narrator | None = None
        self._result = BotResult(started=True)

    def take_turns(self, tick: Tick) -> None:
        seat_state = self.queue.pop(0)
        engine = seat_state.engine
        names = [self._names[position] for position in seating(len(self._names), seat_state.number)]
        self._narrator = self._narrator or Narrator(engine.rules, names)
        seen = decode_events(list(map(seat_state.as_seen, engine.events[seat_state.sent :])))
        seat_state.sent = len(engine.events)
        print_lines(self._narrator.tell(seen), self._stderr)
        if not engine.moves:
            self._say(
                f"{'Nobody' if engine.winner is None else names[engine.winner]} wins.\n", "bold"
            )
            return
        lives = ", ".join(f"{name} {left}" for name, left in zip(names, engine.lives, strict=True))
        hand = show_cards(CARDS[card] for card in engine.hands[seat_state.seat])
        self._say(f"The count is {engine.count}. You hold {hand}. Lives: {lives}.", "bold")
        move = self._ask(list(map(move_from_code, engine.moves)), engine.rules.manual_draw)
        engine.play(move_code(move), move.draws)
        self._result.decisions += 1
        seat_state.pass_turn()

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
