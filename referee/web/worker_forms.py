"""The console's page of workers, where an organiser makes and revokes join files."""

import base64

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from referee.cluster.join_file import JoinFile
from referee.common.errors import ArenaError, InputError
from referee.web.forms import OrganisersForm
from referee.web.render import link, never_stored, redirect, render
from referee.web.session import OrganisersVisit, Visit

router = APIRouter(include_in_schema=False)


@router.get("/t/{tournament}/console/workers")
def workers(visit: OrganisersVisit) -> Response:
    return _page(visit, {})


@router.post("/t/{tournament}/console/workers")
def invite(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    try:
        made = visit.service.invite_worker(form.text("name"))
    except InputError as problem:
        return _page(visit, form.fields, problem=problem)
    return never_stored(_page(visit, {}, made=made))


@router.post("/t/{tournament}/console/workers/{name}/revoke")
def revoke(form: OrganisersForm, visit: OrganisersVisit, name: str) -> Response:
    form.require_confirmation(
        f"This cuts off every worker that has joined with the file of {name}."
    )
    visit.service.revoke_worker(name)
    return redirect(link(visit.name, "console", "workers", done="saved"))


def _page(
    visit: Visit,
    fields: dict[str, str],
    problem: ArenaError | None = None,
    made: JoinFile | None = None,
) -> HTMLResponse:
    """A new file's key is not stored, so the file to download is part of the page."""
    return render(
        visit.request,
        "console/workers.html",
        problem,
        fields=fields,
        report=visit.service.list_invitations(),
        made=made,
        file=made and base64.b64encode(made.to_text().encode()).decode(),
    )
