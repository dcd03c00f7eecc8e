"""One whole game for each preset and variation. After a change of wording: --update-golden."""

from pathlib import Path

import pytest

from arena_sdk import load_rules
from arena_sdk._engine.events import event_json
from tests.support.games import NAMED, random_play

GOLDEN = Path(__file__).parent / "golden"
SEATS = 3
# What a game must hold to show its ruleset.
SHOWS = {
    "classic": ["shuffle", "forfeit"],
    "family": ["forget"],
    "family+dealer-slip": ["dealt in with no lives"],
}


def words(event):
    values = event_json(event).values()
    return " ".join(
        "?" if v is None else ",".join(v) if type(v) is list else str(v) for v in values
    )


def playthrough(name, seed):
    lines, shown = [], 0
    for game in random_play(load_rules(name), SEATS, seed):
        lines += [words(event) for event in game.history[shown:]]
        for view in map(game.view, range(SEATS)):
            seen = "; ".join(words(event) for event in view.history[shown:])
            hand = " ".join(map(str, view.hand)) or "nothing"
            slipped = " (dealt in with no lives)" if view.hand and not view.lives[view.seat] else ""
            moves = f"; may play {', '.join(map(str, view.moves))}" if view.moves else ""
            lines.append(f"    seat {view.seat} sees [{seen}]; holds {hand}{slipped}{moves}")
        lines.append(
            f"    all see count {view.count}, lives {view.lives}, hand sizes {view.hand_sizes}, "
            f"direction {view.direction}, stock {view.stock_size}"
        )
        shown = len(game.history)
    return "\n".join([f"{name}, seed {seed}", *lines, f"places {game.places}", ""])


@pytest.mark.parametrize("name", NAMED)
def test_the_game_is_as_recorded(name, request):
    path = GOLDEN / f"{name}.txt"
    if request.config.getoption("--update-golden"):
        games = (playthrough(name, seed) for seed in range(200))
        fitting = (g for g in games if all(word in g for word in SHOWS.get(name, ["bust"])))
        wanted = (g for g in fitting if "forfeit" not in g or "forfeit" in SHOWS.get(name, ()))
        path.write_text(min(wanted, key=len))
    recorded = path.read_text()
    assert playthrough(name, seed=int(recorded.partition("\n")[0].split()[-1])) == recorded
