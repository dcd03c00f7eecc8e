"""Look at a whole tournament. It changes nothing."""

from collections.abc import Iterator, Sequence, Set

import numpy as np

from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import rules_of
from referee.contest.core.operations import operation
from referee.contest.integrity import code
from referee.contest.integrity.choices import Choices, read_choices
from referee.contest.integrity.fingerprints import can_compare_similar
from referee.contest.integrity.reference_play import ReferenceSample
from referee.contest.integrity.reports import Finding, Integrity
from referee.contest.integrity.same_play import same_play
from referee.contest.integrity.sample import sample_games
from referee.contest.integrity.thrown_games import thrown_games
from referee.contest.store import results, tournaments
from referee.contest.store.bots import BotVersion
from referee.contest.store.results import PlayedMatch
from referee.contest.tournaments.lifecycle import reading
from referee.play.models.catalogue import find_models
from referee.play.replay.replay import Replay

_EVENTS_AT_ONCE = 500_000


@operation("GET", "/tournaments/{tournament}/integrity", who=Role.STAFF, is_slow=True)
def integrity(arena: Arena, caller: Caller, tournament: str) -> Integrity:
    """Look for copied code, copied play and thrown games. It can take a minute."""
    with reading(arena, caller, tournament) as (session, found):
        entries = [entry for entry in tournaments.entries(session, found) if not entry.erased]
        ids = {entry.id for entry in entries}
        played = [m for m in results.played(session, found) if ids.issuperset(m.lineup)]
    codes = [
        code.read_code(arena.stock.bundle(e.digest, e.name), e.name, _author(e))
        for e in entries
        if not e.house
    ]
    house = {entry.name for entry in entries if entry.house}
    examples = house | {each.name for each in codes if each.is_an_example}
    rules = rules_of(found)
    has_reference = bool(find_models(rules, found.seats))
    sample = sample_games(arena, rules, entries, played)
    in_play = list(_in_play(sample, entries, examples, has_reference))
    plain_players = {bot for finding in in_play if finding.common for bot in finding.bots}
    findings = [
        *code.same_code(codes, plain_players),
        *code.similar_code(codes, plain_players),
        *(each for each in _in_results(entries, played) if house.isdisjoint(each.bots)),
        *in_play,
    ]
    owners = {entry.name: entry.team or entry.owner for entry in entries}
    for finding in findings:
        finding.owners = [owners[bot] for bot in finding.bots]
    gaps = {
        "Similar code, which needs the package's server extra.": not can_compare_similar(),
        "Play and results: no games are stored yet.": not played,
        "Play like the reference player's: this table has none.": not has_reference,
    }
    return Integrity(
        tournament=found.name,
        entries=len(codes),
        findings=sorted(findings, key=lambda finding: finding.common),
        not_checked=[gap for gap in gaps if gaps[gap]],
    )


def _author(entry: BotVersion) -> object:
    return entry.team or entry.owner_id or ("no owner", entry.name)


def _in_results(entries: Sequence[BotVersion], played: Sequence[PlayedMatch]) -> Iterator[Finding]:
    if not played:
        return
    numbers = {entry.id: number for number, entry in enumerate(entries)}
    lineups = np.array([[numbers[id] for id in match.lineup] for match in played])
    forfeits = np.zeros_like(lineups)
    for row, match in enumerate(played):
        for position, counts in match.faults.items():
            forfeits[row, position] = sum(counts.values())
    wins = np.array([match.wins for match in played])
    yield from thrown_games([entry.name for entry in entries], lineups, wins, forfeits)


def _in_play(
    sample: Iterator[list[Replay]],
    entries: Sequence[BotVersion],
    examples: Set[str],
    has_reference: bool,
) -> Iterator[Finding]:
    names = [entry.name for entry in entries]
    numbers = {name: number for number, name in enumerate(names)}
    reference = ReferenceSample([name for name in names if has_reference and name not in examples])
    parts = []
    for replays in _in_batches(sample):
        parts.append(read_choices(replays, numbers))
        reference.add(replays)
    yield from reference.findings()
    authors = {entry.name: _author(entry) for entry in entries}
    for finding in same_play(Choices.joined(parts), names, examples) if parts else ():
        if len({authors[bot] for bot in finding.bots}) > 1:
            yield finding


def _in_batches(matches: Iterator[list[Replay]]) -> Iterator[list[Replay]]:
    batch: list[Replay] = []
    events = 0
    for replays in matches:
        batch += replays
        if (events := events + sum(len(replay.events) for replay in replays)) > _EVENTS_AT_ONCE:
            yield batch
            batch, events = [], 0
    if batch:
        yield batch
