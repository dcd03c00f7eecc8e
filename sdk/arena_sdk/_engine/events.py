"""What happens in a game, as typed objects that match a replay's JSON."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal, TypeAlias, get_args

from arena_sdk._engine import codes
from arena_sdk._engine.cards import CARDS, Card

FaultReason: TypeAlias = Literal["error", "illegal", "timeout", "memory", "crash", "protocol"]
# In the order of their numbers in bot.proto, which start at 1.
FAULT_REASONS: tuple[FaultReason, ...] = get_args(FaultReason)


@dataclass(frozen=True, slots=True)
class Round:
    """The event that begins a round: at the start of the game, and at each redeal."""

    type: ClassVar[Literal["round"]] = "round"
    dealer: int


@dataclass(frozen=True, slots=True)
class Deal:
    """The event of a seat being dealt its hand. `cards` is None for another seat's hand."""

    type: ClassVar[Literal["deal"]] = "deal"
    seat: int
    cards: tuple[Card, ...] | None


@dataclass(frozen=True, slots=True)
class Play:
    """The event of a seat playing a card. `count` is the count after it."""

    type: ClassVar[Literal["play"]] = "play"
    seat: int
    card: Card
    count: int


@dataclass(frozen=True, slots=True)
class Shuffle:
    """A reshuffle: the pile without its top card, and all cards set aside, become the stock."""

    type: ClassVar[Literal["shuffle"]] = "shuffle"


@dataclass(frozen=True, slots=True)
class Draw:
    """The event of a seat drawing a card. `card` is None for another seat's draw."""

    type: ClassVar[Literal["draw"]] = "draw"
    seat: int
    card: Card | None


@dataclass(frozen=True, slots=True)
class Forget:
    """The event of a seat forgetting to draw."""

    type: ClassVar[Literal["forget"]] = "forget"
    seat: int


@dataclass(frozen=True, slots=True)
class Bust:
    """The event of a seat having no legal move. `lives` is how many it has left."""

    type: ClassVar[Literal["bust"]] = "bust"
    seat: int
    lives: int


@dataclass(frozen=True, slots=True)
class Forfeit:
    """The event of a seat being put out of the game for a fault."""

    type: ClassVar[Literal["forfeit"]] = "forfeit"
    seat: int
    reason: FaultReason


Event: TypeAlias = Round | Deal | Play | Shuffle | Draw | Forget | Bust | Forfeit


def reason_code(reason: FaultReason) -> int:
    return FAULT_REASONS.index(reason) + 1


def forfeits_in(coded: Iterable[int]) -> list[Forfeit]:
    found = (codes.unpack(event) for event in coded if event & 15 == codes.FORFEIT)
    return [Forfeit(seat, FAULT_REASONS[reason - 1]) for _, seat, _, reason in found]


def _decode(code: int) -> Event:
    kind, seat, card, value = codes.unpack(code)
    hidden = card == codes.HIDDEN
    match kind:
        case codes.ROUND:
            return Round(seat)
        case codes.DEAL:
            return Deal(seat, None if hidden else (CARDS[card],))
        case codes.PLAY:
            return Play(seat, CARDS[card], value)
        case codes.SHUFFLE:
            return Shuffle()
        case codes.DRAW:
            return Draw(seat, None if hidden else CARDS[card])
        case codes.FORGET:
            return Forget(seat)
        case codes.BUST:
            return Bust(seat, value)
        case codes.FORFEIT:
            return Forfeit(seat, FAULT_REASONS[value - 1])
    raise ValueError(f"{code} is not an event")


_DECODED = codes.Memo(_decode)


def decode_events(coded: Iterable[int]) -> list[Event]:
    """Turn codes into events. A deal has a code for each card, and those are joined."""
    events: list[Event] = []
    for code in coded:
        event = _DECODED[code]
        if type(event) is Deal and events:
            last = events[-1]
            if type(last) is Deal and last.seat == event.seat:
                if last.cards and event.cards:
                    events[-1] = Deal(event.seat, last.cards + event.cards)
                continue
        events.append(event)
    return events


def encode_events(events: Iterable[Event], hand_size: int) -> list[int]:
    """Turn events into codes, undoing `decode_events`. A hidden deal has `hand_size` cards."""
    coded: list[int] = []
    for event in events:
        match event:
            case Round(dealer):
                coded.append(codes.pack(codes.ROUND, dealer))
            case Deal(seat, cards):
                dealt = [card._code for card in cards] if cards else [codes.HIDDEN] * hand_size
                coded += [codes.pack(codes.DEAL, seat, card) for card in dealt]
            case Play(seat, card, count):
                coded.append(codes.pack(codes.PLAY, seat, card._code, count))
            case Shuffle():
                coded.append(codes.SHUFFLE)
            case Draw(seat, card):
                coded.append(codes.pack(codes.DRAW, seat, card._code if card else codes.HIDDEN))
            case Forget(seat):
                coded.append(codes.pack(codes.FORGET, seat))
            case Bust(seat, lives):
                coded.append(codes.pack(codes.BUST, seat, 0, lives))
            case Forfeit(seat, reason):
                coded.append(codes.pack(codes.FORFEIT, seat, 0, reason_code(reason)))
            case _:
                raise TypeError(f"{event!r:.60} is not an event.")
    return coded


def event_json(event: Event) -> dict[str, Any]:
    result: dict[str, Any] = {"type": event.type}
    for field in fields(event):
        value = getattr(event, field.name)
        if isinstance(value, tuple):
            value = [str(card) for card in value]
        result[field.name] = str(value) if isinstance(value, Card) else value
    return result
