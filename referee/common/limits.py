"""What a bot may use, and how much may be asked for. Times are in seconds and sizes in bytes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from typing import Any, NamedTuple

from referee.common.errors import InputError

KB = 1024
MB = 1024 * KB
DEFAULT_GAMES, MAX_GAMES = 1000, 10_000_000
DEFAULT_REVIEW_GAMES, DEFAULT_MAX_COMPARE_GAMES = 400, 50_000
DEFAULT_FINAL_PRECISION = 10
MIN_PRECISION, MAX_PRECISION = 0.1, 1000
# Of the rows that a command lists.
DEFAULT_RECORD_ROWS, DEFAULT_LISTED_GAMES, DEFAULT_LISTED_LOGS, MAX_LIMIT = 5000, 50, 10, 100_000
DEFAULT_SUBMISSIONS_PER_HOUR = 20
# Of a request that is no upload. The largest roster fits, in base64 and with its tokens.
MAX_REQUEST_SIZE = 20 * MB


class Range(NamedTuple):
    """The values that a limit may have, in the unit that people give it in."""

    low: float
    high: float
    unit: str
    meaning: str

    @property
    def scale(self) -> int:
        return {"MB": MB, "KB": KB}.get(self.unit, 1)


def _limit(default: float, low: float, high: float, unit: str, meaning: str) -> Any:
    span = Range(low, high, unit, meaning)
    return field(default=default * span.scale, metadata={"range": span})


@dataclass(frozen=True)
class Limits:
    startup_time: float = _limit(30.0, 1, 3600, "s", "To start up.")
    decision_time: float = _limit(2.0, 0.05, 600, "s", "One decision.")
    clock_time: float = _limit(10.0, 0.1, 86_400, "s", "On a bot's clock when it starts.")
    clock_increment: float = _limit(0.02, 0, 600, "s", "Added to it for each decision.")
    clock_games: int = _limit(1000, 1, 1_000_000, "", "Games that earn its starting time again.")
    waiting_factor: float = _limit(5.0, 1, 100, "", "How much longer a bot with no CPU may take.")
    memory_size: int = _limit(512, 64, 262_144, "MB", "Memory.")
    cpus: float = _limit(1.0, 0.1, 256, "", "CPUs.")
    processes: int = _limit(128, 32, 32_768, "", "Processes and threads.")
    scratch_size: int = _limit(64, 1, 65_536, "MB", "Space in /tmp, and in shared memory.")
    crashes: int = _limit(10, 0, 1000, "", "Crashes and stalls in a match.")
    log_size: int = _limit(256, 1, 16_384, "KB", "Log kept of a match.")
    submission_size: int = _limit(100, 1, 500, "MB", "A bot, unpacked.")
    submission_files: int = _limit(5000, 1, 50_000, "", "Files in a bot.")
    wheels_size: int = _limit(500, 1, 8192, "MB", "A bot's wheels.")
    build_time: float = _limit(20.0, 1, 600, "s", "To compile a bot.")
    build_memory: int = _limit(1024, 256, 16_384, "MB", "Memory, to compile a bot.")
    build_size: int = _limit(100, 1, 1024, "MB", "What compiling a bot makes.")

    def __post_init__(self) -> None:
        for name, span in RANGES.items():
            value = min(max(getattr(self, name), -1e18), 1e18) / span.scale
            check_range(name, value, span.low, span.high, f"The limit on {_words(name)}", span.unit)

    @property
    def clock_per_game(self) -> float:
        return self.clock_time / self.clock_games

    def override(self, changes: Mapping[str, Any]) -> "Limits":
        for name, value in changes.items():
            if name not in RANGES:
                raise InputError(f"There is no limit {name!r:.40}. Known: {', '.join(RANGES)}.")
            if isinstance(getattr(Limits, name), int) and not isinstance(value, int):
                raise InputError(f"The limit {name} must be a whole number, not {value}.")
        return replace(self, **changes)

    def raised_fully(self, *names: str) -> "Limits":
        """Return a copy with these limits at their highest."""
        return self.override({name: RANGES[name].high * RANGES[name].scale for name in names})

    def describe(self) -> dict[str, str]:
        return {
            "Start-up": f"{self.startup_time:g} s",
            "One decision": f"{self.decision_time:g} s",
            "Clock": f"{self.clock_increment * 1000:g} ms per decision + "
            f"{round(self.clock_per_game * 1000, 2):,g} ms per game, "
            f"and {self.clock_time:g} s to warm up",
            "Waiting without CPU": f"{self.waiting_factor:g} times the decision time and the clock",
            "Memory": f"{self.memory_size // MB:,} MB",
            "CPUs": f"{self.cpus:g}",
            "Processes and threads": f"{self.processes:,}",
            "Scratch space": f"{self.scratch_size // MB:,} MB in /tmp, and as much shared memory",
            "Crashes and stalls per match": f"{self.crashes}",
            "Log kept per match": f"{self.log_size // KB:,} KB",
            "Submission": f"{self.submission_size // MB} MB in {self.submission_files:,} files",
            "Wheels": f"{self.wheels_size // MB:,} MB",
            "Compiling": f"{self.build_time:g} s, {self.build_memory // MB:,} MB of memory, "
            f"and {self.build_size // MB:,} MB of output",
        }


RANGES: dict[str, Range] = {each.name: each.metadata["range"] for each in fields(Limits)}


def check_range(
    field: str, value: float, low: float, high: float, what: str = "", unit: str = ""
) -> None:
    """Refuse a number that is out of range. `what` is its name in words, if not the field's."""
    if not low <= value <= high:
        span = f"{low:,} to {high:,} {unit}".rstrip()
        shown = f"{value:,}" if isinstance(value, int) else f"{value:g}"
        what = what or f"The {_words(field)}"
        raise InputError(f"{what} must be from {span}, not {shown}.", field=field)


def check_games(games: int, field: str = "games") -> None:
    if not isinstance(games, Integral):
        raise InputError(f"The games must be a whole number, not {games!r:.40}.", field=field)
    check_range(field, games, 1, MAX_GAMES, "The games")


def check_precision(elo: float) -> None:
    check_range("precision", elo, MIN_PRECISION, MAX_PRECISION, unit="Elo")


def check_limit(limit: int) -> None:
    check_range("limit", limit, 1, MAX_LIMIT)


def _words(field: str) -> str:
    return field.replace("_", " ")


# These hold when a bot is taken in, and make no difference to any game.
INTAKE_LIMITS = (
    "submission_size", "submission_files", "wheels_size", "build_time", "build_memory", "build_size"
)  # fmt: skip
# For reading back what a tournament has already accepted.
MAX_LIMITS = Limits().raised_fully(*INTAKE_LIMITS)
