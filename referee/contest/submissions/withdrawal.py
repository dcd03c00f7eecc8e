"""Taking a bot out of a tournament."""

from sqlmodel import Session

from referee.common.text import name_key
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena, clean_up_after
from referee.contest.core.lookup import current_entry, entered_versions, find_tournament
from referee.contest.core.operations import operation
from referee.contest.results.rating_history import ratings_before_leaving
from referee.contest.store import submissions, tournaments
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import Submission, Tournament, now
from referee.contest.submissions import outcomes
from referee.contest.tournaments.admission import Admission


@operation("DELETE", "/tournaments/{tournament}/bots/{bot}", who=Role.OWNER, status=204)
def withdraw(arena: Arena, caller: Caller, tournament: str, bot: str) -> None:
    """Take a bot out. Its games stay stored, and no longer count.

    Its uploads that still wait for a check are rejected. An organiser's withdrawal also bans the
    owner.
    """
    if _cancel_uploads(arena, caller, tournament, bot):
        with arena.database.read() as session:
            found = find_tournament(session, tournament)
            if not tournaments.entries(session, found, past=True, key=name_key(bot)):
                return
    with arena.database.read() as session:
        found, version = _bot_to_withdraw(session, caller, tournament, bot)
        current = current_entry(session, found, version.name)
        is_barred = tournaments.is_barred(session, found, version.bot_id)
        if current is None and (is_barred or not caller.organiser):
            return
        ratings = ratings_before_leaving(session, found, current)
    with arena.database.write() as session:
        found, version = _bot_to_withdraw(session, caller, tournament, bot)
        bar = caller.organiser or tournaments.is_barred(session, found, version.bot_id)
        tournaments.add_ratings(session, ratings)
        tournaments.withdraw(session, found, version.bot_id, bar)
        ban = f", which bans {version.team or version.owner}" * bool(version.owner)
        record_action(session, caller, f"Withdrew {version.name}{ban}.", found)
    clean_up_after(arena, caller)


def _cancel_uploads(arena: Arena, caller: Caller, tournament_name: str, name: str) -> bool:
    """Reject the bot's unchecked uploads, which would enter it again. Say whether it had any."""

    def unchecked(session: Session) -> list[Submission]:
        tournament = find_tournament(session, tournament_name)
        found = [
            upload
            for upload in submissions.unfinished(session, tournament)
            if name_key(upload.name) == name_key(name)
            and (caller.organiser or caller.owns(upload.user_id))
        ]
        if found:
            Admission.of(session, tournament, caller, now()).require("withdraw")
        return found

    with arena.database.read() as session:
        if not unchecked(session):
            return False
    with arena.database.write() as session:
        for upload in unchecked(session):
            outcomes.cancel(session, upload, "The bot was withdrawn before this was checked.")
    arena.wake_dispatcher()
    return True


def _bot_to_withdraw(
    session: Session, caller: Caller, tournament_name: str, name: str
) -> tuple[Tournament, BotVersion]:
    tournament = find_tournament(session, tournament_name)
    version = entered_versions(session, tournament, name)[-1]
    caller.require_owner(version.name, version.owner_id)
    Admission.of(session, tournament, caller, now()).require("withdraw")
    return tournament, version
