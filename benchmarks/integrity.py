"""`arena integrity` on a class of 200, with a renamed copy and a thrower planted in it."""

import json
import random
import re
import subprocess
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from arena_sdk import load_rules
from benchmarks.class_size import BOTS, GAMES, store_scores
from benchmarks.harness import ARENA, Row, run, scratch_arena, tournament_of
from referee.common.limits import KB, MB, Limits
from referee.contest.core.arena import Arena
from referee.contest.tournaments.options import TournamentOptions
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.examples import example
from referee.play.match.deals import deal_key, make_seed
from referee.play.match.pool import MatchPool
from referee.play.match.spec import MatchBot, MatchSpec, Table

_SOURCE_SIZE = 10 * KB
_MATCHES_PLAYED = 400


def measure() -> Iterator[Row]:
    sources = _sources()
    sources[1] = re.sub(r"\b(self|value|name|result)\b", r"my_\1", sources[0])
    bundles = [
        Bundle(example("random").files | {"helper.py": File(source.encode())}, "")
        for source in sources
    ]
    with scratch_arena() as arena:
        options = TournamentOptions("main", games=GAMES, scoring="wins")
        store_scores(arena, tournament_of(arena, options, bundles), _records(arena), {(3, 4)})
        cost = run("integrity")
        printed = subprocess.run([ARENA, "integrity", "--json"], capture_output=True, check=True)
    yield Row("arena integrity, 200 bots", f"{cost.seconds:.1f} s, {cost.memory // MB} MB")
    # There are others: bots share the games that are stored twice, and packages share code.
    for finding in json.loads(printed.stdout)["findings"]:
        if finding["bots"] in (["bot000", "bot001"], ["bot002", "bot003"]):
            yield Row(f"  Planted: {finding['kind']}", finding["evidence"])


def _records(arena: Arena) -> list[tuple[bytes, None]]:
    """Of random play, which has the most situations to compare."""
    rules, limits = load_rules("classic"), Limits()
    prepared = arena.providers.default().prepare(example("random"), limits)
    lineup, key = (MatchBot("one", prepared), MatchBot("other", prepared)), deal_key(make_seed("0"))
    with MatchPool(jobs=1, budget=2 * limits.memory_size) as pool:
        return [
            (
                pool.play(
                    MatchSpec(Table(rules, 2, limits), lineup, key, 1 + n * GAMES, GAMES)
                ).record,
                None,
            )
            for n in range(_MATCHES_PLAYED)
        ]


def _sources() -> list[str]:
    """Real Python by many hands: modules of the installed packages."""
    paths = sorted(Path(sysconfig.get_path("purelib")).rglob("*.py"))
    fitting = [path for path in paths if _SOURCE_SIZE / 2 < path.stat().st_size < 3 * _SOURCE_SIZE]
    return [path.read_text("utf-8") for path in random.Random(0).sample(fitting, BOTS)]
