"""Games as a table, with one row for each decision."""

import csv
import io
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from arena_sdk._engine import CARDS, FAULT_REASONS, codes
from referee.common.text import printable, spreadsheet_safe
from referee.play.replay.reenact import reenact
from referee.play.replay.replay import Replay

_CARD_NAMES = [str(card) for card in CARDS]
_MOVE_NAMES = codes.Memo[int, str](
    lambda move: f"{_CARD_NAMES[codes.card_of(move)]}:{codes.value_of(move)}"
)
_CHUNK = 64_000


class Row(NamedTuple):
    """One decision, as a row of the table. Its fields are public, and so is their order."""

    game: int | str
    turn: int
    bot: str
    version: int | None
    seat: int
    lives: int
    other_lives: int
    count: int  # type: ignore[assignment]
    hand: str
    moves: str
    card: str
    count_after: int | None
    forgot: bool
    fault: str
    won: bool
    place: int
    note: str


def rows_of(replay: Replay, bot: str | None = None) -> Iterator[Row]:
    """Yield a row for each decision in a game: those of every seat, or only those of `bot`."""
    wanted = None if bot is None else replay.seat_of(bot)
    if bot is not None and wanted is None:
        return
    label, places, events = replay.label, replay.places, [*replay.events, 0]
    for turn, (engine, action) in enumerate(reenact(replay), start=1):
        kind, seat, card, value = codes.unpack(action)
        if wanted in (None, seat):
            is_play, lives = kind == codes.PLAY, engine.lives[seat]
            yield Row(
                game=label,
                turn=turn,
                bot=replay.seats[seat],
                version=replay.versions[seat],
                seat=seat,
                lives=lives,
                other_lives=sum(engine.lives) - lives,
                count=engine.count,
                hand=" ".join(map(_CARD_NAMES.__getitem__, engine.hand(seat))),
                moves=" ".join(map(_MOVE_NAMES.__getitem__, engine.moves)),
                card=_CARD_NAMES[card] if is_play else "",
                count_after=value if is_play else None,
                forgot=codes.kind_of(events[len(engine.events) + 1]) == codes.FORGET,
                fault="" if is_play else FAULT_REASONS[value - 1],
                won=replay.winner == seat,
                place=places[seat],
                note=replay.notes.get(turn, ""),
            )


def columns_of(replays: Iterable[Replay], bot: str | None = None) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {name: [] for name in Row._fields}
    for replay in replays:
        for column, cells in zip(
            columns.values(), zip(*rows_of(replay, bot), strict=True), strict=False
        ):
            column += cells
    return columns


def csv_chunks(replays: Iterable[Replay], bot: str | None = None) -> Iterator[str]:
    """Yield the table of decisions as pieces of CSV text, holding one game at a time."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(Row._fields)
    for replay in replays:
        for row in rows_of(replay, bot):
            game = _short_cell(row.game) if isinstance(row.game, str) else row.game
            note = row.note and _cell(row.note)
            writer.writerow((game, row.turn, _short_cell(row.bot), *row[3:-1], note))
        if buffer.tell() > _CHUNK:
            yield buffer.getvalue()
            buffer.truncate(buffer.seek(0))
    yield buffer.getvalue()


def _cell(text: str) -> str:
    """For a terminal or a spreadsheet. A line of a note could otherwise be read as a new row."""
    return spreadsheet_safe(printable(text).replace("\n", " | "))


_short_cell = lru_cache(maxsize=64)(_cell)
