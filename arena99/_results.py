"""What the functions return."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Self, TypeAlias

from pydantic import PlainSerializer, PlainValidator, PrivateAttr

from arena_sdk import Event, Rules
from referee.common.errors import InputError
from referee.play.replay import replay as stored
from referee.play.replay.decisions import columns_of
from referee.play.replay.files import named_in
from referee.play.review.table import reviewed_columns
from referee.play.workbench.play import PlayReport
from referee.play.workbench.played_games import PlayedGames
from referee.play.workbench.review import ReviewReport

_Columns: TypeAlias = dict[str, list[Any]]


@dataclass(frozen=True)
class Replay:
    """One recorded game. The fields are those of its JSON. `notes` and `printed` go by turn."""

    id: str
    number: int
    tournament: str | None
    rules: Rules
    seats: tuple[str, ...]
    versions: tuple[int | None, ...]
    winner: int | None
    places: tuple[int, ...]
    events: tuple[Event, ...]
    notes: Mapping[int, str]
    printed: Mapping[int, str] = field(default_factory=dict)


class Replays:
    """Games that are read one at a time, whenever they are asked for."""

    def __init__(self, read: Callable[[], Iterable[stored.Replay]], name: str) -> None:
        self._read = read
        self._name = name

    def __iter__(self) -> Iterator[Replay]:
        for game in self._read():
            yield Replay(
                game.id,
                game.number,
                game.tournament,
                game.rules,
                game.seats,
                game.versions,
                game.winner,
                tuple(game.places),
                tuple(game.history()),
                game.notes,
                game.printed,
            )

    def decisions(self, bot: str | None = None, *, review: bool = False) -> _Columns:
        """Tabulate the decisions of every bot or of one. `review` adds what each one cost."""
        return (reviewed_columns if review else columns_of)(self._of(bot), bot)

    def batches(
        self, games: int = 1000, bot: str | None = None, *, review: bool = False
    ) -> Iterator[_Columns]:
        """Yield the `decisions` table in parts of `games` games, if it is too big for memory."""
        if games < 1:
            raise InputError(f"A batch needs at least 1 game, not {games}.")
        replays = self._of(bot)
        while some := list(itertools.islice(replays, games)):
            yield (reviewed_columns if review else columns_of)(some, bot)

    def _of(self, bot: str | None) -> Iterator[stored.Replay]:
        replays = named_in(self._read(), [bot], self._name)
        return (replay for replay in replays if bot is None or replay.seat_of(bot) is not None)

    def __repr__(self) -> str:
        return f"<Replays of {self._name}>"


def replays_in(matches: Sequence[PlayedGames]) -> Replays:
    return Replays(partial(_replays_of, matches), "this result")


def _replays_of(matches: Sequence[PlayedGames]) -> Iterator[stored.Replay]:
    return (replay for match in matches for replay in match.replays())


class Decisions(int):
    """How many decisions there were, as in the command's JSON. Call it for their table."""

    replays: Replays

    @classmethod
    def of(cls, count: int, replays: Replays) -> Self:
        decisions = cls(count)
        decisions.replays = replays
        return decisions

    def __call__(self, bot: str | None = None, *, review: bool = False) -> _Columns:
        return self.replays.decisions(bot, review=review)


class PlayResult(PlayReport):
    decisions: Annotated[Decisions, PlainValidator(lambda value: value), PlainSerializer(int)]

    @property
    def replays(self) -> Replays:
        """The games that were played."""
        return self.decisions.replays


class ReviewResult(ReviewReport):
    _replays: Replays = PrivateAttr()

    @property
    def replays(self) -> Replays:
        """The games that were played for the review."""
        return self._replays

    def decisions(self) -> _Columns:
        """Tabulate the reviewed bot's own decisions, each with its cost."""
        return self._replays.decisions(self.name, review=True)
