"""Playing a final from the console: the steps of `arena final`, on one page that follows them."""

from fastapi import APIRouter, Response

from referee.common.errors import InputError, NeedsConfirmation
from referee.common.limits import DEFAULT_FINAL_PRECISION
from referee.common.settings import DEFAULT_FINAL
from referee.common.text import name_key
from referee.contest.results.reports import Verification
from referee.contest.tournaments.reports import TournamentReport
from referee.web.forms import OrganisersForm
from referee.web.render import link, redirect, render
from referee.web.session import OrganisersVisit, Visit
from referee.web.site import site_of

router = APIRouter(include_in_schema=False)


@router.get("/t/{tournament}/console/final")
def final(visit: OrganisersVisit, name: str = "") -> Response:
    """Show the form that starts a final or, once it has started, its progress."""
    name = name or visit.service.usual_final_name(visit.name)
    listing = visit.service.list_tournaments(visit.tournament.course)
    copy = next(
        (each for each in listing.tournaments if name_key(each.name) == name_key(name)), None
    )
    if not (copy and copy.closed and copy.final_of == visit.name):
        fields = {"name": name, "precision": str(DEFAULT_FINAL_PRECISION)}
        return render(visit.request, "console/new_final.html", fields=fields)
    is_played = not (copy.progress.unplayed or copy.progress.settling)
    return render(
        visit.request,
        "console/final.html",
        final=copy,
        is_played=is_played,
        verification=_verification(visit, copy) if is_played else None,
        showing_owners=listing.giving_away_owners_of(copy),
    )


@router.post("/t/{tournament}/console/final")
def start(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    try:
        name, precision = form.text("name") or DEFAULT_FINAL, form.number("precision", float)
        if form.confirmed:
            visit.service.retry(visit.name)
        started = visit.service.start_final(visit.name, name, precision, form.confirmed)
    except NeedsConfirmation:
        raise
    except InputError as error:
        return render(visit.request, "console/new_final.html", error, fields=form.fields)
    return redirect(link(visit.name, "console", "final", name=started.name))


def _verification(visit: Visit, copy: TournamentReport) -> Verification | None:
    return site_of(visit.request).slow_reports.get(
        "verification",
        (copy.seed_hash, copy.progress.games_done),
        None,
        lambda: visit.service.verify(copy.name, lambda done, total: None),
    )
