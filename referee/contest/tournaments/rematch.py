"""Playing a bot's games again, as when a failing machine cost it time."""

from referee.common.errors import InputError, NeedsConfirmation
from referee.common.text import plural
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_entry, find_tournament
from referee.contest.core.operations import operation
from referee.contest.core.timestamps import to_datetime
from referee.contest.store import deletion, matches, tournaments
from referee.contest.store.tables import DONE, Rematch
from referee.contest.tournaments.reports import RematchReport

_MATCHES_AT_ONCE = 1000


@operation("POST", "/tournaments/{tournament}/bots/{bot}/rematch", who=Role.ORGANISER, status=202)
def rematch(
    arena: Arena, caller: Caller, tournament: str, bot: str, confirm: bool = False
) -> RematchReport:
    """Delete an entry's games, and queue them again on the same deals. The export will say so."""
    with arena.database.write() if confirm else arena.database.read() as session:
        found = find_tournament(session, tournament)
        entry = find_entry(session, found, bot)
        spec = f"{entry.name}@{entry.number}"
        # An erased bot cannot play, so its games stand.
        playing = {each.id for each in tournaments.entries(session, found) if not each.erased}
        played = matches.active(session, found, DONE, involving=[entry.id])
        plans = {id: plan for id, plan in played.items() if playing.issuperset(plan.lineup)}
        if not (games := sum(plan.games for plan in plans.values())):
            raise InputError(f"{spec} has no games that count in {found.name}.")
        if not confirm:
            raise NeedsConfirmation(
                f"This deletes the {plural(games, 'game')} of {spec}, with their logs, and plays "
                "them again on the same deals. The record and the export will say so."
            )
        ids = list(plans)
        for start in range(0, len(ids), _MATCHES_AT_ONCE):
            deletion.delete_matches(session, ids[start : start + _MATCHES_AT_ONCE])
        matches.add(session, found, list(plans.values()))
        found.revision += 1
        noted = Rematch(tournament_id=found.id, version_id=entry.id, games=games)
        session.add(noted)
        record_action(
            session, caller, f"Had {plural(games, 'game')} of {spec} played again.", found
        )
    time = to_datetime(noted.created)
    return RematchReport(bot=entry.name, version=entry.number, games=games, time=time)
