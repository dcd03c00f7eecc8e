"""Starting a final: the entries of a closed tournament, on deals that nobody has tuned to."""

from sqlmodel import Session

from referee.common.errors import InputError, NeedsConfirmation
from referee.common.limits import DEFAULT_FINAL_PRECISION, check_precision
from referee.common.settings import DEFAULT_FINAL
from referee.common.text import MAX_NAME, clean_name, plural
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament
from referee.contest.core.operations import operation
from referee.contest.core.timestamps import format_utc
from referee.contest.membership import CourseRef
from referee.contest.store import tournaments
from referee.contest.store.tables import Tournament, now
from referee.contest.tournaments import creation, lifecycle, outstanding
from referee.contest.tournaments.deadlines import is_past
from referee.contest.tournaments.options import TournamentOptions
from referee.contest.tournaments.organising import report_with_next_round, set_precision
from referee.contest.tournaments.reports import TournamentReport, closing_notice


@operation("POST", "/tournaments/{tournament}/final", who=Role.ORGANISER)
def start_final(
    arena: Arena,
    caller: Caller,
    tournament: str,
    name: str = DEFAULT_FINAL,
    precision: float | None = None,
    confirm: bool = False,
) -> TournamentReport:
    """Close a tournament, and play its entries in a hidden, closed copy that is called `name`.

    Steps that an earlier call has done are skipped. With no `precision`, that call's stays. Poll
    the copy's progress to follow it.
    """
    name = clean_name(name, "tournament")
    if precision is not None:
        check_precision(precision)
    with arena.database.read() as session:
        source = find_tournament(session, tournament)
        if name == DEFAULT_FINAL:
            name = _usual_name(session, caller.course)
        begun = tournaments.find_by_name(session, name)
        if begun:
            _require_final_of(session, source, begun)
        else:
            creation.require_unused(session, name)
        outstanding.require_extensions_over(session, source)
        if not (source.closed or confirm):
            raise NeedsConfirmation(_what_happens(source, name))
        if not begun:
            outstanding.require_uploads_checked(session, source)
            _require_full_table(session, source)
    lifecycle.close_tournament(arena, caller, source.name)
    if not begun:
        elo = precision or DEFAULT_FINAL_PRECISION
        options = TournamentOptions(name, copy_of=source.name, precision=elo, hidden=True)
        creation.create(arena, caller, options)
    elif precision is not None and precision != begun.precision:
        set_precision(arena, caller, name, precision, cap=None)
    lifecycle.close_tournament(arena, caller, name)
    return report_with_next_round(arena, caller, lifecycle.open_tournament(arena, caller, name).id)


@operation(who=Role.ORGANISER)
def usual_final_name(arena: Arena, caller: Caller, tournament: str) -> str:
    """Give the name that a tournament's final gets, unless another is chosen."""
    with arena.database.read() as session:
        return _usual_name(session, caller.course)


def _usual_name(session: Session, course: CourseRef) -> str:
    """It is `final`, or `COURSE-final` if another course had that name first."""
    suffix = f"-{DEFAULT_FINAL}"
    own = course.name[: MAX_NAME - len(suffix)] + suffix
    plain = tournaments.find_by_name(session, DEFAULT_FINAL)
    if plain:
        return DEFAULT_FINAL if plain.course_id == course.id else own
    return own if tournaments.find_by_name(session, own) else DEFAULT_FINAL


def _require_final_of(session: Session, source: Tournament, copy: Tournament) -> None:
    """A copy that was made before the close, or has since been opened, may have other entries."""
    has_had = {entry.id for entry in tournaments.entries(session, copy, past=True)}
    if not (
        source.closed
        and copy.source_id == source.id
        and copy.created >= source.closed
        and copy.has_fixed_teams
        and tournaments.entered_ids(session, source) <= has_had
    ):
        raise InputError(
            f"There is already a tournament {copy.name}, and it is not a final of {source.name} "
            "with the entries that it has now. Give the final another name."
        )


def _require_full_table(session: Session, source: Tournament) -> None:
    if (entries := len(tournaments.entered_ids(session, source))) < source.seats:
        raise InputError(
            f"{source.name} has {plural(entries, 'entry', 'entries')}, and a game needs "
            f"{source.seats}. Enter more bots first, such as the house bots."
        )


def _what_happens(source: Tournament, copy: str) -> str:
    text = f"{closing_notice(source.name, source.hidden)} Its entries then play again in {copy}."
    if source.deadline and not is_past(source.deadline, now()):
        text += f" Its deadline, {format_utc(source.deadline)}, has not come yet."
    return text
