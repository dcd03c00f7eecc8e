"""Hoards safe cards, counts those still out, and sends a high count back where it came from."""

from arena_sdk import Bot, Move, Play, View, unseen_cards


class Counter(Bot):
    def act(self, view: View) -> Move:
        rules = view.rules
        near = rules.limit - 9
        if max(move.count for move in view.moves) < near:
            return max(view.moves, key=lambda move: (not rules.is_safe(move.card), move.count))
        unseen = unseen_cards(view)

        def worth(move: Move) -> float:
            effect = rules.cards[move.card.rank]
            # The chance that a hand drawn from the unseen cards has no answer to this count.
            stuck = sum(not rules.counts_after(card, move.count) for card in unseen) / len(unseen)
            trouble = stuck**rules.hand_size
            # The seat that has just played at a high count has one safe card fewer.
            sends_back = effect.reverse and view.count >= near and spent_a_safe_card(view)
            return trouble + 0.1 * sends_back - effect.safe + move.count / rules.limit / 100

        return max(view.moves, key=worth)


def spent_a_safe_card(view: View) -> bool:
    last = next((event for event in reversed(view.history) if isinstance(event, Play)), None)
    return last is not None and view.rules.is_safe(last.card)
