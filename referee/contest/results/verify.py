"""Verify a stored tournament, or a file of replays."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from arena_sdk import RulesError
from referee.common.errors import InputError, Remedy
from referee.common.text import ProgressCallback
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.results.audit import Audit, TournamentAudit
from referee.contest.results.export import HEADER_FORMATS, Header, header_of, stored_replays
from referee.contest.results.reports import Verification
from referee.contest.tournaments.lifecycle import reading_results
from referee.play.replay.files import read_objects
from referee.play.replay.record import DamagedReplay
from referee.play.replay.replay import Replay


@operation(who=Role.USER)
def verify(arena: Arena, caller: Caller, tournament: str, show: ProgressCallback) -> Verification:
    """Check a tournament's games against the rules, the schedule and the standings."""
    with reading_results(arena, caller, tournament) as (session, found):
        header = header_of(session, found, caller)
    audit, total = TournamentAudit(header), sum(match.games for match in header.matches)
    for match in header.matches:
        try:
            for replay in stored_replays(arena, found, match.id):
                audit.check(replay)
        except (DamagedReplay, IndexError) as error:
            audit.note(None, f"Match {match.id} cannot be read: {error}")
        show(audit.games, total)
    return audit.finish()


def verify_file(path: Path, show: ProgressCallback) -> Verification:
    audit, total = Audit(), None
    for index, (line, data) in enumerate(read_objects(path)):
        if index == 0 and data.get("kind") == "tournament":
            audit, total = _audit_from(data, f"{path}, line {line}")
        else:
            _check_game(audit, data, line)
            show(audit.games, total)
    if total is None and not (audit.games or audit.problem_count):
        raise InputError(f"{path} has no games.", Remedy.SAVE_GAMES)
    return audit.finish()


def _audit_from(data: dict[str, Any], where: str) -> tuple[Audit, int]:
    try:
        if data.get("format") not in HEADER_FORMATS.values():
            raise InputError(f"It has format {data.get('format')!r:.20}. Try a newer release.")
        header = Header.model_validate(data)
        if data["format"] != HEADER_FORMATS[header.scoring]:
            raise InputError(f"Format {data['format']} cannot be scored by {header.scoring}.")
        return TournamentAudit(header), sum(match.games for match in header.matches)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{where}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    except (InputError, RulesError) as error:
        raise InputError(f"{where}: {error}") from None


def _check_game(audit: Audit, data: dict[str, Any], line: int) -> None:
    try:
        replay = Replay.from_json(data)
    except InputError as error:
        game = data.get("id")
        audit.note_unreadable(game[:40] if isinstance(game, str) else None, f"Line {line}: {error}")
        return
    if not audit.check(replay):
        return
    coins = list(replay.coins) if replay.coins else None
    if data.get("places") != replay.places or data.get("coins") != coins:
        audit.note(replay.id, "Its places or coins are not what its events give.")
    elif data.get("checksum") != replay.checksum():
        audit.note(replay.id, "It was changed after it was written: its checksum is wrong.")
