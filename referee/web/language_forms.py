"""The console's page of languages: adding one to the arena, and holding a tournament to some."""

from fastapi import APIRouter, Response

from referee.common.errors import ArenaError, InputError, PlatformError
from referee.contest.tournaments.options import TournamentChanges
from referee.play.languages.known import TITLES
from referee.web.forms import OrganisersForm
from referee.web.render import link, redirect, render
from referee.web.session import OrganisersVisit, Visit

router = APIRouter(include_in_schema=False)


@router.get("/t/{tournament}/console/languages")
def languages(visit: OrganisersVisit) -> Response:
    return _page(visit)


@router.post("/t/{tournament}/console/languages")
def choose(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    chosen = list(filter(form.flag, TITLES))
    visit.service.edit_tournament(visit.name, TournamentChanges(languages=chosen))
    return _saved(visit)


@router.post("/t/{tournament}/console/languages/{name}")
def add(_: OrganisersForm, visit: OrganisersVisit, name: str) -> Response:
    try:
        visit.service.add_language(name)
    except (InputError, PlatformError) as problem:
        return _page(visit, problem)
    return _saved(visit)


def _saved(visit: Visit) -> Response:
    return redirect(link(visit.name, "console", "languages", done="saved"))


def _page(visit: Visit, problem: ArenaError | None = None) -> Response:
    return render(
        visit.request,
        "console/languages.html",
        problem,
        fields=dict.fromkeys(visit.tournament.languages or (), "on"),
        report=visit.service.list_languages(),
        titles=TITLES,
    )
