"""The lines that a bot is sent. docs/line-protocol.md describes each of them."""

from itertools import accumulate, pairwise
from typing import NamedTuple

from arena_sdk._engine import codes
from arena_sdk._engine.cards import CARDS
from arena_sdk._engine.events import FAULT_REASONS
from arena_sdk._engine.rules import Effect, Rules
from arena_sdk._proto import bot_pb2 as pb

_SETTINGS = (
    "lives", "hand_size", "after_bust", "floor_at_zero", "manual_draw", "dealer_slip", "betting",
    "max_plays",
)  # fmt: skip
_EVENT_LINES = {
    codes.ROUND: "round {seat}\n",
    codes.DEAL: "deal {seat} {card}\n",
    codes.PLAY: "play {seat} {card} {value}\n",
    codes.SHUFFLE: "shuffle\n",
    codes.DRAW: "draw {seat} {card}\n",
    codes.FORGET: "forget {seat}\n",
    codes.BUST: "bust {seat} {value}\n",
    codes.FORFEIT: "forfeit {seat} {value}\n",
}
_CARD_WORDS = {**dict(enumerate(map(str, CARDS))), codes.HIDDEN: "?"}


class Turn(NamedTuple):
    """One turn of a batch, as text."""

    game: int
    # The lines that tell the bot what it has not heard yet, from `game` to the last event.
    news: str
    # The lines from `direction` to `moves`. If the game has ended, only `over`.
    position: str
    # Each a card and the count after it. There are none if the game has ended.
    moves: list[str]


def rules_lines(rules: Rules, seats: int) -> str:
    lines = [
        f"rules {'-'.join(rules.name.split()) or '-'} seats {seats} limit {rules.limit}",
        *(f"setting {name} {str(getattr(rules, name)).lower()}" for name in _SETTINGS),
        *(f"card {rank} {_effect_words(effect)}" for rank, effect in rules.cards.items()),
        " ".join(["safe", *(rank for rank, effect in rules.cards.items() if effect.safe)]),
    ]
    return "".join(f"{line}\n" for line in lines)


def _effect_words(effect: Effect) -> str:
    words = ["jump"] if effect.jump else ["add", *map(str, effect.add)]
    flags = {"reverse": effect.reverse, "skip": effect.skip, "pass": effect.passes}
    return " ".join([*words, *filter(flags.get, flags)])


def _event_line(event: int) -> str:
    kind, seat, card, value = codes.unpack(event)
    shown = FAULT_REASONS[value - 1] if kind == codes.FORFEIT else value
    return _EVENT_LINES[kind].format(seat=seat, card=_CARD_WORDS[card], value=shown)


def _move_words(move: int) -> str:
    return f"{_CARD_WORDS[codes.card_of(move)]} {codes.value_of(move)}"


_event_lines = codes.Memo(_event_line).__getitem__
_moves_words = codes.Memo(_move_words).__getitem__
_numbers = codes.Memo[bytes, str](lambda numbers: " ".join(map(str, numbers))).__getitem__


class Narrator:
    """It turns batches into lines, and remembers what a bot has yet to be told of each game."""

    def __init__(self, seats: int) -> None:
        self._seats = seats
        # By game: the bot's seat, and the lines that were held back with a deferred turn.
        self._own_seats: dict[int, int] = {}
        self._untold: dict[int, str] = {}

    @property
    def has_open_games(self) -> bool:
        return bool(self._own_seats)

    def turns(self, batch: pb.Batch) -> list[Turn]:
        """Put a batch into words. This loop runs for every decision, so it makes few calls."""
        own_seats, untold, seats = self._own_seats, self._untold, self._seats
        own_seats.update(zip(batch.new_games, batch.new_seats, strict=True))
        for game, seed in zip(batch.new_games, batch.new_rng_seeds, strict=True):
            untold[game] = f"seed {seed}\n"
        events = list(map(_event_lines, batch.events[:]))
        all_moves = list(map(_moves_words, batch.moves[:]))
        cards = list(map(_CARD_WORDS.__getitem__, batch.hands))
        lives, sizes = batch.lives, batch.hand_sizes
        turns = []
        start = card = 0
        for game, count, direction, stock, (event, event_end), (move, move_end) in zip(
            batch.games[:],
            batch.counts[:],
            batch.directions[:],
            batch.stock_sizes[:],
            pairwise(accumulate(batch.event_totals[:], initial=0)),
            pairwise(accumulate(batch.move_totals[:], initial=0)),
            strict=True,
        ):
            seat, end = own_seats[game], start + seats
            card_end = card + sizes[start + seat]
            news = f"game {game} seat {seat}\n{untold.pop(game, '')}"
            if moves := all_moves[move:move_end]:
                position = (
                    f"direction {direction}\nstock {stock}\nheld {_numbers(sizes[start:end])}\n"
                    f"count {count}\nlives {_numbers(lives[start:end])}\n"
                    f"hand {' '.join(cards[card:card_end])}\nmoves {' '.join(moves)}\n"
                )
            else:
                position = f"over {game}\n"
            turns.append(Turn(game, news + "".join(events[event:event_end]), position, moves))
            start, card = end, card_end
        return turns

    def hold_back(self, turn: Turn) -> None:
        """Keep a deferred turn's news, since the referee does not send that again."""
        self._untold[turn.game] = turn.news.partition("\n")[2]

    def forget(self, turn: Turn) -> None:
        del self._own_seats[turn.game]
