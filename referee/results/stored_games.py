"""Stored games: listing them, opening one, and what the bots logged in them."""

import itertools
import re
import shlex
from collections.abc import Iterator

from sqlmodel import Session

from referee.bundle.examples import HOUSE_BOTS
from referee.core.access import Caller
from referee.core.lookup import find_entry, rules_of
from referee.errors import InputError, NotFound
from referee.replay.record import decode_games
from referee.replay.replay import Replay
from referee.results.reports import (
    FaultReport,
    Forfeit,
    GameFilter,
    Games,
    GameSummary,
    Logs,
    MatchLog,
)
from referee.store import bots, matches, results
from referee.store.bots import BotVersion
from referee.store.tables import DONE, MAX_ID, Match, MatchParticipant, Tournament
from referee.text import name_key
from referee.tournament.lifecycle import UNSAVED

MAX_LIMIT = 100_000
# A page may be shorter than its limit. It has at most this many games, from this many matches.
PAGE_GAMES, PAGE_MATCHES = 1000, 50
PAGE_LOGS = 20


def lineup_of(session: Session, match: Match) -> list[BotVersion]:
    return bots.by_id(session, matches.lineup_ids(match.lineup))


def replays_of(session: Session, tournament: Tournament, match_id: int) -> list[Replay]:
    lineup = [(v.name, v.number) for v in lineup_of(session, session.get_one(Match, match_id))]
    games = decode_games(results.record(session, match_id))
    rules = rules_of(tournament)
    return [Replay.of(game, match_id, rules, lineup, tournament.name) for game in games]


def find_replay(session: Session, game: str) -> Replay:
    match_id, number = _parse_id(game)
    match = session.get(Match, match_id)
    if not match or match.state != DONE or not 0 <= number - match.first < match.games:
        raise NotFound(f"There is no game {game}. To see what there is: arena games")
    tournament = session.get_one(Tournament, match.tournament_id)
    return replays_of(session, tournament, match_id)[number - match.first]


def list_games(session: Session, tournament: Tournament, wanted: GameFilter) -> Games:
    if wanted.lost and wanted.bot is None:
        raise InputError("--lost needs --bot NAME, to say who lost.")
    _check_limit(wanted.limit)
    version = None if wanted.bot is None else find_entry(session, tournament, wanted.bot)
    last = _parse_id(wanted.after) if wanted.after else None
    # The first may be where the last page ended, and one more shows whether there is a next page.
    match_ids = results.search(
        session,
        tournament,
        version.id if version else None,
        wanted.lost,
        wanted.faults,
        last[0] if last else None,
        PAGE_MATCHES + 2,
    )
    games = _matching(session, tournament, match_ids[: PAGE_MATCHES + 1], version, wanted, last)
    size = min(wanted.limit, PAGE_GAMES)
    found = list(itertools.islice(games, size + 1))
    has_more = len(found) > size or len(match_ids) > PAGE_MATCHES + 1
    page = found[:size]
    return Games(
        tournament=tournament.name, games=page, next=page[-1].id if has_more and page else None
    )


def logs(
    session: Session,
    tournament: Tournament,
    bot: str,
    limit: int,
    after: int | None,
    caller: Caller,
) -> Logs:
    _check_limit(limit)
    if after is not None and after < 1:
        raise InputError(f"--after must be the number of a match, not {after}.")
    limit = min(limit, PAGE_LOGS)
    caller.require_authenticated()
    if tournament.id == UNSAVED and name_key(bot) in HOUSE_BOTS:
        return Logs(tournament=tournament.name, name=bot, version=1, matches=[], next=None)
    version = find_entry(session, tournament, bot)
    caller.require_owner(version.name, version.owner_id)
    parts = results.logged(session, tournament.id, version.id)
    parts = [part for part in parts if after is None or part.match_id < after]
    return Logs(
        tournament=tournament.name,
        name=version.name,
        version=version.number,
        matches=[_match_log(session, part, version) for part in parts[:limit]],
        next=parts[limit - 1].match_id if len(parts) > limit else None,
    )


def _check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"--limit must be from 1 to {MAX_LIMIT:,}, not {limit}.")


def _parse_id(game: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,10})-(\d{1,10})\s*", game)):
        raise InputError(f"A game's id looks like 12-7, not {game!r:.60}. See: arena games")
    return min(int(found[1]), MAX_ID), int(found[2])


def _matching(
    session: Session,
    tournament: Tournament,
    match_ids: list[int],
    version: BotVersion | None,
    wanted: GameFilter,
    last: tuple[int, int] | None,
) -> Iterator[GameSummary]:
    """`last` has the match and the number of the game to go on after."""
    last_match, last_game = last or (None, 0)
    for id in match_ids:
        for replay in replays_of(session, tournament, id):
            seat = replay.seats.index(version.name) if version else None
            if (id == last_match and replay.number <= last_game) or (
                wanted.lost and replay.winner == seat
            ):
                continue
            faults = [Forfeit(seat=each.seat, reason=each.reason) for each in replay.forfeits]
            if not wanted.faults or any(seat in (None, fault.seat) for fault in faults):
                yield GameSummary(
                    id=replay.id,
                    seats=list(replay.seats),
                    versions=list(replay.versions),
                    winner=replay.winner,
                    plays=replay.plays,
                    faults=faults,
                )


def _match_log(session: Session, part: MatchParticipant, version: BotVersion) -> MatchLog:
    result = results.participant_result(session, part)
    lineup = lineup_of(session, session.get_one(Match, part.match_id))
    bot = shlex.quote(f"{version.name}@{version.number}")
    faults = []
    for fault in result.faults:
        game = f"{part.match_id}-{fault['game']}"
        command = f"arena debug {game} {bot} --seat {fault['seat']} --sandbox process"
        faults.append(FaultReport(**{**fault, "game": game}, reproduce=command))
    return MatchLog(
        match=part.match_id,
        opponents=[other.name for other in lineup if other.id != version.id],
        text=result.text,
        fault_counts=dict(result.fault_counts),
        faults=faults,
    )
