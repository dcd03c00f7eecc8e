"""A person at the table, who sees only their own hand and has no clock."""

import re
import sys
from collections.abc import Sequence

import numpy as np

from arena_sdk import Move
from arena_sdk._engine import CARDS, SUIT_LETTERS, decode_events, move_code, move_from_code, pretty
from referee.cli.output import say
from referee.cli.show_games import print_lines
from referee.common.errors import InputError
from referee.play.match.games import GamesInPlay
from referee.play.replay.narrate import Narrator, show_cards

_TYPED = re.compile(r"(10|[2-9AJQK])([CDHS])?(?:(?:[\s,→]|->)+(-?\d{1,6}))?")

# How a mistyped card starts. An ace may be given as its worth, or as a word.
_RANK = re.compile(r"(?P<rank>10|[2-9AJQK])[CDHS]?(?![A-Z])|\+?11?(?!\d)|ACE")


class HumanPlayer:
    """A person who plays one game at the terminal. `names` go by position in the lineup."""

    def __init__(self, names: Sequence[str], stderr: bool) -> None:
        self._names = names
        self._stderr = stderr
        self._narrator: Narrator | None = None

    def take_turns(self, games: GamesInPlay, number: int) -> None:
        turn, rules = games.tell(games.waiting(number)), games.engine.rules
        names = [self._names[each] for each in games.positions[0]]
        self._narrator = self._narrator or Narrator(rules, names)
        print_lines(self._narrator.tell(decode_events(turn.events.tolist())), self._stderr)
        if not turn.moves.size:
            games.dismiss(turn.places)
            (winner,) = games.engine.winner
            self._say(f"{'Nobody' if winner < 0 else names[winner]} wins.\n", "bold")
            return
        lives = ", ".join(f"{name} {left}" for name, left in zip(names, turn.lives[0], strict=True))
        hand = show_cards(CARDS[card] for card in turn.hands)
        self._say(f"The count is {turn.counts[0]}. You hold {hand}. Lives: {lives}.", "bold")
        move = self._ask(list(map(move_from_code, turn.moves.tolist())), rules.manual_draw)
        games.play(turn.games, np.array([move_code(move)]), np.array([not move.draws]))
        games.match_of(0).results[number - 1].usage.decisions += 1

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
    """Read a typed move: a rank, then optionally its suit, the count after it, and "forget"."""
    text = text.strip().upper().translate(SUIT_LETTERS)
    forgets = may_forget and text.endswith("FORGET")
    typed = _TYPED.fullmatch(text.removesuffix("FORGET" * forgets).strip())
    rank, suit, count = typed.groups() if typed else (None, None, None)
    of_card = [m for m in moves if m.card.rank == rank and suit in (None, m.card.suit)]
    fitting = [move for move in of_card if count in (None, str(move.count))]
    if len({move.count for move in fitting}) != 1:
        raise InputError(_advice(text, of_card, moves, bool(typed), may_forget))
    return fitting[0].without_draw() if forgets else fitting[0]


def _advice(
    text: str, of_card: Sequence[Move], moves: Sequence[Move], is_a_card: bool, may_forget: bool
) -> str:
    """`of_card` are the moves of the card that was typed, whatever came after it."""
    if not is_a_card and (start := _RANK.match(text)):
        rank = start["rank"] or "A"
        of_card = [move for move in moves if move.card.rank == rank]
    if of_card:
        forms = (f"{m.card} {m.count}" for m in of_card if m.card == of_card[0].card)
        return f"Type the card and say which count it leads to: {' or '.join(forms)}"
    if is_a_card:
        return "That is not one of your moves."
    or_forget = ' Add "forget" to leave out your draw.' * may_forget
    return f"Type a card, such as {moves[0].card.rank} or {moves[0].card}, or quit.{or_forget}"
