"""Cards and moves."""

from __future__ import annotations

from dataclasses import dataclass, field

from arena_sdk._engine.codes import PLAY, Memo, pack, unpack

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = ("C", "D", "H", "S")
SUIT_SIGNS = dict(zip(SUITS, "♣♦♥♠", strict=True))
SUIT_LETTERS = str.maketrans({sign: suit for suit, sign in SUIT_SIGNS.items()})


@dataclass(frozen=True, slots=True)
class Card:
    """A playing card. `str(card)` is its rank and then its suit, as in "10H"."""

    rank: str
    suit: str
    _code: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.rank not in RANKS or self.suit not in SUITS:
            raise ValueError(
                f"There is no card with rank {self.rank!r} and suit {self.suit!r}. "
                f"Ranks are {' '.join(RANKS)}, and suits are {' '.join(SUITS)}."
            )
        object.__setattr__(self, "_code", 4 * RANKS.index(self.rank) + SUITS.index(self.suit))

    @classmethod
    def parse(cls, text: str) -> Card:
        """Read a card such as "10H", "kd" or "4♠"."""
        text = text.strip().upper().translate(SUIT_LETTERS)
        return cls(text[:-1], text[-1:])

    def __str__(self) -> str:
        return self.rank + self.suit


@dataclass(frozen=True, slots=True)
class Move:
    """A card, and the count after it is played."""

    card: Card
    count: int
    draws: bool = True
    _code: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_code", pack(PLAY, 0, self.card._code, int(self.count)))

    def without_draw(self) -> Move:
        """Return the same move, but with no draw after it. Legal only under `manual_draw`."""
        return Move(self.card, self.count, draws=False)

    def __str__(self) -> str:
        return f"{self.card} → {self.count}" + ("" if self.draws else " without a draw")


CARDS = tuple(Card(rank, suit) for rank in RANKS for suit in SUITS)


def _decode_move(code: int) -> Move:
    _, _, card, count = unpack(code)
    return Move(CARDS[card], count)


move_from_code = Memo(_decode_move).__getitem__


def card_code(card: Card) -> int:
    return card._code


def move_code(move: Move) -> int:
    return move._code


def pretty(card: Card) -> str:
    return card.rank + SUIT_SIGNS[card.suit]
