"""A game in words, as someone at the table would call it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from arena_sdk import Bust, Card, Deal, Draw, Event, Forfeit, Forget, Play, Round, Rules, Shuffle
from arena_sdk._engine import pretty
from referee.common.text import plural


@dataclass
class Line:
    kind: Literal["round", "deal", "play", "note", "loss"]
    text: str
    turn: int | None = None
    count: int | None = None
    hand: str = ""


def show_cards(cards: Iterable[Card]) -> str:
    return " ".join(map(pretty, cards))


class Narrator:
    """A teller of one game in words, which can be given the events a few at a time."""

    def __init__(self, rules: Rules, names: Sequence[str]) -> None:
        self._rules = rules
        self._names = names
        self._hands: dict[int, list[Card]] = {}
        self._out: set[int] = set()
        self._count = self._turn = self._round = 0

    def tell(self, events: Iterable[Event]) -> list[Line]:
        lines: list[Line] = []
        for event in events:
            if isinstance(event, Draw | Forget):
                self._pick_up(event, next(line for line in reversed(lines) if line.kind == "play"))
            else:
                lines += self._lines(event)
        return lines

    def _lines(self, event: Event) -> Iterator[Line]:
        match event:
            case Round(dealer):
                self._round += 1
                self._count = 0
                yield Line("round", f"Round {self._round}. {self._names[dealer]} deals.")
            case Deal(seat, cards):
                if cards:
                    self._hands[seat] = list(cards)
                slip = "The dealer slips: " if seat in self._out else ""
                dealt = show_cards(cards) if cards else "in"
                yield Line("deal", f"{slip}{self._names[seat]} is dealt {dealt}.")
            case Play():
                yield self._play(event)
            case Shuffle():
                yield Line("note", "The stock ran out, and the pile was shuffled into a new one.")
            case Bust():
                yield Line("loss", self._bust(event))
            case Forfeit(seat, reason):
                self._turn += 1
                self._out.add(seat)
                yield Line("loss", f"{self._names[seat]} forfeits: {reason}.", self._turn)

    def _play(self, play: Play) -> Line:
        effect = self._rules.cards[play.card.rank]
        remarks = {
            f", straight to {play.count}": effect.jump and play.count != self._count,
            ", turning play around": effect.reverse,
            ", skipping the next seat": effect.skip,
        }
        text = f"{self._names[play.seat]} {'passes with' if effect.passes else 'plays'} "
        text += pretty(play.card) + "".join(remark for remark, holds in remarks.items() if holds)
        if play.card in self._hands.get(play.seat, ()):
            self._hands[play.seat].remove(play.card)
        self._turn += 1
        self._count = play.count
        return Line("play", text, self._turn, play.count)

    def _pick_up(self, event: Draw | Forget, line: Line) -> None:
        if isinstance(event, Forget):
            line.text += ", and forgets to pick up"
        elif event.card:
            line.text += f", and draws {pretty(event.card)}"
            self._hands[event.seat].append(event.card)
        line.text += "."
        line.hand = show_cards(self._hands.get(event.seat, ()))

    def _bust(self, bust: Bust) -> str:
        hand = self._hands.get(bust.seat)
        text = f"{self._names[bust.seat]} is stuck at {self._count}"
        text += f" with {show_cards(hand)}" if hand else ""
        self._count = 0
        if bust.seat in self._out:
            return f"{text}, and has no life to lose."
        if bust.lives:
            return f"{text}, and loses a life: {plural(bust.lives, 'life', 'lives')} left."
        self._out.add(bust.seat)
        return f"{text}, and is out."


def describe_rules(rules: Rules) -> list[str]:
    after_bust = {
        "continue": "Play goes on from 0 with the same hands.",
        "redeal": "Then the cards are dealt again, and the count starts from 0.",
    }
    slip = f"A seat that is out is dealt back in by mistake, {rules.dealer_slip:.0%} of the time."
    sentences = {
        f"Each seat has {plural(rules.lives, 'life', 'lives')} and holds "
        f"{plural(rules.hand_size, 'card')}. Play one, and draw one.": True,
        f"The count may not pass {rules.limit}. A seat that cannot play loses a life.": True,
        after_bust[rules.after_bust]: True,
        "The count never goes below 0.": rules.floor_at_zero,
        "A seat that forgets to pick up plays on with a smaller hand.": rules.manual_draw,
        slip: rules.dealer_slip,
        "Each life is a coin, and the winner takes the pot.": rules.betting,
        f"The last seat with a life wins. From 2 to {rules.max_seats} can play.": True,
    }
    return [sentence for sentence, holds in sentences.items() if holds]


def describe_cards(rules: Rules) -> dict[str, str]:
    """Each group of ranks, such as "2 3 5", with its effect in words."""
    ranks: dict[str, list[str]] = {}
    for rank, effect in rules.cards.items():
        amounts = " or ".join(f"{add:+}" if add else "0" for add in effect.add)
        parts = {
            "its face value": amounts == f"+{rank}",
            amounts: amounts and amounts != f"+{rank}",
            f"the count becomes {rules.limit}": effect.jump,
            "a pass": effect.passes,
            "turns play around": effect.reverse,
            "skips the next seat": effect.skip,
        }
        ranks.setdefault(", ".join(part for part, holds in parts.items() if holds), []).append(rank)
    return {" ".join(group): text for text, group in ranks.items()}
