"""Each function turns its arguments into those of a command, and calls what the command calls."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

from arena99._remedies import explaining_errors
from arena99._results import Decisions, PlayResult, Replays, ReviewResult, replays_in
from arena_sdk import Bot, Rules
from referee.common.errors import InputError
from referee.common.limits import DEFAULT_GAMES, DEFAULT_MAX_COMPARE_GAMES, DEFAULT_REVIEW_GAMES
from referee.common.text import plural, printable
from referee.play.replay.files import read_objects, read_replays
from referee.play.workbench import compare as comparing
from referee.play.workbench import play as playing
from referee.play.workbench import review as reviewing
from referee.play.workbench.arguments import Table, Workbench
from referee.play.workbench.participants import BotSpec
from referee.play.workbench.played_games import PlayedGames, saving_to
from referee.play.workbench.series import ParticipantReport, PlaySetup
from referee.service.machine import is_organisers_machine
from referee.service.opening import open_service

_Path: TypeAlias = str | os.PathLike[str]
_Bot: TypeAlias = _Path | type[Bot] | BotSpec
_Sandbox: TypeAlias = Literal["docker", "process"] | None


def bot(source: _Bot, /, **attributes: Any) -> BotSpec:
    """Specify a bot with some class attributes overridden. The class itself stays as it is."""
    if isinstance(source, BotSpec):
        return BotSpec(source.source, {**source.attributes, **attributes})
    if isinstance(source, str | os.PathLike):
        return BotSpec(os.fspath(source), attributes)
    if isinstance(source, type) and issubclass(source, Bot):
        return BotSpec(source, attributes)
    advice = f" Leave out the brackets: {type(source).__name__}." * isinstance(source, Bot)
    raise InputError(
        f"A bot is a path, an example's name or a subclass of Bot, not {source!r:.60}.{advice}"
    )


@explaining_errors()
def play(
    bots: Sequence[_Bot],
    *,
    rules: _Path | Rules | None = None,
    games: int = DEFAULT_GAMES,
    seed: int | str | None = None,
    replays: _Path | None = None,
    jobs: int | None = None,
    tournament: str | None = None,
    sandbox: _Sandbox = None,
) -> PlayResult:
    """Play unrated games, with one seat for each bot. `replays` is a file to save them in."""
    table = _workbench.table(rules, tournament, len(_listed(bots, "bots")))
    with _setup(bots, table, seed, jobs, sandbox) as setup, _keeping(replays) as (kept, keep):
        setup.require_bots("arena99.play")
        report = playing.play(setup, games, keep)
    _warn_of_faults(report.bots)
    decisions = Decisions.of(report.decisions, kept)
    return PlayResult.model_validate(dict(report) | {"decisions": decisions})


@explaining_errors()
def compare(
    new: _Bot,
    old: _Bot,
    *,
    rules: _Path | Rules | None = None,
    seats: int | None = None,
    field: Sequence[_Bot] = (),
    games: int | None = None,
    max_games: int = DEFAULT_MAX_COMPARE_GAMES,
    seed: int | str | None = None,
    jobs: int | None = None,
    tournament: str | None = None,
    sandbox: _Sandbox = None,
) -> comparing.CompareReport:
    """Find out whether `new` is better than `old`. Play until it is clear, or exactly `games`."""
    comparing.check_field(_listed(field, "field"))
    table = _workbench.table(rules, tournament, seats)
    with _setup([new, old, *field], table, seed, jobs, sandbox) as setup:
        report = comparing.compare(setup, table.seats, games, max_games)
    _warn_of_faults(report.bots)
    return report


@explaining_errors()
def review(
    bot: _Bot,
    *,
    rules: _Path | Rules | None = None,
    seats: int | None = None,
    games: int = DEFAULT_REVIEW_GAMES,
    seed: int | str | None = None,
    replays: _Path | None = None,
    jobs: int | None = None,
    tournament: str | None = None,
    sandbox: _Sandbox = None,
) -> ReviewResult:
    """Play a bot against the reference player, and report what its moves cost."""
    table, file = _workbench.table(rules, tournament, seats), _file(replays)
    typed_rules = None if rules is None or isinstance(rules, Rules) else os.fspath(rules)
    with _setup([bot], table, seed, jobs, sandbox) as setup, _keeping(file) as (kept, keep):
        report = reviewing.review(
            setup, table.seats, games, keep, replays=file, rules_spec=typed_rules
        )
    _warn_of_faults([report.bot])
    result = ReviewResult(**dict(report))
    result._replays = kept
    return result


@explaining_errors()
def read(path: _Path) -> Replays:
    """Read the games in a file from `arena export` or `--replays`, which may be compressed."""
    file = Path(path).expanduser().absolute()
    # So that a file that cannot be read is refused here, and not where it is first used.
    next(read_objects(file), None)
    return Replays(partial(read_replays, file), os.fspath(path))


def _notify(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _warn(text: str) -> None:
    warnings.warn(printable(text), stacklevel=5)


_workbench = Workbench(partial(open_service, _notify), is_organisers_machine, _notify, _warn)


def _listed(bots: Sequence[_Bot], name: str) -> Sequence[_Bot]:
    if isinstance(bots, str) or not isinstance(bots, Sequence):
        raise InputError(f'{name} is a list, such as [MyBot, "hoarder"], not {bots!r:.60}.')
    return bots


def _file(path: _Path | None) -> Path | None:
    return None if path is None else Path(path).expanduser()


def _setup(
    bots: Sequence[_Bot], table: Table, seed: int | str | None, jobs: int | None, sandbox: _Sandbox
) -> closing[PlaySetup]:
    if sandbox not in (None, "docker", "process"):
        raise InputError(f'sandbox is "docker" or "process", not {sandbox!r:.40}.')
    return closing(_workbench.setup(list(map(bot, bots)), table, seed, jobs, sandbox))


@contextmanager
def _keeping(path: _Path | None) -> Iterator[tuple[Replays, Callable[[PlayedGames], None]]]:
    """The games so far, and the function that adds to them and to any file."""
    matches: list[PlayedGames] = []
    with saving_to(_file(path)) as save:

        def keep(games: PlayedGames) -> None:
            matches.append(games)
            save(games)

        yield replays_in(matches), keep


def _warn_of_faults(bots: Sequence[ParticipantReport]) -> None:
    """In a loop that reads only a score, a bot that crashes would pass for a weak one."""
    for each in bots:
        if fault := each.first_fault:
            games = plural(sum(each.faults.values()), "game")
            _warn(f"{each.name} forfeited {games}. In game {fault.game}: {fault.message}")
