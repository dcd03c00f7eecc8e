"""`review`, `replay --review` and `games --costliest`."""

import json
import shlex

import pytest

from referee.common.errors import InputError, NotFound
from referee.contest.results import stored_games
from referee.contest.results.game_list import list_file
from referee.contest.results.reports import GameFilter
from referee.play.review.one_game import review_game
from referee.play.workbench import review as reviewing
from referee.service.paging import collect_games
from tests.support.bots import otter, write_files
from tests.support.games import InProcess, create, enter, play_waiting, some_replays


def test_each_costly_move_comes_with_a_command_that_shows_it(arena):
    options = ["--rules", "family", "--seats", 3, "--games", 30, "--seed", 1]
    report = arena.json("review", "greedy", *options)
    worst, habit = report["worst"][0], report["situations"][0]["worst"]

    shown = arena(*shlex.split(worst["command"])[1:]).stdout
    game = arena.json(*shlex.split(habit["command"])[1:])

    assert (report["games"], report["seats"], report["stored"]) == (30, 3, None)
    assert f"Game {worst['game']}, turn {worst['turn']}, as greedy saw it" in shown
    assert f"It {worst['situation']}, which costs {100 * worst['cost']:.1f} points" in shown
    (turn,) = game["review"]["turns"]
    assert sorted(game["seats"]) == ["greedy", "reference", "reference#2"]
    assert (turn["hand"], turn["moves"][0]["card"]) == (habit["hand"], habit["best"])
    assert turn["cost"] == pytest.approx(habit["cost"], abs=2e-4)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("greedy --rules junior", 2, "arena model fit junior --seats 2"),
        ("greedy --stored --seed 1", 2, "--seed cannot apply"),
        ("nobody", 2, "not a folder, a file or an example. main has no bot"),
        ("broken.py --games 1", 1, "cannot be reviewed. Importing"),
    ],
)
def test_a_review_that_cannot_be_made_says_why(arena, tmp_path, arguments, status, words):
    write_files(tmp_path, {"broken.py": otter(top="1 / 0")})
    assert words in arena("review", *arguments.split(), status=status).stderr


def test_only_the_files_of_the_last_reviews_are_kept(home, monkeypatch):
    monkeypatch.setattr(reviewing, "FILES_KEPT", 2)
    *_, last = (reviewing._save([replay]) for replay in some_replays())
    assert (len(list(last.parent.iterdir())), last.is_relative_to(home), last.exists()) == (2, 1, 1)


@pytest.fixture
def cup(on_either):
    create(on_either, "a", "b", "c", seed="1")
    play_waiting(on_either, player=lambda name: InProcess(min if name == "a" else max))
    return on_either


def test_the_costliest_games_come_first_on_every_page(cup):
    everything = cup.list_games("cup", GameFilter("a", costliest=True))
    costs = [game.cost for game in everything.games]
    first = cup.replay(everything.games[0].id)

    assert (everything.judged, len(costs), costs) == (20, 20, sorted(costs, reverse=True))
    assert review_game(first).costs[first.seats.index("a")] == pytest.approx(costs[0], abs=1e-3)
    page = cup.list_games("cup", GameFilter("a", costliest=True, limit=3))
    rest = cup.list_games("cup", GameFilter("a", costliest=True, after=page.next))
    assert page.games + rest.games == everything.games
    with pytest.raises(InputError, match="Name the bot"):
        cup.list_games("cup", GameFilter(costliest=True))


@pytest.mark.parametrize(
    ("limit", "value", "judged"),
    [("MAX_JUDGED", 12, 12), ("_MAX_JUDGED_EVENTS", 1, 1), ("_MAX_JUDGED_MATCHES", 1, 10)],
)
def test_a_request_judges_only_so_much_and_says_how_much(local, monkeypatch, limit, value, judged):
    create(local, "a", "b", "c")
    play_waiting(local)
    monkeypatch.setattr(stored_games, limit, value)
    assert local.list_games("cup", GameFilter("a", costliest=True)).judged == judged


def test_a_file_lists_the_same_games_as_the_arena(cup, tmp_path):
    (file := tmp_path / "cup.jsonl").write_text("".join(cup.export("cup")))
    for wanted, total in [
        (GameFilter("a", against="B"), 10),
        (GameFilter(against="c@1"), 20),
        (GameFilter("b", lost=True, against="c", costliest=True), None),
    ]:
        stored, filed = collect_games(cup, "cup", wanted).games, list_file(file, wanted).games
        assert {game.id for game in stored} == {game.id for game in filed} != set()
        assert total in (None, len(stored))
        assert all(wanted.against[0].lower() in game.seats for game in stored)
    for listing in (lambda w: cup.list_games("cup", w), lambda w: list_file(file, w)):
        with pytest.raises(NotFound, match="no bot 'bb'"):
            listing(GameFilter(against="bb"))


def test_stored_games_are_reviewed_against_every_opponent(cup):
    review = cup.review("cup", "a", 10)
    assert (review.games, review.version, review.tournament) == (10, 1, "cup")
    assert len({each.worst.game.partition("-")[0] for each in review.situations}) == 2
    assert review.worst[0].command.startswith(f"arena replay {review.worst[0].game} --review")
    assert review.cost > cup.review("cup", "b", 10).cost
    enter(cup, "a", remark="new")
    with pytest.raises(NotFound, match="a@2 has no games"):
        cup.review("cup", "a", 10)
    with pytest.raises(InputError, match="from 1 to 10,000"):
        cup.review("cup", "a@1", 10_001)
    assert cup.review("cup", "a@1", 10) == review


def test_a_replay_shows_chances_and_costs_and_a_file_its_first_bots_costliest(arena, tmp_path):
    replays = some_replays()
    (tmp_path / "g").write_text("".join(json.dumps(r.to_json()) + "\n" for r in replays))

    listed = arena("games", "g", "--costliest").stdout
    shown = arena(*listed.rpartition("To see one: arena ")[2].split()).stdout

    game = next(replay for replay in replays if f"Game {replay.id}," in shown)
    review = review_game(game)
    costliest = max(review.turns, key=lambda turn: turn.cost)
    chances = "".join(f"{chance:>5.0%}" for chance in costliest.chances)
    assert "that bot0 gave away. 3 games judged" in listed
    assert f"{chances}{100 * costliest.cost:>6.1f}  {game.seats[costliest.seat]} plays" in shown
    assert f"It {costliest.situation}. Best was" in shown
    assert "the reference player's opinion" in shown
