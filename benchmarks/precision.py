"""A class of 200 mixed bots, ranked to ±10 Elo in containers."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, decisions_stored, run, scratch_arena, tournament_of
from referee.common.limits import MB
from referee.contest.tournaments.options import TournamentOptions
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.examples import example
from referee.service.local import LocalService

_BOTS, _PRECISION = 200, 10
_EXAMPLES = ("random", "greedy", "hoarder", "counter")
_STYLED = """
from arena_sdk import Bot

class Styled(Bot):
    def act(self, view):
        if self.rng.random() < {slips}:
            return self.rng.choice(view.moves)
        spare = [move for move in view.moves if not view.rules.is_safe(move.card)]
        moves = spare if spare and view.count >= {hoards_from} else view.moves
        return (max if view.count >= {pushes_from} else min)(moves, key=lambda move: move.count)
"""


def measure() -> Iterator[Row]:
    with scratch_arena() as arena:
        tournament = tournament_of(arena, TournamentOptions("main", seed="1"), _mixed_bots())
        cost = run("run", f"--precision={_PRECISION}")
        standings = LocalService(arena).standings("main")
        progress, decisions = standings.progress, decisions_stored(arena, tournament)
        size = Path(arena.database.location).stat().st_size
    yield Row(
        f"{_BOTS} mixed bots to ±{_PRECISION} Elo",
        f"{cost.seconds:.0f} s, {progress.games_done:,} games, {progress.matches_done:,} matches, "
        f"{decisions:,} decisions",
    )
    yield Row(
        "  memory",
        f"{cost.machine_memory / MB:,.0f} MB of the machine's, {cost.memory / MB:,.0f} MB of it "
        f"the referee's; {size / progress.games_done:.0f} bytes stored a game",
    )
    best, *_, worst = standings.bots
    reached = standings.precision.describe() if standings.precision else []
    yield Row(f"  from {worst.elo:.0f} to {best.elo:.0f} Elo", " ".join(reached))


def _mixed_bots() -> list[Bundle]:
    rng = random.Random(0)
    sources = (
        _STYLED.format(
            slips=round(rng.random() ** 2 / 2, 3),
            hoards_from=rng.randrange(100),
            pushes_from=rng.randrange(80),
        )
        for _ in range(_BOTS - len(_EXAMPLES))
    )
    styled = [Bundle({"bot.py": File(source.encode())}, "styled") for source in sources]
    return [*map(example, _EXAMPLES), *styled]
