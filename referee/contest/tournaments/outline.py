"""What every page of a tournament says of it. Unlike its report, this reads no other entries."""

from sqlmodel import Session

from referee.contest.core.access import Caller, Role
from referee.contest.core.announcements import newest_announcements
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import limits_of, rules_of
from referee.contest.core.operations import operation
from referee.contest.core.timestamps import to_datetime
from referee.contest.store import tournaments
from referee.contest.store.tables import ReleasedMark, Tournament, now
from referee.contest.tournaments.admission import Admission
from referee.contest.tournaments.lifecycle import facts_of, reading
from referee.contest.tournaments.reports import Outline
from referee.contest.tournaments.visibility import sees_results


@operation(who=Role.ANYONE)
def outline(arena: Arena, caller: Caller, tournament: str) -> Outline:
    """Describe a tournament as its pages show it to the caller."""
    with reading(arena, caller, tournament) as (session, found):
        return _outline_of(session, found, caller)


@operation(who=Role.ANYONE)
def outlines(arena: Arena, caller: Caller, course: str) -> list[Outline]:
    """Give the outline of each of a course's tournaments."""
    with arena.database.read() as session:
        found = tournaments.list_all(session, caller.course.id)
        return [_outline_of(session, each, caller) for each in found]


def _outline_of(session: Session, tournament: Tournament, caller: Caller) -> Outline:
    admission = Admission.of(session, tournament, caller, now())
    deadline, own = admission.deadline, admission.bots
    news = newest_announcements(session, caller.course.id, 1) if caller.is_in_course else []
    is_marked = tournament.rubric and caller.user_id
    return Outline(
        **dict(facts_of(admission)),
        id=tournament.id,
        rules=rules_of(tournament),
        limits=limits_of(tournament),
        has_fixed_teams=tournament.has_fixed_teams,
        withheld=not sees_results(caller, tournament),
        extension=to_datetime(deadline) if deadline and deadline != tournament.deadline else None,
        entered=[bot.name for bot in own if bot.active],
        withdrawn=[bot.name for bot in own if not bot.active],
        refusal=str(admission.refusal("submit") or "") or None,
        may_roll_back=not admission.refusal("roll back"),
        may_withdraw=not admission.refusal("withdraw"),
        has_mark=bool(is_marked and session.get(ReleasedMark, (tournament.id, caller.user_id))),
        announcement=news[0] if news else None,
    )
