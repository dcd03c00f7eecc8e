"""One match of unrated games, as compact as a stored one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena_sdk import Rules
from referee.common.output_files import require_replaceable
from referee.play.match.notes import Notes, of_game
from referee.play.match.spec import MatchResult
from referee.play.replay.files import holds_unrated_games, replay_writer
from referee.play.replay.record import decode_games
from referee.play.replay.replay import Replay


@dataclass(frozen=True)
class PlayedGames:
    rules: Rules
    # These three go by position in the lineup.
    names: Sequence[str]
    notes: Sequence[Notes]
    printed: Sequence[Notes]
    record: bytes

    @classmethod
    def of(cls, result: MatchResult, rules: Rules, names: Sequence[str]) -> Self:
        notes, printed = [bot.notes for bot in result.bots], [bot.printed for bot in result.bots]
        return cls(rules, names, notes, printed, result.record)

    def replays(self) -> Iterator[Replay]:
        lineup = [(name, None) for name in self.names]
        for game in decode_games(self.record):
            notes, printed = of_game(self.notes, game.number), of_game(self.printed, game.number)
            yield Replay.of(game, "play", self.rules, lineup, notes=notes, printed=printed)


@contextmanager
def saving_to(path: Path | None) -> Iterator[Callable[[PlayedGames], None]]:
    """Yield a function that saves games to `path`, if any. The file opens at the first games."""
    if path:
        require_replaceable(path, "a file of saved games", holds_unrated_games)
    with ExitStack() as stack:
        write = None

        def save(games: PlayedGames) -> None:
            nonlocal write
            if path:
                write = write or stack.enter_context(replay_writer(path))
                for replay in games.replays():
                    write(replay)

        yield save
