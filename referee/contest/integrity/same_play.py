"""Bots that make the same choices where most others differ."""

from collections.abc import Iterator, Sequence, Set
from itertools import compress
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine.arrays import Bools, Ints
from referee.contest.integrity.choices import PLAIN_STRATEGIES, Choices, joint_key
from referee.contest.integrity.groups import linked_groups
from referee.contest.integrity.reports import Finding

# A count for each pair of bots.
ByPair: TypeAlias = NDArray[np.float32]

_LEAST_DECISIONS, _PLAIN_SHARE = 200, 0.99
# Two bots are alike if they share this many unusual choices, and this much of all of either's.
_LEAST_SHARED, _ALIKE_SHARE = 30, 0.95
# A strategy that so many share is one that they could each have found.
_COMMON_BOTS = 5
_COLUMNS_AT_ONCE = 5000


def same_play(choices: Choices, names: Sequence[str], examples: Set[str]) -> Iterator[Finding]:
    """Find groups of bots that make the same choices.

    Bots go by their index in `names`. `examples` are house bots, and copies of any example.
    """
    decisions = np.bincount(choices.bot, minlength=len(names))
    is_plain = np.zeros(len(names), bool)
    for strategy, follows in zip(PLAIN_STRATEGIES, choices.follows.T, strict=True):
        shares = np.bincount(choices.bot, follows, len(names)) / np.maximum(decisions, 1)
        has_it = ~is_plain & (decisions >= _LEAST_DECISIONS) & (shares >= _PLAIN_SHARE)
        is_plain |= has_it
        if len(group := [name for name in compress(names, has_it) if name not in examples]) > 1:
            evidence = f"These {len(group)} {strategy}. Many authors find that for themselves."
            yield Finding(kind="same-play", bots=group, evidence=evidence, common=True)

    shared, either = _alike_pairs(choices, len(names))
    shared *= ~np.logical_or.outer(is_plain, is_plain) & ~np.eye(len(names), dtype=bool)
    for numbers in linked_groups(shared > 0):
        if len(group := [names[n] for n in numbers if names[n] not in examples]) > 1:
            closest = int(shared[np.ix_(numbers, numbers)].argmax())
            one, other = (numbers[index] for index in divmod(closest, len(numbers)))
            evidence = (
                f"In {either[one, other]:,.0f} situations that both met, {names[one]} or "
                f"{names[other]} made a choice that most others did not. In "
                f"{shared[one, other]:,.0f} of them both made the same one."
            )
            is_common = len(group) < len(numbers) or len(group) >= _COMMON_BOTS
            yield Finding(kind="same-play", bots=group, evidence=evidence, common=is_common)


def _alike_pairs(choices: Choices, bots: int) -> tuple[ByPair, ByPair]:
    """Of the situations that both met: those in which both made the same unusual choice, and those
    in which either made any. Both are 0 unless the two are alike.
    """
    is_unusual = _is_unusual(choices)
    shared, either = np.zeros((2, bots, bots), np.float32)
    # The same cards come up far more rarely, but only they show bots that go by suits.
    for situation in (choices.exact_situation, choices.situation):
        first = _first_meetings(choices.bot, situation)
        rows = first[is_unusual[first]]
        met, unusual = ((choices.bot[each], situation[each]) for each in (first, rows))
        chosen = choices.bot[rows], joint_key(situation[rows], choices.move[rows])
        same, with_any = _in_common(bots, chosen, chosen), _in_common(bots, unusual, met)
        total = with_any + with_any.T - _in_common(bots, unusual, unusual)
        is_alike = (same >= _LEAST_SHARED) & (same >= _ALIKE_SHARE * total)
        shared[is_alike], either[is_alike] = same[is_alike], total[is_alike]
    return shared, either


def _is_unusual(choices: Choices) -> Bools:
    """By decision: hoarder would not do so, and beside a pair, at most half of the others did."""
    voters = _first_meetings(choices.bot, choices.situation)

    def votes(keys: Ints) -> Ints:
        """Count, for each decision, how many bots share its key."""
        numbers = np.unique(keys, return_inverse=True)[1]
        return np.bincount(numbers[voters], minlength=len(numbers))[numbers]

    met, agreed = votes(choices.situation), votes(joint_key(choices.situation, choices.move))
    is_unusual: Bools = (2 * (agreed - 2) <= met - 2) & ~choices.follows[:, 0]
    return is_unusual


def _first_meetings(bot: Ints, situation: Ints) -> Ints:
    """The rows in which a bot is in a situation for the first time."""
    return np.unique(joint_key(situation, bot), return_index=True)[1]


def _in_common(bots: int, ones: tuple[Ints, Ints], others: tuple[Ints, Ints]) -> ByPair:
    """Each argument has bots and their items. It counts those that are one's and the other's."""
    items, holders = np.unique(others[1], return_counts=True)
    items = np.intersect1d(items[holders > 1], ones[1])
    sides = []
    for bot, item in (ones, others):
        is_wanted = np.isin(item, items)
        sides.append((bot[is_wanted], np.searchsorted(items, item[is_wanted])))
    total = np.zeros((bots, bots), np.float32)
    for start in range(0, len(items), _COLUMNS_AT_ONCE):
        tables = np.zeros((2, bots, _COLUMNS_AT_ONCE), np.float32)
        for table, (bot, column) in zip(tables, sides, strict=True):
            is_here = (start <= column) & (column < start + _COLUMNS_AT_ONCE)
            table[bot[is_here], column[is_here] - start] = 1
        total += tables[0] @ tables[1].T
    return total
