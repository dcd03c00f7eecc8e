"""Play a replay through the engine again, and notice where it breaks the rules."""

from collections.abc import Iterator, Sequence

from arena_sdk._engine import CARDS, FAULT_REASONS, Chance, Engine, codes, decode_events, event_json
from referee.common.errors import ArenaError
from referee.play.replay.replay import Replay

_TAKES_A_CARD = frozenset((codes.DEAL, codes.DRAW))
_SHUFFLES = frozenset((codes.ROUND, codes.SHUFFLE))


class BrokenReplay(ArenaError):
    pass


class RecordedChance:
    """A shuffler that orders each stock so that the cards come off it as the replay records."""

    def __init__(self, events: Sequence[int]) -> None:
        # For each shuffle, the last first: the events that take a card from its stock.
        self._stocks: list[list[int]] = []
        taken: list[int] = []
        for event in events:
            if (kind := event & 15) in _TAKES_A_CARD:
                taken.append(event)
            elif kind in _SHUFFLES:
                self._stocks.append(taken := [])
        self._stocks.reverse()

    def shuffle(self, cards: Sequence[int]) -> bytes:
        taken = bytes([event >> 8 & 255 for event in self._stocks.pop()] if self._stocks else ())
        left = bytes(cards).translate(None, taken)
        if len(left) + len(taken) != len(cards):
            card = next(c for i, c in enumerate(taken) if c not in cards or c in taken[:i])
            name = CARDS[card] if card < len(CARDS) else "a card"
            raise BrokenReplay(f"{name} is dealt or drawn when it is not in the stock.")
        return left + taken[::-1]

    def slips(self, seat: int, probability: float) -> bool:
        dealt = self._stocks[-1] if self._stocks else []
        return any(codes.unpack(event)[:2] == (codes.DEAL, seat) for event in dealt)


def reenact(replay: Replay, chance: Chance | None = None) -> Iterator[tuple[Engine, int]]:
    """Play a game again, and yield the engine before each decision with the play or forfeit made.

    With `chance`, the cards must also be those that it deals.
    """
    events = list(replay.events)
    if not events or codes.kind_of(events[0]) != codes.ROUND:
        raise BrokenReplay("It does not begin with a round.")
    if codes.seat_of(events[0]) >= len(replay.seats):
        raise BrokenReplay(
            f"Its first dealer, seat {codes.seat_of(events[0])}, is not at the table."
        )
    engine = Engine(replay.rules, len(replay.seats), chance or RecordedChance(events))
    engine.deal(codes.seat_of(events[0]))
    checked = 0
    while True:
        _compare(events, engine.events, checked)
        checked = len(engine.events)
        if engine.is_over:
            break
        if checked == len(events):
            raise BrokenReplay("It stops before the game is over.")
        action = events[checked]
        kind, seat, _, value = codes.unpack(action)
        forfeits = kind == codes.FORFEIT and 1 <= value <= len(FAULT_REASONS)
        if seat != engine.turn or not (forfeits or codes.move_of(action) in engine.moves):
            raise BrokenReplay(f"{_show(action)} is not a legal turn for seat {engine.turn}.")
        yield engine, action
        if forfeits:
            engine.forfeit(FAULT_REASONS[value - 1])
        else:
            forgets = events[checked + 1 : checked + 2] == [codes.pack(codes.FORGET, seat)]
            engine.play(codes.move_of(action), draws=not (forgets and replay.rules.manual_draw))
    if checked < len(events):
        raise BrokenReplay("It goes on after the game is over.")
    if engine.winner != replay.winner:
        raise BrokenReplay(f"It names seat {replay.winner} as winner, not seat {engine.winner}.")


def check_rules(replay: Replay, chance: Chance | None = None) -> None:
    for _ in reenact(replay, chance):
        pass


def _compare(recorded: list[int], due: list[int], start: int) -> None:
    if recorded[start : len(due)] != due[start:]:
        at = next(i for i in range(start, len(due)) if recorded[i : i + 1] != [due[i]])
        found = _show(recorded[at]) if at < len(recorded) else "nothing"
        raise BrokenReplay(f"It has {found} where {_show(due[at])} is due.")


def _show(code: int) -> str:
    try:
        event = event_json(decode_events([code])[0])
    except (ValueError, IndexError):
        return f"the code {code}"
    return f"[{event.pop('type')} {', '.join(f'{key} {value}' for key, value in event.items())}]"
