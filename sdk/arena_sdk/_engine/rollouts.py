"""Judge each legal move by playing sampled games to their end."""

from __future__ import annotations

import math
import random
import time
from typing import Literal, SupportsFloat, TypeAlias, get_args

from arena_sdk._engine.core.playouts import Playouts
from arena_sdk._engine.search import sample_engine
from arena_sdk._engine.view import View

Policy: TypeAlias = Literal["random", "greedy", "hoarder"]

MAX_SAMPLES = 100_000_000
# The clock is read, and Ctrl-C is noticed, only between runs of samples.
_LONGEST_RUN = 256


def rollouts(
    view: View,
    rng: random.Random,
    samples: int = 1000,
    policy: Policy = "hoarder",
    *,
    seconds: float = math.inf,
) -> list[float]:
    """For each of `view.moves`, in order, give the share of sampled games that the seat then wins.

    Each sample agrees with what the seat knows, as one from `sample_game` does, and every move is
    tried in it. After the move, all seats play as the house bot that `policy` names. It stops short
    of `samples` once it has used `seconds` of CPU time, but always plays one.

        shares = rollouts(view, self.rng, seconds=self.time_for_move())
        return view.moves[shares.index(max(shares))]
    """
    started = time.process_time()
    if not isinstance(view, View) or not isinstance(rng, random.Random):
        raise TypeError("rollouts takes a View, and then a random.Random such as a bot's self.rng.")
    if policy not in get_args(Policy):
        raise ValueError(f"policy is one of {', '.join(get_args(Policy))}, not {policy!r:.60}.")
    if not isinstance(samples, SupportsFloat) or not 1 <= samples <= MAX_SAMPLES or samples % 1:
        wanted = f"a whole number from 1 to {MAX_SAMPLES:,}"
        raise ValueError(f"samples must be {wanted}, not {samples!r:.60}.")
    if not isinstance(seconds, SupportsFloat) or math.isnan(seconds):
        raise ValueError(f"seconds must be a number, not {seconds!r:.60}.")
    world, face_down = sample_engine(view, rng)
    fewest_first = dict(sorted(face_down.items(), key=lambda each: len(each[1])))
    playouts = Playouts(world, fewest_first, policy, rng.getrandbits(64))

    # Suits make no difference, so one move of each rank and count stands for the others.
    kinds = [(move.card.rank, move.count) for move in view.moves]
    tried = list(dict.fromkeys(map(kinds.index, kinds)))
    wins, done = dict.fromkeys(tried, 0), 0
    while done < samples and (not done or time.process_time() - started < seconds):
        run = int(min(done // 8 + 1, _LONGEST_RUN, samples - done))
        for index, won in zip(tried, playouts.wins(tried, run), strict=True):
            wins[index] += won
        done += run
    return [wins[kinds.index(kind)] / done for kind in kinds]
