"""Reading a rubric, which says in TOML what each result is worth."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from arena_sdk._text import NotText, decode_text, parse_toml, suggest
from referee.common.errors import InputError
from referee.common.input_files import read_up_to
from referee.common.limits import KB
from referee.play.bundle.examples import HOUSE_BOTS

MAX_SIZE = 64 * KB
MAX_NUMBER = 100_000
MAX_HEADING = 500
EXAMPLE = """\
unsure = 0.5

[points]
entered = 40
beats_random = 25
beats_hoarder = 20

[[bands]]
elo = 1600
points = 15

[late]
per_day = 10
"""
_TABLE = re.compile(r"\s*\[(\[?)\s*([^\]]*?)\s*\]")
_KEY = re.compile(r"""\s*([\w"'. -]+?)\s*=""")

# Where a value is, such as ("bands", 0, "elo").
Place = tuple[str | int, ...]


class Band(NamedTuple):
    elo: float
    points: float


@dataclass(frozen=True)
class Rubric:
    # The heading of the assignment's column.
    column: str | None
    # The share of a house bot's points for a result against it that is not clear.
    unsure: float
    entered: float
    # By house bot.
    beats: Mapping[str, float]
    # From the lowest rating up.
    bands: list[Band]
    per_late_day: float

    @property
    def out_of(self) -> float:
        best_band = max((band.points for band in self.bands), default=0)
        return round(self.entered + sum(self.beats.values()) + best_band, 2)


def read_rubric_file(path: Path) -> str:
    return decode_rubric(read_up_to(path, MAX_SIZE + 1), str(path))


def decode_rubric(data: bytes, filename: str) -> str:
    _check_size(len(data), filename)
    try:
        return decode_text(data) if data else ""
    except NotText as error:
        raise InputError(f"{filename} {error}", field="rubric") from None


def parse_rubric(text: str, house_bots: Collection[str], filename: str = "The rubric") -> Rubric:
    """Read a rubric for a tournament that has these house bots. An error names the line."""
    _check_size(len(text), filename)
    try:
        data = parse_toml(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{filename} is not valid TOML: {error}.", field="rubric") from None
    return _Reader(text, filename).rubric(data, house_bots)


def _check_size(size: int, filename: str) -> None:
    if size > MAX_SIZE:
        raise InputError(f"{filename} may have at most {MAX_SIZE // KB} KB.", field="rubric")


class _Reader:
    def __init__(self, text: str, filename: str) -> None:
        self._lines, self._filename = _lines_by_place(text), filename

    def rubric(self, data: dict[str, Any], house_bots: Collection[str]) -> Rubric:
        self._table(data, (), ("column", "unsure", "points", "bands", "late"))
        keys = {f"beats_{name}": name for name in HOUSE_BOTS}
        points = self._table(data.get("points", {}), ("points",), ("entered", *keys))
        for key in points:
            if key in keys and keys[key] not in house_bots:
                raise self._error(("points", key), f"{keys[key]} is not in this tournament.")
        late = self._table(data.get("late", {}), ("late",), ("per_day",))
        column = data.get("column")
        if not (
            column is None or (isinstance(column, str) and 0 < len(column.strip()) <= MAX_HEADING)
        ):
            raise self._error(("column",), 'column must be a heading in quotes, such as "Bots".')
        rubric = Rubric(
            column=column,
            unsure=self._number(data, ("unsure",), most=1),
            entered=self._number(points, ("points", "entered")),
            beats={
                keys[key]: self._number(points, ("points", key)) for key in points if key in keys
            },
            bands=self._bands(data.get("bands", [])),
            per_late_day=self._number(late, ("late", "per_day")),
        )
        if not rubric.out_of:
            raise self._error(
                ("points",), "It gives no points. Put some under [points] or [[bands]]."
            )
        return rubric

    def _bands(self, tables: object) -> list[Band]:
        if not isinstance(tables, list):
            raise self._error(("bands",), "Each band starts with [[bands]], in double brackets.")
        found = []
        for index, each in enumerate(tables):
            place = ("bands", index)
            table = self._table(each, place, Band._fields)
            if len(table) < len(Band._fields):
                raise self._error(place, "A band needs both elo and points.")
            found.append(
                (Band(*(self._number(table, (*place, key)) for key in Band._fields)), place)
            )
        found.sort()
        for (lower, _), (band, place) in itertools.pairwise(found):
            if band.elo == lower.elo:
                raise self._error((*place, "elo"), f"Two bands start at {band.elo:g} Elo.")
            if band.points < lower.points:
                raise self._error(
                    (*place, "points"),
                    f"The band at {band.elo:g} Elo is worth less than the one at {lower.elo:g}. "
                    "Only the highest band that is reached counts.",
                )
        return [band for band, _ in found]

    def _table(self, table: object, place: Place, known: Collection[str]) -> dict[str, Any]:
        if not isinstance(table, dict):
            raise self._error(place, f"{place[0]} must be a table, with {', '.join(known)}.")
        for key in table:
            if key not in known:
                where = f" under [{place[0]}]" if place else ""
                raise self._error(
                    (*place, key), f"There is no {key!r:.60}{where}. {suggest(key, known)}"
                )
        return table

    def _number(self, table: Mapping[Any, Any], place: Place, most: float = MAX_NUMBER) -> float:
        value = table.get(place[-1], 0)
        if type(value) not in (int, float) or not 0 <= value <= most:
            raise self._error(
                place, f"{place[-1]} must be a number from 0 to {most:,}, not {value!r:.40}."
            )
        return float(value)

    def _error(self, place: Place, message: str) -> InputError:
        """Name the line of the place or, within an inline table, of what holds it."""
        nearest = (place[:length] for length in range(len(place), 0, -1))
        line = next((self._lines[each] for each in nearest if each in self._lines), 1)
        return InputError(f"{self._filename}, line {line}: {message}", field="rubric")


def _lines_by_place(text: str) -> dict[Place, int]:
    """Find the line of each table and key, which Python's TOML parser does not tell."""
    lines: dict[Place, int] = {}
    table: Place = ()
    repeats: Counter[Place] = Counter()
    for number, line in enumerate(text.split("\n"), start=1):
        if found := _TABLE.match(line[:200]):
            place = table = _dotted(found[2])
            if found[1]:
                repeats[table] += 1
                place = table = (*table, repeats[table] - 1)
        elif found := _KEY.match(line[:200]):
            place = (*table, *_dotted(found[1]))
        else:
            continue
        for length in range(1, len(place) + 1):
            lines.setdefault(place[:length], number)
    return lines


def _dotted(key: str) -> Place:
    return tuple(part.strip(" \"'") for part in key.split("."))
