"""Bots that make the same choices where most others differ."""

from collections.abc import Iterator, Sequence, Set
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine.vector import Bools, Ints
from referee.integrity.choices import PLAIN_STRATEGIES, Choices
from referee.integrity.groups import linked_groups
from referee.integrity.reports import Finding

_LEAST_DECISIONS, _PLAIN_SHARE = 200, 0.99
# Two bots are alike if they share this many unusual choices, and this much of all of either's.
_LEAST_SHARED, _ALIKE_SHARE = 30, 0.95
# A strategy that so many share is one that they could each have found.
_COMMON_BOTS = 5
_COLUMNS_AT_ONCE = 5000


def same_play(choices: Choices, names: Sequence[str], examples: Set[str]) -> Iterator[Finding]:
    """Bots go by their index in `names`. `examples` are house bots, and copies of any example."""
    decisions = np.bincount(choices.bot, minlength=len(names))
    is_plain = np.zeros(len(names), bool)
    for strategy, follows in zip(PLAIN_STRATEGIES, choices.follows.T, strict=True):
        shares = np.bincount(choices.bot, follows, len(names)) / np.maximum(decisions, 1)
        has_it = ~is_plain & (decisions >= _LEAST_DECISIONS) & (shares >= _PLAIN_SHARE)
        is_plain |= has_it
        if len(group := [name for name in compress(names, has_it) if name not in examples]) > 1:
            evidence = f"These {len(group)} {strategy}. Many authors find that for themselves."
            yield Finding(kind="same-play", bots=group, evidence=evidence, common=True)

    shared, either = _unusual_choices(choices, len(names))
    is_alike = (shared >= _LEAST_SHARED) & (shared >= _ALIKE_SHARE * either)
    is_alike &= ~np.logical_or.outer(is_plain, is_plain) & ~np.eye(len(names), dtype=bool)
    for numbers in linked_groups(is_alike):
        if len(group := [names[n] for n in numbers if names[n] not in examples]) > 1:
            among = np.ix_(numbers, numbers)
            one, other = np.unravel_index(
                (shared * is_alike)[among].argmax(), is_alike[among].shape
            )
            pair = numbers[one], numbers[other]
            evidence = (
                f"In {either[pair]:,.0f} situations that both met, {names[pair[0]]} or "
                f"{names[pair[1]]} made a choice that most others did not. In {shared[pair]:,.0f} "
                "of them both made the same one."
            )
            is_common = len(group) < len(numbers) or len(group) >= _COMMON_BOTS
            yield Finding(kind="same-play", bots=group, evidence=evidence, common=is_common)


def _unusual_choices(
    choices: Choices, bots: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For each pair, of the situations that both met: in how many both made one unusual choice,
    and in how many either made any. A bot's first choice in a situation is the one that counts.
    """
    _, situation = np.unique(choices.situation, return_inverse=True)
    _, first = np.unique(situation * bots + choices.bot, return_index=True)
    bot, situation = choices.bot[first], situation[first]
    _, choice, votes = np.unique(choices.choice[first], return_inverse=True, return_counts=True)
    # Leaving a pair out, at most half of the others agree.
    is_unusual: Bools = 2 * votes[choice] <= np.bincount(situation)[situation] + 2
    is_unusual &= ~choices.follows[first, 0]
    unusual = bot[is_unusual], situation[is_unusual]
    with_any = _in_common(bots, unusual, (bot, situation))
    same = bot[is_unusual], choice[is_unusual]
    return _in_common(bots, same, same), with_any + with_any.T - _in_common(bots, unusual, unusual)


def _in_common(
    bots: int, ones: tuple[Ints, Ints], others: tuple[Ints, Ints]
) -> NDArray[np.float32]:
    """Each argument has bots and their items. By pair: the items that are one's and the other's."""
    items = np.unique(ones[1])
    total = np.zeros((bots, bots), np.float32)
    for start in range(0, len(items), _COLUMNS_AT_ONCE):
        some = items[start : start + _COLUMNS_AT_ONCE]
        tables = np.zeros((2, bots, len(some)), np.float32)
        for table, (bot, item) in zip(tables, (ones, others), strict=True):
            is_here = np.isin(item, some)
            table[bot[is_here], np.searchsorted(some, item[is_here])] = 1
        total += tables[0] @ tables[1].T
    return total
