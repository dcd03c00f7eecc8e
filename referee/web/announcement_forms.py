"""The console's page of announcements."""

from fastapi import APIRouter, Response

from referee.common.errors import InputError
from referee.web.forms import OrganisersForm
from referee.web.render import link, redirect, render
from referee.web.session import OrganisersVisit, Visit

router = APIRouter(include_in_schema=False)


@router.get("/t/{tournament}/console/announcements")
def announcements(visit: OrganisersVisit) -> Response:
    return _page(visit, {})


@router.post("/t/{tournament}/console/announcements")
def announce(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    try:
        visit.service.announce(form.text("text"))
    except InputError as error:
        return _page(visit, form.fields, error)
    return redirect(link(visit.name, "console", "announcements", done="announced"))


@router.post("/t/{tournament}/console/announcements/{id}/delete")
def delete(form: OrganisersForm, visit: OrganisersVisit, id: int) -> Response:
    form.require_confirmation("This takes the announcement off the site. Mail that was sent stays.")
    visit.service.delete_announcement(id)
    return redirect(link(visit.name, "console", "announcements", done="deleted"))


def _page(visit: Visit, fields: dict[str, str], problem: InputError | None = None) -> Response:
    found = visit.service.list_announcements().announcements
    return render(
        visit.request, "console/announcements.html", problem, fields=fields, announcements=found
    )
