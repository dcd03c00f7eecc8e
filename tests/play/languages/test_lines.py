"""The line protocol, with real bots as plain processes."""

import re

import pytest

from arena_sdk import load_rules
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import THINK, bot, events_by_game, otter, play
from tests.support.command import ROOT
from tests.support.languages import bundle_of, line_bot
from tests.support.pages import blocks

FIRST_MOVE = bundle_of({"bot.py": otter()})
# Both twins choose by a checksum of all that they know, so any difference changes the games.
BY_LINES = {
    "top": "import zlib; rules, games = [], {}",
    "on_line": """
        if kind in ("rules", "setting", "card", "safe"):
            rules.append(line)
        elif kind == "game":
            told, position = games.setdefault(words[0], []), [f"seat {words[2]}\\n"]
        elif kind in ("direction", "stock", "held", "count", "lives", "hand", "moves"):
            position.append(line)
        elif kind == "over":
            del games[words[0]]
        elif kind != "clock":
            told.append(line)
    """,
    "on_moves": """
        sum = zlib.crc32("".join(rules + told + position).encode())
        forgets = sum % 7 == 0 and "setting manual_draw true\\n" in rules
        pairs = [pairs[sum % len(pairs)] + (" forget" if forgets else "")]
    """,
}
BY_VIEW = """
import dataclasses, zlib
from arena_sdk import Bot, Deal

def lines_of(view, seed):
    rules = view.rules
    yield "rules", rules.name, "seats", len(view.lives), "limit", rules.limit
    for field in dataclasses.fields(rules):
        if field.name not in ("name", "limit", "cards"):
            yield "setting", field.name, str(getattr(rules, field.name)).lower()
    for rank, it in rules.cards.items():
        flags = ["reverse"] * it.reverse + ["skip"] * it.skip + ["pass"] * it.passes
        yield "card", rank, "jump" if it.jump else "add", *it.add, *flags
    yield "safe", *dict.fromkeys(card.rank for card in rules.deck if rules.is_safe(card))
    yield "seed", seed
    for event in view.history:
        if isinstance(event, Deal):
            yield from (("deal", event.seat, c) for c in event.cards or "?" * rules.hand_size)
        else:
            values = [getattr(event, field.name) for field in dataclasses.fields(event)]
            yield event.type, *("?" if value is None else value for value in values)
    yield from [("seat", view.seat), ("direction", view.direction), ("stock", view.stock_size)]
    yield from [("held", *view.hand_sizes), ("count", view.count), ("lives", *view.lives)]
    yield "hand", *view.hand
    yield "moves", *(f"{move.card} {move.count}" for move in view.moves)

class Twin(Bot):
    def act(self, view):
        lines = (" ".join(map(str, line)) + "\\n" for line in lines_of(view, self._arena_seed))
        sum = zlib.crc32("".join(lines).encode())
        move = view.moves[sum % len(view.moves)]
        return move.without_draw() if sum % 7 == 0 and view.rules.manual_draw else move
"""


def match(bundle, *others, games=4, **options):
    return play(ProcessProvider(print), [bundle, *(others or [bot("greedy")])], games, **options)


def by_turn(notes):
    return {(game, turn): text for game, own in notes.items() for turn, text in own.items()}


def first_fault(bundle, **limits):
    fault = match(bundle, games=1, crashes=0, **limits).bots[0].faults[0]
    return fault.reason, fault.message


@pytest.mark.parametrize(
    ("rules", "seats"),
    [("classic+ten-either+three-skips+nine-pass", 2), ("family+dealer-slip+betting", 4)],
)
def test_the_lines_carry_all_that_a_python_bot_knows(rules, seats):
    others = [bundle_of({"bot.py": otter(act="assert self.rng.random() > 0.02")})] * (seats - 1)

    by_lines = match(line_bot(**BY_LINES), *others, games=8, rules=rules)
    by_view = match(bundle_of({"bot.py": BY_VIEW}), *others, games=8, rules=rules)

    assert by_lines.bots[0].fault_counts == {}
    assert any(each.faults for each in by_lines.bots[1:])
    assert events_by_game(by_lines) == events_by_game(by_view)


def test_the_manuals_conversation_has_the_kinds_of_line_that_a_bot_gets_in_their_order():
    (shown,) = (t for _, _, t in blocks(ROOT / "docs/line-protocol.md") if t.startswith("rules "))
    log = match(line_bot(on_line="sys.stderr.write(line)"), games=2).bots[0].log
    # `over` gets no answer, so the log may be taken before the bot has read the match's last one.
    # The first is followed by turns of the other game, which the bot has answered.
    sent = log[: log.index("\ngame ", log.index("\nover "))]

    def kinds(text):
        return list(dict.fromkeys(line.split()[0] for line in text.splitlines() if line != "…"))

    assert sent.startswith("rules classic seats 2 limit 99\n")
    assert re.fullmatch(r"over \d+", sent.splitlines()[-1])
    turn = sent[: sent.index("\n", sent.index("moves"))]
    assert [kind for kind in kinds(shown) if kind in kinds(turn)] == kinds(turn)


def test_a_bot_that_turns_slow_has_its_turns_deferred_and_loses_no_event():
    """It is quick for long enough to be sent many turns at once."""
    slowing = BY_LINES | {
        "top": f"{BY_LINES['top']}; turns = 0",
        "on_line": f"{BY_LINES['on_line']}\n        turns += kind == 'moves'"
        "\n        if kind == 'moves' and 6000 < turns < 6100: time.sleep(0.008)",
    }
    result = match(line_bot(**slowing), games=300, decision_time=0.3, waiting_factor=1, crashes=0)

    assert result.bots[0].fault_counts == {}
    assert events_by_game(result) == events_by_game(match(line_bot(**BY_LINES), games=300))


def test_a_bot_that_thinks_for_what_its_clock_line_says_keeps_its_pace():
    thinker = line_bot(
        "think(for_move); pairs[0] += f' # {left} {for_move}'",
        top=THINK,
        on_line="if kind == 'clock': left, for_move = map(float, words)",
    )
    result = match(thinker, games=2, clock_increment=0.005, clock_time=5).bots[0]

    left, for_move = map(float, next(iter(by_turn(result.notes).values())).split())
    assert (result.fault_counts, for_move) == ({}, pytest.approx(0.00455))
    assert 4.5 < left < 5.1


def test_notes_and_prints_belong_to_their_own_turn_and_prints_are_in_the_log():
    talker = line_bot(
        """
        print("saw", pairs[0], file=sys.stderr)
        pairs[0] = f" {pairs[0]}  # {pairs[0]} # ♠\\r\\n"
        """,
        top="print('hello', file=sys.stderr)",
    )
    result = match(talker, games=60)

    own = result.bots[0]
    assert events_by_game(result) == events_by_game(match(FIRST_MOVE, games=60))
    notes, printed = by_turn(own.notes), by_turn(own.printed)
    assert len(notes) == own.usage.decisions
    assert {at: f"saw {note.removesuffix(' # ♠')}" for at, note in notes.items()} == printed
    assert own.log.startswith("hello\nsaw ")


@pytest.mark.parametrize("sandbox", ["process"])
def test_the_check_tells_a_slow_bot_of_its_clock_line(submit):
    slow = line_bot("think(0.006)", top=THINK)
    files = {path: file.data for path, file in slow.files.items()}
    assert "than the second number of the clock line" in submit(files, clock_increment=0.001).reason


def test_start_up_is_not_on_the_clock():
    result = match(line_bot(top=f"{THINK}\nthink(0.6)"), games=1, decision_time=0.2, clock_time=0.3)
    assert (result.bots[0].fault_counts, result.bots[0].usage.startup_seconds > 0.5) == ({}, True)


def test_an_illegal_move_forfeits_only_its_own_game():
    sometimes = line_bot("if pairs[0] == 'AS 1': pairs[0] = 'AS 2'")
    own = match(sometimes, games=60).bots[0]

    assert set(own.fault_counts) == {"illegal"}
    assert 0 < own.fault_counts["illegal"] < 20
    assert "The bot answered 'AS 2'." in own.faults[0].message
    assert "To the line 'moves AS 1 " in own.faults[0].message


EXPECTED = r"To the line 'moves (\w+ \d+)[^']*' it must answer one of those pairs, such as '\1'\.\n"
MISTAKES = {
    "no flush": (
        "sys.stdout = open(1, 'w', closefd=False) if sys.stdout is sys.__stdout__ else sys.stdout",
        f"The bot gave no answer.*{EXPECTED}.*Flush standard output after each answer",
    ),
    "the wrong stream": (
        "print(pairs[0], file=sys.stderr); continue",
        rf"{EXPECTED}It printed '\1' to standard error. Answer on standard output",
    ),
    "no newline": (
        "sys.stdout.write(pairs[0]); continue",
        rf"{EXPECTED}It printed '\1' with no newline",
    ),
    "nonsense": (
        "pairs[0] = 'I pick the king'",
        f"The bot answered 'I pick the king'.*{EXPECTED}Print anything else to standard error",
    ),
    "an index": ("pairs[0] = '0'", f"The bot answered '0'.*{EXPECTED}"),
    "two answers": ("pairs[0] += '\\n' + pairs[0]", "The bot printed '.*' when no answer was due"),
    "one turn only": ("print(pairs[0]); break", "Go on reading lines until the input ends"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_bot_that_breaks_the_protocol_is_told_the_line_and_what_was_expected(mistake):
    code, told = MISTAKES[mistake]
    reason, message = first_fault(line_bot(code), decision_time=1)
    assert reason == "protocol"
    assert re.search(told, message, re.DOTALL), message


def test_a_bot_that_greets_is_told_so_as_it_starts():
    greeter = line_bot(top="print('Welcome!'); time.sleep(0.5)")
    assert "The bot printed 'Welcome!' when no answer was due" in first_fault(greeter)[1]


def test_a_timeout_names_the_line_that_had_no_answer():
    reason, message = first_fault(line_bot("while True: pass"), decision_time=0.2)
    assert (reason, bool(re.search(f"{EXPECTED}It was still busy", message))) == ("timeout", True)


def test_a_bot_that_never_reads_is_told_so():
    deaf = line_bot(top="time.sleep(60)")
    assert "had not read its first line" in first_fault(deaf, startup_time=1)[1]


@pytest.mark.parametrize(
    ("code", "told"),
    [("sys.exit(3)", "exited with status 3"), ("os.kill(os.getpid(), 11)", "killed by SIGSEGV")],
)
def test_a_crash_is_the_bots_own_and_the_other_games_go_on(code, told):
    once = line_bot(
        f"if doomed[game]: {code}",
        top="doomed = {}",
        on_line="""
            if kind == "game": game = words[0]
            if kind == "seed": doomed[game] = int(words[0]) % 8 == 0
        """,
    )
    own = match(once, games=12).bots[0]

    assert 0 < own.fault_counts["crash"] == sum(own.fault_counts.values()) < 6
    assert told in own.faults[0].message


def test_a_name_with_spaces_stays_one_word(tmp_path):
    (tmp_path / "our house.toml").write_text('base = "junior"')
    assert load_rules(tmp_path / "our house.toml").name == "our house"
    echo = line_bot(on_line="sys.stderr.write(line)")
    log = match(echo, games=1, rules=tmp_path / "our house.toml").bots[0].log
    assert log.startswith("rules our-house seats 2 limit 50\n")
