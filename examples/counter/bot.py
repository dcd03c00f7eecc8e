"""Hoards like hoarder. Near the limit it counts the safe cards, and sends a high count back."""

from arena_sdk import Bot, Move, Play, Round, Shuffle, View


class Counter(Bot):
    def act(self, view: View) -> Move:
        rules = view.rules
        if view.count <= rules.limit - 9:
            return max(view.moves, key=lambda move: (not rules.is_safe(move.card), move.count))
        unseen = unseen_ranks(view)
        total = max(sum(unseen.values()), 1)

        def worth(move: Move) -> float:
            room, effect = rules.limit - move.count, rules.cards[move.card.rank]
            stuck = sum(unseen[r] for r, e in rules.cards.items() if min(e.add or [0]) > room)
            # The chance that the next hand, if it is made of unseen cards, has no answer.
            trouble = (stuck / total) ** rules.hand_size
            # A reverse returns the count to a seat that may just have spent its last answer.
            return trouble * (1.1 if effect.reverse else 1) - effect.safe

        return max(view.moves, key=worth)


def unseen_ranks(view: View) -> dict[str, int]:
    """How many of each rank are neither in this hand nor played since the last shuffle."""
    unseen = dict.fromkeys(view.rules.cards, 4)
    for card in view.hand:
        unseen[card.rank] -= 1
    for event in reversed(view.history):
        if type(event) is Play:
            unseen[event.card.rank] -= 1
        elif type(event) in (Shuffle, Round):
            break
    return unseen
