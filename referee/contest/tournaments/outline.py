"""What every page of a tournament says of it. Unlike its report, this reads no other entries."""

from sqlmodel import Session

from referee.contest.core.access import Caller
from referee.contest.core.lookup import limits_of, rules_of
from referee.contest.core.timestamps import to_datetime
from referee.contest.store import extensions, tournaments
from referee.contest.store.tables import Tournament
from referee.contest.tournaments.reports import Outline
from referee.contest.tournaments.visibility import seed_seen_by, sees_results
from referee.play.match.deals import seed_hash


def outline_of(session: Session, tournament: Tournament, caller: Caller) -> Outline:
    team_ids = caller.team_ids | {caller.user_id} if caller.user_id else frozenset()
    deadline = tournament.deadline or 0
    extension = deadline and team_ids and extensions.latest(session, [tournament.id], team_ids)
    own = tournaments.owned_bots(session, tournament, team_ids) if team_ids else []
    return Outline(
        id=tournament.id,
        name=tournament.name,
        title=tournament.title,
        description=tournament.description,
        rules=rules_of(tournament),
        seats=tournament.seats,
        limits=limits_of(tournament),
        games_per_lineup=tournament.games_per_lineup,
        seed_hash=seed_hash(tournament.seed),
        seed=seed_seen_by(caller, tournament),
        model_hash=tournament.model_hash,
        bots_per_user=tournament.bots_per_user,
        precision=tournament.precision,
        deadline=to_datetime(deadline) if deadline else None,
        closed=bool(tournament.closed),
        organisers_only=tournament.organisers_only,
        practice=tournament.practice,
        hide_owners=tournament.hide_owners,
        hidden=tournament.hidden,
        withheld=not sees_results(caller, tournament),
        extension=to_datetime(extension) if extension and extension > deadline else None,
        entered=[bot.name for bot in own if bot.active],
        withdrawn=[bot.name for bot in own if not bot.active],
        banned=any(bot.barred for bot in own),
    )
