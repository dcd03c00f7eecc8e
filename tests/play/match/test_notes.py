"""`self.note`, and the time that a bot takes, from real bots to a match's result."""

import numpy as np
import pytest

from arena_sdk import Bot, Game, load_rules
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime.printed import PRINTED
from arena_sdk._runtime.session import Session
from arena_sdk._runtime.stopwatch import Stopwatch
from arena_sdk._runtime.wire import rules_to_wire
from referee.common.limits import Limits
from referee.play.bundle.bundle import Bundle, File
from referee.play.match.notes import NoteCollector
from referee.play.match.stream import MAX_RESPONSE
from referee.play.match.wire import MAX_BATCH, limits_to_wire, read_answers
from referee.play.replay.decisions import rows_of
from referee.play.sandbox.base import BotFailure
from referee.play.sandbox.process import ProcessProvider
from referee.play.workbench.debug_command import single_turn
from referee.play.workbench.played_games import PlayedGames
from tests.support.bots import bot, command_bot, otter
from tests.support.bots import play as play_match

IN_BULK = """
from arena_sdk import Bot

class InBulk(Bot):
    @classmethod
    def act_many(cls, bots, views):
        for bot, view in zip(bots, views):
            bot.note(view.count)
        if len(views) > 1 and any(view.count > 90 for view in views):
            raise ValueError
        return [view.moves[0] for view in views]
"""


def play(*bots, games):
    bundles = [Bundle({"bot.py": File(b.encode())}, "b") if isinstance(b, str) else b for b in bots]
    result = play_match(ProcessProvider(print), bundles, games)
    played = PlayedGames.of(result, load_rules(), [str(n) for n in range(len(bots))])
    return result, [row for replay in played.replays() for row in rows_of(replay)]


def test_each_note_lands_on_its_own_decision_also_through_faults():
    noting = otter(
        act="""
        self.note(view.count)
        self.note("\\ud800")
        if self.rng.random() < 0.03:
            raise ValueError
        """,
        bottom="Otter.game_over = lambda self, history: self.note('too late')",
    )
    _, rows = play(noting, IN_BULK, bot("greedy"), games=30)

    expected = {"0": "{}\n\\ud800", "1": "{}", "2": ""}
    assert [row.note for row in rows] == [expected[row.bot].format(row.count) for row in rows]
    assert {row.bot for row in rows if row.fault} == {"0"}


def test_the_longest_notes_fit_in_the_largest_batch_and_a_bot_may_have_its_own_note():
    own_note = otter(act="self.note = 'an attribute of its own'")
    result, rows = play(otter(act="self.note('♠' * 5000)"), own_note, games=1000)
    assert [each.fault_counts for each in result.bots] == [{}, {}]
    assert {(row.bot, row.note) for row in rows} == {("0", "♠" * 165 + "…"), ("1", "")}


def test_what_is_printed_lands_on_its_own_decision_and_stays_in_the_log():
    printing = otter(
        top="import logging; print('at import')",
        act="""
        print("count", view.count)
        logging.warning("seat %d", view.seat)
        if self.rng.random() < 0.03:
            raise ValueError
        """,
        bottom="Otter.game_over = lambda self, history: print('too late')",
    )
    result, rows = play(printing, IN_BULK.replace("bot.note(", "print("), games=30)

    own = [row for row in rows if row.bot == "0"]
    expected = {}
    for row in own:
        text = f"count {row.count}\nWARNING:root:seat {row.seat}"
        expected.setdefault(row.game, {})[row.turn] = text
    assert result.bots[0].printed == expected
    assert (any(row.fault for row in own), any(row.note for row in rows)) == (True, False)
    assert result.bots[0].log.startswith("at import\ncount ")
    assert result.bots[0].log.count("count ") == len(own)
    # Of its calls of `act_many`, only those that it was asked again singly have one turn.
    counts = {(row.game, row.turn): str(row.count) for row in rows if row.bot == "1"}
    for game, texts in result.bots[1].printed.items():
        assert texts == {turn: counts[game, turn] for turn in texts}


def test_prints_keep_their_turns_when_a_bot_wraps_stdout_to_set_its_encoding():
    wrap = "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')"
    result, rows = play(otter(wrap, "print('♠', view.count)"), bot("greedy"), games=2)

    printed = result.bots[0].printed
    found = {(game, turn): text for game in printed for turn, text in printed[game].items()}
    assert found == {(row.game, row.turn): f"♠ {row.count}" for row in rows if row.bot == "0"}


def test_the_longest_notes_and_prints_together_fit_in_an_answer():
    class Wordy(Bot):
        def act(self, view):
            self.note("x" * 999)
            PRINTED.extend(b"y" * 999)
            return view.moves[0]

    engine = Game(load_rules(), seats=2)._engine
    batch = pb.Batch()
    for game in range(MAX_BATCH):
        batch.MergeFrom(single_turn(engine, game, engine.turn, 0, 0))
    batch.lives, batch.hand_sizes, batch.hands = (
        each * MAX_BATCH for each in (batch.lives, batch.hand_sizes, batch.hands)
    )
    limits = limits_to_wire(Limits(decision_time=60))
    start = pb.Start(rules=rules_to_wire(load_rules()), seats=2, limits=limits)

    answers = Session(Wordy, start).answer(batch)

    assert [each.text for each in answers.printed] == ["y" * 497 + "…"] * len(answers.choices)
    assert answers.ByteSize() < 0.6 * MAX_RESPONSE


def test_past_their_size_the_notes_of_the_last_games_go_whole():
    collector = NoteCollector(end=11, max_size=1500)
    for turn in (1, 2, 3):
        for game in range(1, 11):
            collector.add(game, turn, "x" * 20)
    assert {game: len(notes) for game, notes in collector.notes.items()} == dict.fromkeys(
        range(1, 5), 3
    )


def test_what_any_program_sends_as_notes_and_timing_is_checked():
    def read(**fields):
        return read_answers(pb.Answers(choices=[0, 0], **fields), np.array([2, 0]), False)

    notes = [pb.Note(turn=0, text="x" * 9999), pb.Note(turn=1, text="the game is over")]
    assert read(notes=notes).notes == {0: "x" * 497 + "…"}
    for wrong in ([pb.Note(turn=2)], [pb.Note()] * 3):
        with pytest.raises(BotFailure, match="did not answer"):
            read(notes=wrong)
    assert read(timing=pb.Timing(total_time=2, slowest_time=1)).timing
    for timing in ({"slowest_turn": 1}, {"slowest_turn": 9}, {"total_time": float("nan")}):
        assert read(timing=pb.Timing(**timing)).timing is None


def test_a_bots_own_cpu_leaves_out_its_start_up_and_its_waiting():
    uneven = otter(
        top="""
        import time

        def burn(seconds):
            end = time.process_time() + seconds
            while time.process_time() < end:
                pass

        burn(0.5)
        asked = []
        """,
        act="""
        asked.append(view)
        time.sleep(0.01)
        burn(0.1 if len(asked) == 3 else 0)
        """,
    )
    result, rows = play(uneven, command_bot("without_sdk.py"), games=1)

    usage, without_sdk = (each.usage for each in result.bots)
    third = [row for row in rows if row.bot == "0"][2]
    assert (usage.slowest.game, usage.slowest.turn) == (1, third.turn)
    assert (
        0.1 <= usage.slowest.cpu_seconds < usage.own_cpu_seconds < usage.slowest.cpu_seconds + 0.04
    )
    assert 0.08 < usage.cpu_seconds < 0.5 <= usage.startup_seconds
    assert usage.earned_seconds == pytest.approx(0.01 + 0.02 * usage.decisions)
    assert (without_sdk.slowest, without_sdk.startup_seconds > 0) == (None, True)


def test_the_games_of_one_call_share_its_time(monkeypatch):
    readings = iter([0, 8, 8, 9, 9])
    monkeypatch.setattr("time.process_time", readings.__next__)
    watch = Stopwatch()
    watch.lap_in_bulk(2)
    for turn, is_decision in enumerate([True, True, False]):
        watch.lap(turn, is_decision)
    assert watch.timing() == pb.Timing(total_time=9, slowest_time=5, slowest_turn=1)
