"""A kind of mistake, in a player's words. The cards and the counts in it come from the rules."""

from functools import lru_cache

from arena_sdk import Effect, Rules
from arena_sdk._engine import RANKS, move_from_code

_RANK_WORDS = (
    "an ace", "a two", "a three", "a four", "a five", "a six", "a seven", "an eight", "a nine",
    "a ten", "a jack", "a queen", "a king",
)  # fmt: skip
_WORDS = dict(zip(RANKS, _RANK_WORDS, strict=True))


@lru_cache(maxsize=50_000)
def situation(rules: Rules, count: int, played: int, best: int) -> str:
    """Describe a mistake in words. `played` and `best` are codes of moves, and a forfeit is 0."""
    if not played:
        return "forfeits the game"
    return f"{_mistake(rules, played, best)} {_stretch(rules, count)}".strip()


def _mistake(rules: Rules, played: int, best: int) -> str:
    made, better = move_from_code(played), move_from_code(best)
    spent, kept = made.card.rank, better.card.rank
    if spent != kept:
        if rules.is_safe(made.card) and rules.is_safe(better.card):
            return f"spends another safe card instead of {_WORDS[kept]}"
        if _is_special(rules.cards[kept]):
            return f"holds back {_WORDS[kept]}"
        if _is_special(rules.cards[spent]):
            return f"spends {_WORDS[spent]}"
    if made.count == better.count:
        return "keeps the worse of two cards"
    return f"leaves the count too {'high' if made.count > better.count else 'low'}"


def _is_special(effect: Effect) -> bool:
    return effect.safe or effect.reverse or effect.skip


def _stretch(rules: Rules, count: int) -> str:
    """The top one is where some card cannot be played. The next is one card away from that."""
    step = max(min(effect.add or (0,)) for effect in rules.cards.values())
    top, near = rules.limit + 1 - step, rules.limit + 1 - 2 * step
    if step <= 0 or top <= 0:
        return ""
    if count >= top:
        return f"at {top} or more"
    if near <= 0:
        return f"below {top}"
    return f"from {near} to {top - 1}" if count >= near else f"below {near}"
