"""Which lines of a stalled bot's stack the relay quotes."""

import pytest

from referee.play.sandbox.relay import MAX_LINES, describe_stack

SESSION = ("/sdk/arena_sdk/_runtime/session.py", 75, "answer")
SERVER = ("/sdk/arena_sdk/_runtime/server.py", 41, "play")
LIBRARY = ("/bot/.venv/lib/site-packages/grpc/_server.py", 9, "wait")
# The stack, innermost first, and what is said of it.
STACKS = {
    "it has answered meanwhile": ([LIBRARY, SERVER], ""),
    "in a library": (
        [LIBRARY, ("/bot/bot.py", 3, "act"), SESSION, LIBRARY],
        "It was at bot.py, line 3, in act",
    ),
    "a class from a script": (
        [LIBRARY, ("<dynamic-code>", 8, "act"), SESSION],
        "It was at <dynamic-code>, line 8, in act",
    ),
    "at no line": ([("/bot/bot.py", "???", "act"), SESSION], "It was at bot.py, line ???, in act"),
}


def dump_of(frames):
    return "".join('  File "{}", line {} in {}\n'.format(*frame) for frame in frames).encode()


@pytest.mark.parametrize("kind", STACKS)
def test_only_the_bots_own_code_is_named(kind):
    frames, said = STACKS[kind]
    assert describe_stack(dump_of(frames), "/bot") == said


def test_a_stack_that_is_too_deep_to_dump_gives_its_innermost_lines():
    dump = dump_of(("/bot/bot.py", line, "search") for line in range(1, 101)) + b"  ...\n"
    lines = describe_stack(dump, "/bot").splitlines()
    assert (lines[0], len(lines)) == ("It was at bot.py, line 1, in search", MAX_LINES)
