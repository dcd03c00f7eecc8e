"""The few games that a bot must get through, without a fault, to be entered."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from arena_sdk import load_rules
from referee.common.errors import Rejected
from referee.common.text import excerpt
from referee.common.ticks import Tick
from referee.contest.core.arena import Arena
from referee.contest.core.engine_form import in_tournaments_form
from referee.contest.core.lookup import limits_of, rules_of
from referee.contest.store.tables import Tournament
from referee.play import cache
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.examples import example
from referee.play.match.deals import deal_key, make_seed
from referee.play.match.spec import BotResult, MatchBot, MatchResult, MatchSpec
from referee.play.sandbox.base import PreparedBot, SandboxProvider

Play: TypeAlias = Callable[[MatchSpec], MatchResult]

GAMES = 12


@dataclass(frozen=True)
class CheckResult:
    pins: tuple[str, ...] = ()
    refusal: str | None = None
    log: str = ""
    reproduce: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def check_upload(
    arena: Arena, tournament: Tournament, bundle: Bundle, owner: str | None, play: Play, tick: Tick
) -> CheckResult:
    provider = arena.providers.choose({bundle.name: owner})
    try:
        prepared = provider.prepare(bundle, limits_of(tournament), None, tick, arena.image_group)
    except Rejected as error:
        return CheckResult(refusal=_with_warnings(str(error), bundle.warnings))
    prepared = in_tournaments_form(arena, tournament, prepared)
    # Unrelated to the tournament's seed, and the same whenever this content is checked.
    seed = str(int(bundle.digest[:4], 16))
    result = play(_spec(provider, tournament, prepared, seed)).bots[0]
    if not result.faults:
        return CheckResult(prepared.packages.pins, warnings=bundle.warnings)
    cache.remove(prepared.packages.fetched)
    return _refuse(tournament, result, seed, bundle.warnings)


def _spec(
    provider: SandboxProvider, tournament: Tournament, prepared: PreparedBot, seed: str
) -> MatchSpec:
    limits = replace(limits_of(tournament), crashes=0)
    opponent = provider.prepare(example("random"), limits)
    prepared_bots = [prepared] + [opponent] * (tournament.seats - 1)
    return MatchSpec(
        rules_of(tournament),
        limits,
        tuple(MatchBot(f"check {seat}", prepared) for seat, prepared in enumerate(prepared_bots)),
        deal_key(make_seed(seed)),
        first=1,
        games=min(GAMES, tournament.games_per_match),
        keep_warm=False,
    )


def _refuse(
    tournament: Tournament, result: BotResult, seed: str, warnings: list[str]
) -> CheckResult:
    fault, log = result.faults[0], excerpt(result.log.strip("\n"))
    message = _with_warnings(fault.message, warnings)
    if not result.started:
        return CheckResult(refusal=message, log=log)
    summary, newline, detail = message.partition("\n")
    reproduce = ["random"] * (tournament.seats - 1) + ["--seed", seed, "--games", str(fault.game)]
    if rules_of(tournament) != load_rules("classic"):
        reproduce += ["--tournament", tournament.name]
    refusal = f"{summary.rstrip('.')} in game {fault.game}.{newline}{detail}"
    return CheckResult(refusal=refusal, log=log, reproduce=reproduce)


def _with_warnings(refusal: str, warnings: list[str]) -> str:
    """Any of them may be the cause, so they are part of the reason."""
    return "\n".join([refusal, *(f"Warning: {warning}" for warning in warnings)])
