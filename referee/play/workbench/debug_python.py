"""A Python bot under `arena debug`. It runs in this process, so that breakpoints work."""

import bdb
import os
import pdb
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from arena_sdk import Bot, Game, Move
from arena_sdk._bot import make_bot, overrides, take_note
from arena_sdk._engine import Engine, wrap_engine
from arena_sdk._runtime.attributes import set_attributes
from arena_sdk._runtime.errors import describe_error
from arena_sdk._runtime.loader import LoadError, load_bot
from referee.common.errors import Rejected
from referee.play import cache
from referee.play.replay.replay import Replay
from referee.play.sandbox.process import PreparedProcess
from referee.play.workbench.debug import DebuggedBot, NoMove


@contextmanager
def python_bot(
    prepared: PreparedProcess, replay: Replay, seat: int, attributes: Mapping[str, Any]
) -> Iterator[DebuggedBot]:
    """Load a bot here, setting the working directory, `sys.path` and `sys.argv` as in a sandbox."""
    with prepared.hold():
        cache.keep_to_budget()
        sys.path[:0] = map(str, prepared.packages.folders)
        os.chdir(prepared.folder)
        sys.dont_write_bytecode = True
        try:
            cls = load_bot(prepared.entry)
            set_attributes(cls, attributes)
        except LoadError as error:
            raise Rejected(str(error)) from None
        yield _PythonBot(cls, seat, replay.rng_seeds[seat])


class _PythonBot:
    def __init__(self, cls: type[Bot], seat: int, seed: int) -> None:
        self._seat = seat
        self._game: Game | None = None
        try:
            self._bot = make_bot(cls, seed)
        except (Exception, SystemExit) as error:
            raise Rejected(describe_error(f"{cls.__name__}()", error)) from None

    def decide(self, engine: Engine, is_break: bool) -> Move:
        self._game = self._game or wrap_engine(engine)
        bot, view = self._bot, self._game.view(self._seat)
        call: Callable[..., Any] = pdb.runcall if is_break else lambda f, *args: f(*args)
        try:
            if overrides(type(bot), "act"):
                move = call(bot.act, view)
            else:
                move = next(iter(call(type(bot).act_many, [bot], [view])))
            if is_break and move is None:
                raise bdb.BdbQuit
        except bdb.BdbQuit:
            raise KeyboardInterrupt from None
        except (Exception, SystemExit) as error:
            raise NoMove(describe_error("act()", error)) from None
        is_allowed = isinstance(move, Move) and (move.draws or view.rules.manual_draw)
        if not is_allowed or Move(move.card, move.count) not in view.moves:
            raise NoMove(f"act() returned {move!r:.200}, which is not one of view.moves.")
        return Move(move.card, move.count, move.draws)

    def take_note(self) -> str:
        return take_note(self._bot)

    def finish(self, engine: Engine) -> None:
        try:
            self._bot.game_over(wrap_engine(engine).view(self._seat).history)
        except (Exception, SystemExit) as error:
            print(describe_error("game_over()", error), file=sys.stderr)
