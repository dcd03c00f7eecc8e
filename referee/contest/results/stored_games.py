"""Stored games: listing them, opening one, and what the bots logged in them."""

import itertools
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sqlmodel import Session

from referee.common.errors import InputError, NotFound, Remedy
from referee.common.limits import DEFAULT_LISTED_LOGS, check_limit
from referee.common.text import name_key
from referee.contest.core import scoping
from referee.contest.core.access import ANONYMOUS, Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import entered_versions, find_entry, rules_of
from referee.contest.core.operations import operation
from referee.contest.results import game_list
from referee.contest.results.reports import FaultReport, GameFilter, Games, Logs, MatchLog
from referee.contest.store import bots, courses, matches, notes, results
from referee.contest.store.bots import BotVersion
from referee.contest.store.results import MatchSearch
from referee.contest.store.tables import DONE, MAX_ID, Match, MatchParticipant, Tournament
from referee.contest.tournaments.lifecycle import UNSAVED, reading_results
from referee.contest.tournaments.visibility import require_results
from referee.play.bundle.examples import HOUSE_BOTS
from referee.play.replay.record import decode_games
from referee.play.replay.replay import Replay

# A page may be shorter than its limit. It has at most this many games, from this many matches.
PAGE_GAMES, PAGE_MATCHES = 1000, 50
PAGE_LOGS = 20
# One request has at most so many games judged, and fewer if they are long or their matches small.
MAX_JUDGED, _MAX_JUDGED_EVENTS, _MAX_JUDGED_MATCHES = 10_000, 2_000_000, 1000
_BY_GAME = scoping.by_id(courses.of_match, lambda arguments: _parse_id(arguments["game"])[0])


def lineup_of(session: Session, match: Match) -> list[BotVersion]:
    ids = matches.lineup_ids(match.lineup)
    return sorted(bots.by_id(session, ids), key=lambda version: ids.index(version.id))


def replays_of(
    session: Session,
    tournament: Tournament,
    match_id: int,
    reader: Caller = ANONYMOUS,
    skip: int = 0,
) -> Iterator[Replay]:
    """Load a match's replays after the first `skip`, with the notes of bots `reader` may read."""
    versions = lineup_of(session, session.get_one(Match, match_id))
    lineup = [(version.name, version.number) for version in versions]
    noted, printed = notes.of_match(
        session, match_id, [v.id for v in versions if reader.may_read(v.owner_id)]
    )
    games, rules = decode_games(results.record(session, match_id)), rules_of(tournament)
    return (
        Replay.of(
            game,
            match_id,
            rules,
            lineup,
            tournament.name,
            noted.get(game.number),
            printed.get(game.number),
        )
        for game in games[skip:]
    )


@operation("GET", "/games/{game}", who=Role.ANYONE, scope=_BY_GAME)
def replay(arena: Arena, caller: Caller, game: str) -> Replay:
    """Give one game, with the notes and prints of the caller's own bots."""
    match_id, number = _parse_id(game)
    with arena.database.read() as session:
        match = session.get(Match, match_id)
        if match and match.state == DONE and 0 <= number - match.first < match.games:
            tournament = session.get_one(Tournament, match.tournament_id)
            if not tournament.deleted:
                require_results(caller, tournament)
                return next(replays_of(session, tournament, match_id, caller, number - match.first))
    raise NotFound(f"There is no game {game}.", Remedy.LIST_GAMES)


@operation("GET", "/tournaments/{tournament}/games", who=Role.ANYONE)
def list_games(arena: Arena, caller: Caller, tournament: str, wanted: GameFilter) -> Games:
    """List a page of stored games, from the newest match on. `costliest` needs a token."""
    with reading_results(arena, caller, tournament) as (session, found):
        return _page_of_games(session, found, wanted, caller)


def _page_of_games(
    session: Session, tournament: Tournament, wanted: GameFilter, caller: Caller
) -> Games:
    game_list.check_filter(wanted)
    version = None if wanted.bot is None else find_entry(session, tournament, wanted.bot)
    opponents = None if wanted.against is None else version_ids(session, tournament, wanted.against)
    if version and opponents:
        opponents = [id for id in opponents if id != version.id]
    search = MatchSearch(version.id if version else None, wanted.lost, wanted.faults, opponents)
    # The search has chosen the versions, so the games need only be told apart by name.
    named = replace(wanted, bot=version.name if version else None, against=None)
    size = min(wanted.limit, PAGE_GAMES)
    if wanted.costliest:
        # It takes seconds of CPU.
        caller.require(Role.USER)
        page = _costliest(session, tournament, search, named, size)
    else:
        page = _newest(session, tournament, search, named, size)
    return page.model_copy(update={"bot": named.bot})


def version_ids(session: Session, tournament: Tournament, bot: str) -> list[int]:
    """List the id of NAME@VERSION, or of every version of NAME that the tournament has had."""
    if "@" in bot:
        return [find_entry(session, tournament, bot).id]
    return [version.id for version in entered_versions(session, tournament, bot)]


def within_judging_budget(replays: Iterable[Replay]) -> Iterator[Replay]:
    events = 0
    for replay in itertools.islice(replays, MAX_JUDGED):
        yield replay
        if (events := events + len(replay.events)) > _MAX_JUDGED_EVENTS:
            return


@operation("GET", "/tournaments/{tournament}/bots/{bot}/logs", who=Role.READER)
def logs(
    arena: Arena,
    caller: Caller,
    tournament: str,
    bot: str,
    limit: int = DEFAULT_LISTED_LOGS,
    after: int | None = None,
) -> Logs:
    """Give a page of what NAME or NAME@VERSION printed in its matches, with its faults."""
    check_limit(limit)
    if after is not None and after < 1:
        raise InputError(f"No match has the number {after}.", field="after")
    limit = min(limit, PAGE_LOGS)
    with reading_results(arena, caller, tournament) as (session, found):
        if found.id == UNSAVED and name_key(bot) in HOUSE_BOTS:
            return Logs(tournament=found.name, name=bot, version=1, matches=[], next=None)
        version = find_entry(session, found, bot)
        caller.require_reader(version.name, version.owner_id)
        parts = results.logged(session, found.id, version.id)
        parts = [part for part in parts if after is None or part.match_id < after]
        page = [_match_log(session, part, version) for part in parts[:limit]]
    return Logs(
        tournament=found.name,
        name=version.name,
        version=version.number,
        matches=page,
        next=parts[limit - 1].match_id if len(parts) > limit else None,
    )


def _parse_id(game: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,10})-(\d{1,10})\s*", game)):
        raise InputError(f"A game's id looks like 12-7, not {game!r:.60}.", Remedy.LIST_GAMES)
    return min(int(found[1]), MAX_ID), int(found[2])


def _newest(
    session: Session, tournament: Tournament, search: MatchSearch, wanted: GameFilter, size: int
) -> Games:
    last_match, last_game = _parse_id(wanted.after) if wanted.after else (None, 0)
    # The first may be where the last page ended, and one more shows whether there is a next page.
    ids = results.search(session, tournament, replace(search, up_to=last_match), PAGE_MATCHES + 2)
    replays = (
        replay
        for id in ids[: PAGE_MATCHES + 1]
        for replay in replays_of(session, tournament, id)
        if id != last_match or replay.number > last_game
    )
    found = itertools.islice(game_list.matching(replays, wanted), size + 1)
    games = [game_list.summary_of(replay) for replay, _ in found]
    return game_list.page_of(tournament.name, games, size, len(ids) > PAGE_MATCHES + 1)


def _costliest(
    session: Session, tournament: Tournament, search: MatchSearch, wanted: GameFilter, size: int
) -> Games:
    """Of the newest games."""
    ids = results.search(session, tournament, search, _MAX_JUDGED_MATCHES)
    replays = within_judging_budget(r for id in ids for r in replays_of(session, tournament, id))
    games, judged = game_list.costliest(game_list.matching(replays, wanted), wanted.after, size + 1)
    return game_list.page_of(tournament.name, games, size).model_copy(update={"judged": judged})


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
