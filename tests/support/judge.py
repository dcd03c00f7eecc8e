"""A slow, plain judge of whole games of 99.

It is written from docs/rules.md alone, with the event names of docs/formats.md, and must share no
code with the engine: it is useful only as a second, independent reading of the rules.
"""

from collections import namedtuple

Verdict = namedtuple("Verdict", "turns winner places coins")


def ruleset(name):
    """The rules that a name such as "family+ten-either" stands for, as a plain dict."""
    preset, *variations = name.split("+")
    cards = {str(face): {"add": [face]} for face in range(2, 11)}
    rules = {
        "limit": {"classic": 99, "family": 99, "junior": 50}[preset],
        "lives": 3,
        "hand_size": 3,
        "after_bust": "redeal" if preset == "family" else "continue",
        "floor_at_zero": False,
        "manual_draw": preset == "family",
        "dealer_slip": 0.0,
        "betting": False,
        "max_plays": 10_000,
        "cards": cards,
    }
    if preset in ("classic", "family"):
        cards["A"] = {"add": [1, 11]}
        cards["4"] = {"add": [0], "reverse": True}
        cards["9"] = {"add": [0] if preset == "classic" else [9]}
        cards["10"] = {"add": [-10]}
        cards["J"] = {"add": [10]} if preset == "classic" else {"jump": True}
        cards["Q"] = {"add": [10]}
    cards["K"] = {"add": [0]} if preset == "family" else {"jump": True}

    for variation in variations:
        if variation == "nine-pass":
            cards["9"] = {"add": [0], "pass": True}
        elif variation == "ten-either":
            cards["10"] = {"add": [10, -10]}
        elif variation == "three-skips":
            cards["3"] = {"add": [3], "skip": True}
        elif variation == "betting":
            rules["betting"] = True
        elif variation == "dealer-slip":
            assert rules["after_bust"] == "redeal", "dealer-slip needs redeal"
            rules["dealer_slip"] = 0.1
        else:
            raise KeyError(variation)
    return rules


def legal_moves(rules, hand, count):
    """Every (card, count after it) that this hand may play on this count."""
    moves = set()
    for card in hand:
        effect = rules["cards"][card[:-1]]
        if effect.get("jump"):
            moves.add((card, rules["limit"]))
            continue
        for amount in effect.get("add") or [0]:
            after = max(count + amount, 0) if rules["floor_at_zero"] else count + amount
            if after <= rules["limit"]:
                moves.add((card, after))
    return moves


class Table:
    """A game in progress. It works out what must happen next, and checks that the events agree."""

    def __init__(self, rules, seats, events):
        self.rules, self.seats, self.events = rules, seats, events
        self.read = 0  # How many events have been read.
        self.lives = [rules["lives"]] * seats
        self.out = []  # The seats with no lives, in the order that they went out.
        self.forfeited = set()
        self.plays = 0
        self.turns = []

    def check(self, holds, complaint):
        assert holds, f"events[{self.read - 1}] is {self.events[self.read - 1]}, but {complaint}"

    def next_is(self, kind, **fields):
        wanted = {"type": kind, **fields}
        return self.read < len(self.events) and wanted.items() <= self.events[self.read].items()

    def expect(self, kind, **fields):
        """Read the next event, which must be of this kind and have these fields."""
        wanted = {"type": kind, **fields}
        assert self.read < len(self.events), f"the events end, but {wanted} is due"
        matches = self.next_is(kind, **fields)
        self.read += 1
        self.check(matches, f"{wanted} is due")
        return self.events[self.read - 1]

    def alive(self):
        return [seat for seat in range(self.seats) if self.lives[seat] > 0]

    def next_seat(self, seat, among):
        """The first seat after this one, in the direction of play, that is among those given."""
        seat = (seat + self.direction) % self.seats
        return seat if seat in among else self.next_seat(seat, among)

    def take_from_stock(self, seat, card):
        self.check(card in self.stock, f"{card} is not in the stock")
        self.stock.remove(card)
        self.hands[seat].append(card)

    def start_round(self, first=False):
        self.direction = 1  # Left, to the next higher seat.
        if first:
            self.dealer = self.expect("round").get("dealer")
            self.check(self.dealer in range(self.seats), "the dealer is not a seat")
        else:
            self.dealer = self.next_seat(self.dealer, self.alive())
            self.expect("round", dealer=self.dealer)
        self.stock = [rank + suit for rank in self.rules["cards"] for suit in "CDHS"]
        self.count, self.pile, self.aside = 0, [], []
        self.hands = {}  # By seat, for just the seats that are in this round.
        slip, size = self.rules["dealer_slip"], self.rules["hand_size"]
        for seat in range(self.seats):
            # A slip is down to chance, so the events may show one or not, unless it is certain.
            slipped = slip == 1 or (slip > 0 and self.next_is("deal", seat=seat))
            if self.lives[seat] > 0 or (slipped and seat not in self.forfeited):
                cards = self.expect("deal", seat=seat)["cards"]
                self.check(len(cards) == size, f"a hand has {size} cards")
                self.hands[seat] = []
                for card in cards:
                    self.take_from_stock(seat, card)
        self.turn = self.next_seat(self.dealer, self.hands)

    def take_turn(self):
        seat = self.turn
        moves = legal_moves(self.rules, self.hands[seat], self.count)
        if not moves:
            self.bust(seat)
            return
        self.turns.append((seat, moves))
        if self.next_is("forfeit"):
            self.forfeit(seat)
        else:
            self.play(seat, moves)
            self.draw(seat)

    def play(self, seat, moves):
        event = self.expect("play", seat=seat)
        card, self.count = event["card"], event["count"]
        self.check((card, self.count) in moves, f"the legal moves are {sorted(moves)}")
        self.hands[seat].remove(card)
        self.pile.append(card)
        self.plays += 1
        effect = self.rules["cards"][card[:-1]]
        if effect.get("reverse"):
            self.direction = -self.direction
        self.turn = self.next_seat(seat, self.hands)
        if effect.get("skip"):
            self.turn = self.next_seat(self.turn, self.hands)

    def draw(self, seat):
        if self.rules["manual_draw"] and self.next_is("forget"):
            self.expect("forget", seat=seat)
            return
        if not self.stock:
            self.expect("shuffle")
            self.stock, self.aside, self.pile = self.aside + self.pile[:-1], [], self.pile[-1:]
        self.take_from_stock(seat, self.expect("draw", seat=seat)["card"])

    def bust(self, seat):
        # A seat that was dealt in by mistake has no life to lose.
        self.expect("bust", seat=seat, lives=max(self.lives[seat] - 1, 0))
        if self.lives[seat] > 1:
            self.lives[seat] -= 1
        else:
            self.go_out(seat)
        if len(self.alive()) == 1:
            return
        if self.rules["after_bust"] == "redeal":
            self.start_round()
        else:
            self.count, self.pile, self.aside = 0, [], self.aside + self.pile
            self.turn = self.next_seat(seat, self.hands)

    def forfeit(self, seat):
        self.expect("forfeit", seat=seat)
        self.forfeited.add(seat)
        self.go_out(seat)
        self.turn = self.next_seat(seat, self.hands)

    def go_out(self, seat):
        self.lives[seat] = 0
        self.aside += self.hands.pop(seat)
        if seat not in self.out:  # A seat that was dealt in by mistake has its place already.
            self.out.append(seat)


def judge(rules, seats, events):
    """Check a whole game, with no cards hidden. Return its Verdict, or raise an AssertionError.

    `turns` has (seat, its legal moves) for each play or forfeit. `winner` is None if the game was
    stopped. `places` (from 1) and `coins` (gained by betting) are by seat.
    """
    table = Table(rules, seats, events)
    table.start_round(first=True)
    while len(table.alive()) > 1 and table.plays < rules["max_plays"]:
        table.take_turn()
    read = table.read
    assert read == len(events), f"events[{read}] is {events[read]}, but the game is over"

    alive = table.alive()
    winner = alive[0] if len(alive) == 1 else None
    places = [1 if seat in alive else seats - table.out.index(seat) for seat in range(seats)]
    coins = [0] * seats
    if rules["betting"] and winner is not None:
        coins = [-rules["lives"]] * seats
        coins[winner] += rules["lives"] * seats
    return Verdict(table.turns, winner, tuple(places), tuple(coins))
