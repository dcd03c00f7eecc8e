"""What a bot may use. Times are in seconds and sizes in bytes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from referee.common.errors import InputError

KB = 1024
MB = 1024 * KB
MAX_GAMES = 10_000_000
DEFAULT_REVIEW_GAMES, DEFAULT_MAX_COMPARE_GAMES = 400, 50_000
DEFAULT_FINAL_PRECISION = 10
MIN_PRECISION, MAX_PRECISION = 0.1, 1000
# Of the rows that a command lists.
DEFAULT_RECORD_ROWS, MAX_LIMIT = 5000, 100_000

# For each limit: its least and greatest value, and the unit that people give it in.
_RANGES: dict[str, tuple[float, float, str]] = {
    "startup_time": (1, 3600, "s"),
    "decision_time": (0.05, 600, "s"),
    "clock_time": (0.1, 86_400, "s"),
    "clock_increment": (0, 600, "s"),
    "waiting_factor": (1, 100, ""),
    "memory_size": (64, 262_144, "MB"),
    "cpus": (0.1, 256, ""),
    "processes": (32, 32_768, ""),
    "scratch_size": (1, 65_536, "MB"),
    "crashes": (0, 1000, ""),
    "log_size": (1, 16_384, "KB"),
    "submission_size": (1, 500, "MB"),
    "submission_files": (1, 50_000, ""),
    "wheels_size": (1, 8192, "MB"),
}


@dataclass(frozen=True)
class Limits:
    startup_time: float = 30.0
    decision_time: float = 2.0
    clock_time: float = 10.0
    clock_increment: float = 0.02
    waiting_factor: float = 5.0
    memory_size: int = 512 * MB
    cpus: float = 1.0
    processes: int = 128
    scratch_size: int = 64 * MB
    crashes: int = 10
    log_size: int = 256 * KB
    submission_size: int = 100 * MB
    submission_files: int = 5000
    wheels_size: int = 500 * MB

    def __post_init__(self) -> None:
        for name, (low, high, unit) in _RANGES.items():
            value = min(max(getattr(self, name), -1e18), 1e18) / {"MB": MB, "KB": KB}.get(unit, 1)
            if not low <= value <= high:
                span = f"{low:,} to {high:,} {unit}".rstrip()
                raise InputError(f"--{name.replace('_', '-')} must be from {span}, not {value:g}.")

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Limits":
        """A newer server may know of more limits."""
        return cls(**{name: value for name, value in data.items() if name in _RANGES})

    def override(self, changes: Mapping[str, Any]) -> "Limits":
        for name, value in changes.items():
            if name not in _RANGES:
                raise InputError(f"There is no limit {name!r:.40}. Known: {', '.join(_RANGES)}.")
            if isinstance(getattr(Limits, name), int) and not isinstance(value, int):
                raise InputError(f"The limit {name} must be a whole number, not {value}.")
        return replace(self, **changes)

    def describe(self) -> dict[str, str]:
        return {
            "Start-up": f"{self.startup_time:g} s",
            "One decision": f"{self.decision_time:g} s",
            "Clock per match": f"{self.clock_time:g} s + {self.clock_increment * 1000:g} ms "
            "per decision",
            "Waiting without CPU": f"{self.waiting_factor:g} times the decision time and the clock",
            "Memory": f"{self.memory_size // MB:,} MB",
            "CPUs": f"{self.cpus:g}",
            "Processes and threads": f"{self.processes:,}",
            "Scratch space": f"{self.scratch_size // MB:,} MB in /tmp, and as much shared memory",
            "Crashes and stalls per match": f"{self.crashes}",
            "Log kept per match": f"{self.log_size // KB:,} KB",
            "Submission": f"{self.submission_size // MB} MB in {self.submission_files:,} files",
            "Wheels": f"{self.wheels_size // MB:,} MB",
        }


# The highest size limits, for reading back what a tournament has already accepted.
MAX_LIMITS = Limits(submission_size=500 * MB, submission_files=50_000, wheels_size=8192 * MB)


def check_games(games: int, flag: str = "--games") -> None:
    if not isinstance(games, Integral):
        raise InputError(f"{flag} must be a whole number, not {games!r:.40}.")
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"{flag} must be from 1 to {MAX_GAMES:,}, not {games:,}.")


def check_precision(elo: float) -> None:
    if not MIN_PRECISION <= elo <= MAX_PRECISION:
        raise InputError(
            f"--precision must be from {MIN_PRECISION} to {MAX_PRECISION:,} Elo, not {elo:g}."
        )


def check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"--limit must be from 1 to {MAX_LIMIT:,}, not {limit}.")
