"""Starting a final: the entries of a closed tournament, on deals that nobody has tuned to."""

from sqlmodel import Session

from referee.common.errors import InputError, NeedsConfirmation
from referee.common.limits import DEFAULT_FINAL_PRECISION, check_precision
from referee.common.text import clean_name, plural
from referee.contest.core.access import Caller
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament
from referee.contest.core.timestamps import format_utc
from referee.contest.store import tournaments
from referee.contest.store.tables import Tournament, now
from referee.contest.tournaments import creation, lifecycle, outstanding
from referee.contest.tournaments.deadlines import is_past
from referee.contest.tournaments.options import TournamentOptions
from referee.contest.tournaments.reports import closing_notice


def start_final(
    arena: Arena, caller: Caller, name: str, copy: str, precision: float | None, confirmed: bool
) -> int:
    """Close a tournament, and make a hidden, closed copy of it. Returns the copy's id.

    Steps that an earlier call has done are skipped. With no `precision`, that call's stays.
    """
    caller.require_organiser()
    copy = clean_name(copy, "tournament")
    if precision is not None:
        check_precision(precision)
    with arena.database.read() as session:
        source, begun = find_tournament(session, name), tournaments.find_by_name(session, copy)
        if begun:
            _require_final_of(session, source, begun)
        else:
            creation.require_unused(session, copy)
        outstanding.require_extensions_over(session, source)
        if not (source.closed or confirmed):
            raise NeedsConfirmation(_what_happens(source, copy))
        if not begun:
            outstanding.require_uploads_checked(session, source)
            _require_full_table(session, source)
    lifecycle.close(arena, caller, source.name)
    if not begun:
        elo = precision or DEFAULT_FINAL_PRECISION
        options = TournamentOptions(copy, copy_of=source.name, precision=elo, hidden=True)
        creation.create(arena, caller, options)
    elif precision is not None and precision != begun.precision:
        lifecycle.set_precision(arena, caller, copy, precision, cap=None)
    lifecycle.close(arena, caller, copy)
    return lifecycle.open_tournament(arena, caller, copy).id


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
