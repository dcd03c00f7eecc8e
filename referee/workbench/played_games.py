"""One match of unrated games, as compact as a stored one."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena_sdk import Rules
from referee.errors import InputError
from referee.match.notes import Notes
from referee.match.spec import MatchResult
from referee.replay.files import replay_writer
from referee.replay.record import decode_games
from referee.replay.replay import Replay


@dataclass(frozen=True)
class PlayedGames:
    rules: Rules
    # These two go by position in the lineup.
    names: Sequence[str]
    notes: Sequence[Notes]
    record: bytes

    @classmethod
    def of(cls, result: MatchResult, rules: Rules, names: Sequence[str]) -> Self:
        return cls(rules, names, [bot.notes for bot in result.bots], result.record)

    def replays(self) -> Iterator[Replay]:
        lineup = [(name, None) for name in self.names]
        for game in decode_games(self.record):
            noted = (own.get(game.number, {}).items() for own in self.notes)
            notes = {turn: text for own in noted for turn, text in own}
            yield Replay.of(game, "play", self.rules, lineup, notes=notes)


@contextmanager
def saving_to(path: Path | None) -> Iterator[Callable[[PlayedGames], None]]:
    """With no path, nothing is saved. The file is opened only once there are games for it."""
    if path:
        _require_writable(path)
    with ExitStack() as stack:
        write = None

        def save(games: PlayedGames) -> None:
            nonlocal write
            if path:
                write = write or stack.enter_context(replay_writer(path))
                for replay in games.replays():
                    write(replay)

        yield save


def _require_writable(path: Path) -> None:
    """It leaves a file that is there as it is."""
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        cause = "it is a folder" if path.is_dir() else "its folder is missing, or it is read-only"
        raise InputError(f"Cannot write {path}: {cause}.")
