"""The entry point: the list of commands, and how a failure becomes a message."""

import atexit
import gc
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer
from typer.main import get_command

from referee.cli import (
    author_commands,
    cluster_commands,
    course_commands,
    entry_commands,
    grading_commands,
    language_commands,
    login_commands,
    marks_commands,
    model_commands,
    results_commands,
    review_commands,
    server_commands,
    tournament_commands,
    user_commands,
)
from referee.cli.options import group
from referee.cli.remedies import explain
from referee.common.bugs import describe_bug, save_traceback
from referee.common.errors import ArenaError, InputError
from referee.common.release import VERSION
from referee.common.text import printable

app = group("Bot tournaments for the card game 99. New here? Try: arena demo")
for _commands in (
    entry_commands.app,
    login_commands.app,
    results_commands.app,
    author_commands.app,
    review_commands.app,
    grading_commands.app,
    server_commands.app,
):
    app.add_typer(_commands)
app.add_typer(tournament_commands.app, name="tournament")
app.add_typer(user_commands.app, name="users")
app.add_typer(course_commands.app, name="course")
app.add_typer(marks_commands.app, name="marks")
app.add_typer(login_commands.tokens, name="tokens")
app.add_typer(model_commands.app, name="model")
app.add_typer(cluster_commands.app, name="cluster")
app.add_typer(language_commands.app, name="languages")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"arena {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Our matrices are small, and a pool of threads would take cores from the bots.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collecting cycles while libraries load, and again at exit, takes much of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A closed terminal stops a command as cleanly, unless it runs under nohup.
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        try:
            app(prog_name="arena")
        finally:
            sys.stdout.flush()
    except ArenaError as error:
        _fail(explain(error, _flags_of_command()), error.exit_status)
    except BrokenPipeError:
        _fail("", 128 + signal.SIGPIPE)
    except OSError as error:
        _fail(f"{error.strerror or error}{f': {error.filename}' if error.filename else '.'}", 1)
    except Exception as error:
        from arena_sdk import RulesError

        if isinstance(error, RulesError):
            _fail(str(error), InputError.exit_status)
        _fail(f"{describe_bug(error)} {save_traceback(error)}", 1)


def _flags_of_command() -> list[str]:
    command = get_command(app)
    for word in sys.argv[1:3]:
        command = getattr(command, "commands", {}).get(word, command)
    return [flag for parameter in command.params for flag in parameter.opts]


def _fail(message: str, status: int) -> NoReturn:
    if message:
        print(printable(message), file=sys.stderr)
    # Output that could not be written must not fail again as the interpreter exits.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
