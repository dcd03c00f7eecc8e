"""The few games that a bot must get through, without a fault, to be entered."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from arena_sdk import load_rules
from referee.common.errors import Rejected
from referee.common.text import excerpt
from referee.common.ticks import Tick
from referee.play import cache
from referee.play.bundle.examples import example
from referee.play.match.clock import describe_pace
from referee.play.match.deals import deal_key, make_seed
from referee.play.match.spec import BotResult, MatchBot, MatchResult, MatchSpec, Usage
from referee.play.sandbox.base import PreparedBot, SandboxProvider
from referee.play.tasks.messages import CheckOrder, CheckResult
from referee.play.tasks.stock import BotStock

Play: TypeAlias = Callable[[MatchSpec], MatchResult]

GAMES = 12
# A check's calls are small, so they cost a bot more than a league's do. This makes up for that.
_SECONDS_FOR_CALLS = 0.1
# Long enough for the test of its pace to find the same process.
_IDLE_SECONDS = 2.0
_PACE_TRIES = 3


def check_upload(order: CheckOrder, stock: BotStock, play: Play, tick: Tick) -> CheckResult:
    bundle = stock.bundle(order.upload.digest, order.upload.name)
    provider = stock.providers.choose({bundle.name: order.upload.owner})
    try:
        prepared = provider.prepare(bundle, order.table.limits, None, tick, stock.image_group)
    except Rejected as error:
        return CheckResult(refusal=_with_warnings(str(error), bundle.warnings))
    warnings = [*bundle.warnings, *prepared.launch.warnings]
    prepared = stock.in_tournaments_form(order.tournament, prepared)
    # Unrelated to the tournament's seed, and the same whenever this content is checked.
    seed = str(int(bundle.digest[:4], 16))
    result = _play(_spec(order, provider, prepared, seed), play)
    if not result.faults and _keeps_pace(result.usage):
        return CheckResult(prepared.packages.pins, warnings=warnings)
    cache.remove(prepared.packages.fetched)
    if result.faults:
        return _refuse(order, result, seed, warnings)
    too_slow = _too_slow(result.usage, speaks_lines=bundle.manifest.speaks_lines)
    return CheckResult(refusal=_with_warnings(too_slow, warnings))


def _play(spec: MatchSpec, play: Play) -> BotResult:
    """Play the check's games. A bot that spends more than it earns in them plays as many again.

    It may only have been warming up, or spending the spare time that `time_left()` showed it. So in
    the further games it is warm, and is shown no spare time, as in the middle of a league.
    """
    result = play(spec).bots[0]
    for number in range(1, _PACE_TRIES + 1):
        if result.faults or _keeps_pace(result.usage):
            break
        result = play(spec._replace(first=1 + number * spec.games, tests_pace=True)).bots[0]
        # If it was stopped meanwhile for its memory, it has had to warm up again.
        if not result.usage.startup_seconds:
            break
    return result


def _keeps_pace(usage: Usage) -> bool:
    return usage.cpu_seconds <= usage.earned_seconds + _SECONDS_FOR_CALLS


def _too_slow(usage: Usage, *, speaks_lines: bool) -> str:
    pace = describe_pace(usage.cpu_seconds, usage.earned_seconds, usage.decisions)
    budget = "the second number of the clock line" if speaks_lines else "self.time_for_move()"
    return (
        f"It used {pace}, so it would run out of time in a league.\n"
        f"Think for no longer than {budget}."
    )


def _spec(
    order: CheckOrder, provider: SandboxProvider, prepared: PreparedBot, seed: str
) -> MatchSpec:
    limits = replace(order.table.limits, crashes=0)
    table = replace(order.table, limits=limits, measures_usage=True)
    bot = MatchBot(f"upload {secrets.token_hex(8)}", prepared, _IDLE_SECONDS)
    opponent = MatchBot("random", provider.prepare(example("random"), limits))
    lineup = (bot, *[opponent] * (order.table.seats - 1))
    games = min(GAMES, order.games_per_match)
    return MatchSpec(table, lineup, deal_key(make_seed(seed)), first=1, games=games)


def _refuse(order: CheckOrder, result: BotResult, seed: str, warnings: list[str]) -> CheckResult:
    fault, log = result.faults[0], excerpt(result.log.strip("\n"))
    message = _with_warnings(fault.message, warnings)
    if result.start_error:
        return CheckResult(refusal=message, log=log)
    summary, newline, detail = message.partition("\n")
    reproduce = ["random"] * (order.table.seats - 1) + ["--seed", seed, "--games", str(fault.game)]
    if order.table.rules != load_rules("classic"):
        reproduce += ["--tournament", order.tournament.name]
    refusal = f"{summary.rstrip('.')} in game {fault.game}.{newline}{detail}"
    return CheckResult(refusal=refusal, log=log, reproduce=reproduce)


def _with_warnings(refusal: str, warnings: list[str]) -> str:
    """Any of them may be the cause, so they are part of the reason."""
    return "\n".join([refusal, *(f"Warning: {warning}" for warning in warnings)])
